import math

import networkx as nx
import numpy as np
import pytest
import textbook
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import graphfield as gf
from graphfield.priors import (
    BYM2,
    Besag,
    Diffusion,
    Exponential,
    Matern,
    Power,
    RandomWalk,
    Spectral,
)

PATH, ARCHIPELAGO = gf.graphs.path(5), textbook.archipelago()
normalizations = pytest.mark.parametrize("normalize", ["component", "global", "local"])
laplacians = pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])


@pytest.mark.parametrize(
    ("prior", "diagonal", "mean", "log_evidence"),
    [
        (
            Power(alpha=1, r=1, c=1, scale=1),
            [0.212094, 0.205181, 0.202345, 0.205181, 0.212094],
            [0.202496, 0.171441, 0.125721, 0.086349, 0.053993],
            -5.552627,
        ),
        (
            Exponential(r=1, c=1, scale=1),
            [1.000129, 1.000049, 1.000000, 1.000049, 1.000129],
            [0.153371, 0.152993, 0.152381, 0.151769, 0.151390],
            -6.444310,
        ),
    ],
)
def test_the_published_priors_on_a_path(prior, diagonal, mean, log_evidence):
    k = prior.covariance(PATH)
    found, _, evidence = textbook.posterior(k, range(5), np.array([1, 0.5, -0.2, 0.3, -0.8]), 0.5)
    assert_allclose([*k.diagonal(), *found, evidence], [*diagonal, *mean, log_evidence], atol=1e-6)


def test_the_published_priors_follow_their_formulas():
    graph, n, stretch = gf.graphs.grid(5, 6), 30, (30 / 7) ** (2 / 2.3)
    values, vectors = np.linalg.eigh(graph.laplacian().toarray())
    for prior, spectrum in [
        (Power(0.6, 2.3, 7, 3), (stretch * (values + n**-2)) ** -(0.6 + 2.3 / 2)),
        (Exponential(2.3, 7, 3), n * np.exp(-stretch * values)),
    ]:
        assert_allclose(prior.covariance(graph), 9 * vectors * spectrum @ vectors.T, rtol=1e-7)


@pytest.mark.parametrize(
    ("prior", "row"),
    [
        (RandomWalk(2, 2, 1, "global"), [0.9375, 0.883883, 0.220971]),
        (RandomWalk(2, 2, 1, "local"), [1, 0.872872, 0.235702]),
        (Diffusion(1, 1, normalize="global"), [0.958075, 0.604825, 0.145299]),
    ],
)
def test_walks_on_a_path(prior, row):
    assert_allclose(prior.covariance(PATH)[0, :3], row, atol=1e-6)


def test_the_walk_on_the_petersen_graph():
    k = RandomWalk(2, 3, 1).covariance(nx.petersen_graph())
    assert_allclose(k[0, [0, 1, 7]], [1, 16 / 27, 11 / 54])


def test_limits_of_the_walk():
    diffusion = Diffusion(1.5, 1).covariance(PATH)
    assert_allclose(RandomWalk(1e6, 1.5e6, 1).covariance(PATH), diffusion, atol=1e-5)
    for independent in RandomWalk(math.inf, 3, 1), RandomWalk(2, 0, 1):
        assert_allclose(independent.covariance(PATH), np.eye(5), atol=1e-12)


@laplacians
@normalizations
def test_spectral_priors_on_a_weighted_disconnected_graph(laplacian, normalize):
    options = {"amplitude": 1.7, "laplacian": laplacian, "normalize": normalize}
    for prior, function in [
        (Matern(1.5, 3, **options), lambda x: (1 / 3 + x) ** -1.5),
        (Diffusion(0.8, **options), lambda x: np.exp(-0.8 * x)),
        (Spectral(lambda x: 1 / (1 + x * x), **options), lambda x: 1 / (1 + x * x)),
    ]:
        expected = textbook.covariance(ARCHIPELAGO, function, **options)
        assert_allclose(prior.covariance(ARCHIPELAGO), expected, atol=1e-9)


@normalizations
def test_the_walk_on_a_weighted_disconnected_graph(normalize):
    expected = textbook.covariance(ARCHIPELAGO, lambda x: (3 - x) ** 5, "normalized", normalize, 2)
    assert_allclose(RandomWalk(3, 5, 2, normalize).covariance(ARCHIPELAGO), expected, atol=1e-9)


def test_besag_and_bym2():
    expected = textbook.besag(ARCHIPELAGO, 2)
    assert_allclose(Besag(2).covariance(ARCHIPELAGO), expected, atol=1e-9)
    for mixing in 0, 0.3, 1:
        mixed = mixing * expected + (1 - mixing) * 4 * np.eye(len(ARCHIPELAGO))
        assert_allclose(BYM2(2, mixing).covariance(ARCHIPELAGO), mixed, atol=1e-9)


@pytest.mark.parametrize(("name", "factor"), [("scotland", 0.485318), ("nyc_injuries", 0.713677)])
def test_the_scaling_factors_of_two_maps(shared, name, factor):
    graph = gf.read_graph(shared / "data" / name / "edges.csv")
    laplacian = graph.laplacian()
    # K is L⁺ over the factor, so L K L is L over it.
    scaled = laplacian @ Besag(1).covariance(graph) @ laplacian
    assert laplacian.trace() / scaled.trace() == pytest.approx(factor, abs=1e-6)


@pytest.mark.parametrize("prior", [Besag(1), Power(1, 2, 9, 1), Exponential(2, 9, 1)], ids=str)
def test_the_units_of_the_weights_do_not_matter(prior):
    rescaled = prior.covariance(1e6 * ARCHIPELAGO.adjacency)
    assert_allclose(rescaled, prior.covariance(ARCHIPELAGO), rtol=1e-7, atol=1e-9)


@given(
    n=st.integers(4, 30),
    degree=st.floats(0.2, 3),
    seed=st.integers(0, 10**6),
    nu=st.floats(0.5, 8),
    lengthscale=st.floats(0.1, 1e4),
    laplacian=st.sampled_from(["combinatorial", "normalized"]),
)
def test_every_component_has_the_amplitude(n, degree, seed, nu, lengthscale, laplacian):
    graph = gf.graphs.poisson(n, degree, seed=seed)
    prior, order = Matern(nu, lengthscale, 3, laplacian), np.random.default_rng(seed).permutation(n)
    k, topology = prior.covariance(graph), graph.topology
    assert_allclose(np.bincount(topology.components, k.diagonal()) / topology.sizes, 9)
    assert np.linalg.eigvalsh(k)[0] > -1e-10
    shuffled = prior.covariance(graph.adjacency[order][:, order])
    assert_allclose(shuffled, k[np.ix_(order, order)], atol=1e-9)
