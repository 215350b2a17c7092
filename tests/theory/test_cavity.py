import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import graphfield as gf
from graphfield.priors import Diffusion, RandomWalk
from graphfield.theory import Ensemble, learning_curve
from graphfield.theory.messages import Chain
from graphfield.theory.population import Population
from graphfield.theory.propagation import Wiring

DENSITIES = [0.1, 0.3, 1, 3, 10]
GLOBAL, LOCAL = RandomWalk(2, 10, 1, "global"), RandomWalk(2, 10, 1, "local")


def weighted_tree(n, seed):
    tree, rng = nx.random_labeled_tree(n, seed=seed), np.random.default_rng(seed)
    nx.set_edge_attributes(tree, {edge: rng.uniform(0.2, 5) for edge in tree.edges}, "weight")
    return tree


def walk_chain(a, p):
    return Chain.of((stats.binom.pmf(range(p + 1), p, 1 / a), np.ones(1)))


@given(
    st.integers(2, 15),
    st.floats(2, 5),
    st.integers(0, 40),
    st.sampled_from([1e-4, 1e-2, 1]),
    st.integers(0, 1000),
)
def test_messages_give_every_variance_on_a_tree(n, a, p, noise, seed):
    graph = gf.Graph(weighted_tree(n, seed))
    g = np.random.default_rng(seed).poisson(1, n) / noise
    R = np.linalg.matrix_power(np.eye(n) - graph.laplacian("normalized").toarray() / a, p)
    expected = np.linalg.solve(np.eye(n) + R * g, R).diagonal()
    v = Wiring.of(graph.topology).variances(walk_chain(a, p), g, tolerance=1e-14)
    assert_allclose(v / (1 + g * v), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("prior", "truth"),
    [
        (GLOBAL, {}),
        (RandomWalk(3, 6, 2, "local"), {}),
        (Diffusion(1.5, 0.5, normalize="global"), {}),
        (LOCAL, {"teacher_noise_sd": 0}),
        (GLOBAL, {"teacher": RandomWalk(4, 3, 2, "global"), "teacher_noise_sd": 0.7}),
        (GLOBAL, {"teacher": Diffusion(1, 1, normalize="local")}),
        (LOCAL, {"teacher": RandomWalk(2, 4, 1, "local")}),
    ],
)
def test_on_a_forest_the_cavity_curve_is_the_simulated_one(prior, truth):
    forest = nx.disjoint_union_all([weighted_tree(n, seed=n) for n in (20, 4, 1)])
    cavity, simulated = (
        learning_curve(forest, prior, 0.3, [0, 0.4, 3], method, replicates=2, rtol=1e-10, **truth)
        for method in ("cavity", "simulate")
    )
    assert_allclose(cavity.error, simulated.error, rtol=1e-9)


@pytest.mark.parametrize(
    ("noise", "expected"),
    [
        (0.1, [0.646, 0.2942, 0.0616, 0.01715, 0.005250]),
        (0.01, [0.607, 0.211, 0.01369, 0.002267, 0.0006312]),
    ],
)
def test_reference_on_the_regular_tree(noise, expected):
    curve = learning_curve(
        Ensemble.regular(3), GLOBAL, noise**0.5, DENSITIES, "cavity", replicates=4
    )
    assert_allclose(curve.error, expected, rtol=0.025)


@pytest.mark.parametrize(
    ("prior", "expected", "se"),
    [
        (GLOBAL, [0.672, 0.339, 0.0732, 0.01709, 0.005355], [2e-3, 1e-3, 3e-4, 1e-5, 1e-6]),
        (LOCAL, [0.672, 0.337, 0.0865, 0.0215, 0.00579], [2e-3, 1e-3, 6e-4, 2e-4, 1e-5]),
    ],
)
def test_reference_on_poisson_graphs(prior, expected, se):
    curve = learning_curve(Ensemble.poisson(3), prior, 0.1**0.5, DENSITIES, "cavity")
    assert np.all(np.abs(curve.error - expected) <= 4 * np.hypot(curve.se, se))
    assert_allclose(curve.error, expected, rtol=0.05)


def test_reference_return_probability_on_poisson_graphs():
    law = Ensemble.poisson(3).law
    samples = [Population(law, seed).variances(walk_chain(2, 10), 0, 1) for seed in range(8)]
    assert np.mean(samples) == pytest.approx(0.0728, rel=0.01)


def test_a_mismatched_curve_on_a_power_law_matches_simulation():
    arguments = Ensemble.power_law(2.5, max_degree=20), RandomWalk(2, 2, 1), 0.5, [1, 3]
    truth = {"teacher": RandomWalk(2, 6, 1.5), "teacher_noise_sd": 0.2}
    cavity = learning_curve(*arguments, "cavity", **truth)
    assert_allclose(cavity.error, learning_curve(*arguments, **truth).error, rtol=0.05)


@pytest.mark.parametrize("prior", [GLOBAL, LOCAL])
def test_an_ensemble_of_islands(prior):
    m = np.arange(50)
    curve = learning_curve(Ensemble([1]), prior, 0.5, [0, 2], "cavity", replicates=2)
    assert_allclose(curve.error, [1, stats.poisson.pmf(m, 2) @ (1 / (1 + 4 * m))])
