"""Simulation, the eigenvalue approximation and the closed forms."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import graphfield as gf
from graphfield import theory
from graphfield.priors import Diffusion, Matern, RandomWalk
from graphfield.theory import Ensemble, learning_curve, replicates
from graphfield.theory.fixed_point import eigenvalue_error

DENSITIES = [0.1, 0.3, 1, 3, 10]
TREE = Ensemble.regular(3)
WALK = RandomWalk(2, 10, 1, "global")


def assert_agrees(curve, expected, expected_se=0.0):
    assert np.all(np.abs(curve.error - expected) <= 4 * np.hypot(curve.se, expected_se))
    assert np.all(curve.se <= 0.02 * curve.error)


@pytest.mark.parametrize(
    ("noise", "expected", "se"),
    [
        (0.1, [0.6428, 0.2921, 0.0609, 0.01711, 0.005240], [7e-4, 8e-4, 2e-4, 1e-5, 1e-6]),
        (0.01, [0.6042, 0.2090, 0.0134, 0.002264, 0.0006304], [8e-4, 8e-4, 1e-4, 3e-6, 2e-7]),
    ],
)
def test_reference_simulation_on_regular_graphs(noise, expected, se):
    assert_agrees(learning_curve(TREE, WALK, noise**0.5, DENSITIES, size=500), expected, se)


@pytest.mark.parametrize(
    ("normalize", "expected", "se"),
    [
        ("global", [0.671, 0.337, 0.0728, 0.01707, 0.005343], [1e-3, 1e-3, 6e-4, 9e-5, 2e-6]),
        ("local", [0.6679, 0.3380, 0.0870, 0.0216, 0.005760], [6e-4, 7e-4, 3e-4, 1e-4, 3e-6]),
    ],
)
def test_reference_simulation_on_poisson_graphs(normalize, expected, se):
    prior = RandomWalk(2, 10, 1, normalize)
    assert_agrees(learning_curve(Ensemble.poisson(3), prior, 0.1**0.5, DENSITIES), expected, se)


@pytest.mark.parametrize(
    ("noise", "truth"), [(0.3, {}), (0, {}), (0.3, {"teacher": WALK, "teacher_noise_sd": 0.6})]
)
def test_simulation_matches_the_average_over_all_designs(noise, truth):
    graph, prior = gf.graphs.lollipop(3, 1), RandomWalk(3, 2, 1)
    expected = [
        np.mean(
            [
                theory.bayes_error(graph, prior, nodes, noise, **truth)
                for nodes in itertools.product(range(4), repeat=n)
            ]
        )
        for n in (3, 1, 2)
    ]
    curve = learning_curve(graph, prior, noise, [0.75, 0.25, 0.5], replicates=600, **truth)
    assert_agrees(curve, expected)


def test_the_standard_error_is_the_spread_between_seeds():
    ring = gf.graphs.ring(12)
    curves = [learning_curve(ring, WALK, 0.3, 1, seed=seed, replicates=10) for seed in range(100)]
    spread = np.std([curve.error[0] for curve in curves])
    assert spread == pytest.approx(np.mean([curve.se[0] ** 2 for curve in curves]) ** 0.5, rel=0.3)


def test_an_unmet_tolerance_is_reported(monkeypatch):
    monkeypatch.setattr(replicates, "MOST", 20)
    with pytest.warns(UserWarning, match="After 20 replicates"):
        learning_curve(gf.graphs.ring(12), WALK, 0.3, [0, 1], rtol=1e-4)


@pytest.mark.parametrize(
    ("noise", "tree", "finite"),
    [
        (
            0.1,
            [0.62528, 0.24727, 0.054745, 0.016883, 0.0052403],
            [0.622, 0.246, 0.0546, 0.01685, 0.00523],
        ),
        (
            0.01,
            [0.58029, 0.13232, 0.0088769, 0.0021930, 0.00062941],
            [0.576, 0.131, 0.00885, 0.00219, 0.000629],
        ),
    ],
)
def test_reference_eigenvalue_approximation(noise, tree, finite):
    arguments = TREE, WALK, noise**0.5, DENSITIES, "eigenvalue"
    assert_allclose(learning_curve(*arguments).error, tree, rtol=4e-5)
    assert_allclose(learning_curve(*arguments, size=500, replicates=4).error, finite, rtol=8e-3)


def test_reference_eigenvalue_approximation_on_the_petersen_graph():
    curve = learning_curve(nx.petersen_graph(), RandomWalk(2, 3, 1), 0.1**0.5, 0.4, "eigenvalue")
    assert curve.error[0] == pytest.approx(0.411936, abs=5e-7)


@given(
    st.lists(st.floats(1e-12, 1e3), min_size=1, max_size=20),
    st.floats(1e-3, 1e8),
    st.floats(1e-10, 1e3),
)
def test_the_fixed_point_solves_its_equation(eigenvalues, n, noise):
    mu = np.array(eigenvalues)
    error = eigenvalue_error(mu, n, noise)
    assert error == pytest.approx(np.sum(mu / (1 + mu * n / (error + noise))), rel=1e-10, abs=0)


def test_without_noise_the_approximation_ends_at_the_rank():
    curve = learning_curve(gf.graphs.ring(6), RandomWalk(2, 2, 1), 0, [4.9 / 6, 0.85], "eigenvalue")
    assert curve.error[0] > 1e-4
    assert curve.error[1] == 0


def test_the_tree_takes_priors_on_either_laplacian():
    prior, arguments = Matern(2, 2, 1.5), (0.3, DENSITIES, "eigenvalue")
    expected = learning_curve(gf.graphs.ring(200), prior, *arguments)
    assert_allclose(learning_curve(Ensemble.regular(2), prior, *arguments), expected, rtol=1e-9)


def test_a_walk_whose_spectrum_underflows_still_approaches_diffusion():
    arguments = Ensemble.regular(10), 0.3, DENSITIES, "eigenvalue"
    walk, heat = (
        learning_curve(arguments[0], prior, *arguments[1:]).error
        for prior in (RandomWalk(1e4, 3e7, 1), Diffusion(3000, 1))
    )
    assert_allclose(walk, heat, rtol=1e-3)


def test_the_mismatched_approximation_is_right_at_both_ends():
    graph = gf.graphs.random_regular(100, 3)
    arguments = graph, RandomWalk(2, 2, 1), 0.5, [0, 0.02, 30]
    truth = {"teacher": RandomWalk(2, 10, 2), "teacher_noise_sd": 0.2}
    expected = learning_curve(*arguments, replicates=40, **truth).error
    assert_allclose(learning_curve(*arguments, "eigenvalue", **truth).error, expected, rtol=0.03)


def test_independent_nodes():
    prior, ring, noise = RandomWalk(math.inf, 10, 1), gf.graphs.ring(500), 0.1**0.5
    assert theory.independent_error(1, noise, size=500) == pytest.approx(0.412173, abs=5e-7)
    assert_agrees(learning_curve(ring, prior, noise, 1), 0.412173)
    approximation = learning_curve(ring, prior, noise, 1, "eigenvalue").error[0]
    assert approximation == pytest.approx(0.270156, abs=5e-7)
    cavity = learning_curve(TREE, prior, noise, 1, "cavity", replicates=2).error[0]
    assert cavity == pytest.approx(theory.independent_error(1, noise, size=10**7), rel=1e-6)


@pytest.mark.parametrize("noise", [0, 1e-4, 0.1])
def test_independent_nodes_in_the_approximation(noise):
    nu = np.array([0, 0.3, 0.9, 2, 100])
    q = (1 - nu - noise) / 2
    curve = learning_curve(TREE, RandomWalk(math.inf, 1, 1), noise**0.5, nu, "eigenvalue")
    assert_allclose(curve.error, q + np.sqrt(q**2 + noise), rtol=1e-7)


def test_without_noise_only_unobserved_independent_nodes_err():
    assert_allclose(theory.independent_error([0, 1, 30], 0), np.exp([0, -1, -30]))


def test_reference_large_p_on_a_finite_graph():
    graph, prior, noise = gf.graphs.random_regular(500, 3), RandomWalk(2, 200, 1), 0.1**0.5
    n = np.array([100, 1e3, 1e4, 1e5])
    approximation = learning_curve(graph, prior, noise, n / 500, "eigenvalue").error
    simulation = learning_curve(graph, prior, noise, 100 / 500).error
    assert np.linalg.eigvalsh(prior.covariance(graph))[-1] / 500 == pytest.approx(0.994, abs=0.003)
    # The top modes vary from graph to graph, by about 4% in the error.
    assert_allclose([approximation[0], simulation[0]], 0.0043, rtol=0.15)
    assert_allclose((n * approximation / 0.1)[1:], [10.0, 17.0, 24.4], rtol=0.1)
    assert theory.constant_error(100, noise) == pytest.approx(0.0010, abs=5e-5)


@pytest.mark.parametrize(("p", "ratio"), [(200, 0.64), (2000, 0.91), (20_000, 0.99)])
def test_reference_large_p_on_the_tree(p, ratio):
    curve = learning_curve(TREE, RandomWalk(2, p, 1), 0.1**0.5, 10, "eigenvalue")
    law = theory.large_p_error(3, 2, p, 0.1**0.5, 10)
    assert curve.error[0] / law == pytest.approx(ratio, abs=0.005)
