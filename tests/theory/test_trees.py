import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate, special, stats

import graphfield as gf
from graphfield import theory
from graphfield.priors import Diffusion, RandomWalk


@pytest.mark.parametrize(
    ("p", "expected"),
    [
        (1, [1, 0.333333, 0, 0, 0, 0]),
        (2, [1, 0.5, 0.083333, 0, 0, 0]),
        (10, [1, 0.790125, 0.464710, 0.212843, 0.076739, 0.021662]),
        (100, [1, 0.919083, 0.767657, 0.600358, 0.446337, 0.318208]),
        (math.inf, [1, 0.942809, 0.833333, 0.707107, 0.583333, 0.471405]),
    ],
)
def test_reference_kernels(p, expected):
    assert_allclose(theory.tree_kernel(3, 2, p, range(6)), expected, atol=5e-7)


@given(st.integers(2, 9), st.integers(2, 6), st.integers(0, 25), st.integers(0, 27))
def test_kernel_and_shells_match_exact_arithmetic(d, a, p, reach):
    c = [Fraction(1)] + [Fraction(0)] * 28
    for _ in range(p):
        moved = [c[1]] + [(c[i - 1] + (d - 1) * c[i + 1]) / d for i in range(1, 28)] + [0]
        c = [((a - 1) * old + new) / a for old, new in zip(c, moved, strict=True)]
    distances = range(reach + 1)
    shells = [c[i] * (d * (d - 1) ** (i - 1) if i else 1) for i in distances]
    kernel = [float(c[i] / c[0]) for i in distances]
    assert_allclose(theory.tree_kernel(d, a, p, distances), kernel, rtol=1e-12)
    assert_allclose(np.exp(theory.tree_log_shells(d, a, p, distances)), np.float64(shells), 1e-12)


def test_kernel_matches_the_matrix_on_a_graph_without_short_loops():
    graph = nx.heawood_graph()  # Its shortest loop has six edges, and two steps span five.
    covariance = RandomWalk(3, 2, 1).covariance(graph)
    distances = [nx.shortest_path_length(graph, 0, node) for node in graph]
    assert_allclose(theory.tree_kernel(3, 3, 2, distances), covariance[0], atol=1e-12)


def test_twenty_thousand_steps_lose_nothing():
    p = 20_000
    shells = theory.tree_log_shells(3, 2, p, range(p + 1))
    assert np.isfinite(shells).all()
    assert special.logsumexp(shells) == pytest.approx(0, abs=1e-8)
    assert shells[-1] == pytest.approx(math.log(1 / 2) + (p - 1) * math.log(1 / 3), rel=1e-12)
    limit = theory.tree_kernel(3, 2, math.inf, range(6))
    assert_allclose(theory.tree_kernel(3, 2, p, range(6)), limit, rtol=5e-3)


def test_on_the_line_the_walk_is_binomial():
    p, distances = 5000, np.arange(0, 5001, 250)
    expected = stats.binom.logpmf(p + distances, 2 * p, 0.5) - stats.binom.logpmf(p, 2 * p, 0.5)
    assert_allclose(theory.tree_log_kernel(2, 2, p, distances), expected, rtol=1e-9)


def test_shells_are_the_law_of_the_walk():
    steps = theory.tree_walk(4, 3, range(13))
    move = np.diag(steps.stay) + np.diag(steps.up[:-1], 1) + np.diag(steps.down[1:], -1)
    law = np.linalg.matrix_power(move, 12)[0]
    assert_allclose(np.exp(theory.tree_log_shells(4, 3, 12, range(13))), law)


def test_reference_peak_and_return_probability():
    assert theory.tree_log_shells(3, 2, 5000, range(1500)).argmax() == 835
    assert np.exp(theory.tree_log_shells(3, 2, 10, 0)) == pytest.approx(0.0817724, abs=5e-8)


def test_a_walk_that_never_moves_leaves_the_nodes_independent():
    assert theory.tree_kernel(3, math.inf, 10, [0, 1, 5]).tolist() == [1, 0, 0]


def test_neighbours_leave_the_tree_at_the_loop_threshold():
    graphs = [gf.graphs.random_regular(500, 3, seed=seed) for seed in range(4)]
    steps = [2, 10, 20, 40, 100, 200]
    finite = [
        np.mean([theory.neighbor_correlation(graph, RandomWalk(2, p, 1)) for graph in graphs])
        for p in steps
    ]
    tree = [theory.tree_kernel(3, 2, p, 1) for p in steps]
    assert_allclose(finite, [0.500, 0.793, 0.860, 0.910, 0.983, 1.000], atol=0.003)
    assert_allclose(tree, [0.500, 0.790, 0.853, 0.891, 0.919, 0.930], atol=5e-4)
    assert theory.loop_threshold(500, 3) == pytest.approx(8.97, abs=5e-3)


@pytest.mark.parametrize("degree", [3, 7])
@pytest.mark.parametrize("p", [0, 10])
def test_kesten_mckay_moments_are_return_probabilities(degree, p):
    b = 2 * math.sqrt(degree - 1) / degree
    moment, _ = integrate.quad(
        lambda x: theory.kesten_mckay(degree, x) * (1 - x / 2) ** p, 1 - b, 1 + b
    )
    assert moment == pytest.approx(np.exp(theory.tree_log_shells(degree, 2, p, 0)), rel=1e-7)


@pytest.mark.parametrize(
    ("prior", "moves"),
    [
        (RandomWalk(3, 7, 1, "global"), stats.binom(7, 1 / 3)),
        (Diffusion(2.5, 1, normalize="global"), stats.poisson(2.5)),
    ],
)
def test_kernels_are_mixtures_of_walks(prior, moves):
    graph = gf.graphs.lollipop(4, 5)
    step = np.eye(9) - graph.laplacian("normalized").toarray()
    mixture = sum(moves.pmf(k) * np.linalg.matrix_power(step, k) for k in range(40))
    assert_allclose(prior.covariance(graph), mixture / mixture.diagonal().mean(), atol=1e-12)


def test_diffusion_is_the_limit_of_many_lazy_steps():
    graph = gf.graphs.lollipop(4, 5)
    limit = Diffusion(2, 1).covariance(graph)
    gaps = [np.abs(RandomWalk(a, 2 * a, 1).covariance(graph) - limit).max() for a in (100, 10_000)]
    assert gaps[1] == pytest.approx(gaps[0] / 100, rel=0.05)
