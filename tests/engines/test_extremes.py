"""Inputs at the edge of what the arithmetic and the memory allow."""

import sys

import numpy as np
import pytest
import textbook
from numpy.testing import assert_allclose
from scipy import fft, sparse

import graphfield as gf
from graphfield.priors import Besag, Diffusion, Matern, Power

ENGINES = ["dense", "sparse", "krylov"]


def fit(graph, nodes, y, prior, noise_sd, engine="auto"):
    observations = dict(zip(nodes, y, strict=True))
    return gf.fit(
        graph, observations, prior=prior, noise_sd=noise_sd, intercept=False, engine=engine
    )


def observe(graph, count):
    rng = np.random.default_rng(0)
    return np.sort(rng.permutation(len(graph))[:count]), rng.normal(size=count)


def assert_matches(found, k, nodes, y, noise_sd):
    mean, covariance, evidence = textbook.posterior(k, nodes, y, noise_sd)
    assert_allclose(found.mean, mean, atol=1e-6)
    assert_allclose(found.sd, np.sqrt(covariance.diagonal().clip(0)), atol=1e-6)
    assert found.log_evidence == pytest.approx(evidence, rel=1e-8, abs=1e-6)


@pytest.mark.parametrize("nu", [1, 2, 4])
@pytest.mark.parametrize("count", [5, 60, 69])
@pytest.mark.parametrize("engine", ENGINES)
def test_almost_no_noise(engine, count, nu):
    graph = textbook.archipelago()
    (nodes, y), prior = observe(graph, count), Matern(nu, 2, 1, normalize="global")
    found = fit(graph, nodes, y, prior, 1e-6, engine)
    assert_matches(found, textbook.matern(graph, nu, 2, normalize="global"), nodes, y, 1e-6)
    assert_allclose(found.sd[nodes], 1e-6, rtol=1e-3)


@pytest.mark.parametrize(
    ("engine", "prior"),
    [*((engine, Matern(2, 3, 1.5)) for engine in ENGINES), ("krylov", Diffusion(2, 1.5))],
)
def test_without_observations_the_posterior_is_the_prior(engine, prior):
    graph = textbook.archipelago()
    found = gf.fit(graph, None, prior=prior, engine=engine)
    assert not found.mean.any()
    assert_allclose(found.sd**2, prior.covariance(graph).diagonal(), atol=1e-6)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("graph", [gf.graphs.path(5), gf.graphs.ring(5)], ids=["path", "ring"])
def test_a_singular_precision(graph, engine):
    nodes, y = np.arange(5), np.array([0.3, 0.9, 0.4, -0.2, -0.8])
    found = fit(graph, nodes, y, Besag(1), 0.5, engine)
    assert_matches(found, textbook.besag(graph), nodes, y, 0.5)
    assert_allclose(found.sample(20).sum(axis=1), 0, atol=1e-7)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("n", [1, 4])
def test_a_graph_without_edges(n, engine):
    nodes, y = np.array([0]), np.array([0.7])
    found = fit(gf.Graph(np.zeros((n, n))), nodes, y, Matern(2, 3, 1), 0.5, engine)
    assert_matches(found, np.eye(n), nodes, y, 0.5)


SHAPES = {
    "volume": lambda: gf.graphs.knn(np.random.default_rng(0).random((500, 3)), 8),
    "hubs": lambda: gf.graphs.power_law(500, 2.1, seed=0),
    "star": lambda: gf.Graph(
        sparse.coo_array((np.ones(399), ([0] * 399, range(1, 400))), (400, 400))
    ),
}


@pytest.mark.parametrize("metis", [True, False])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_sparse_engine_on_graphs_that_fill_in(shape, metis, monkeypatch):
    if not metis:
        monkeypatch.setitem(sys.modules, "pymetis", None)
    graph = SHAPES[shape]()
    nodes, y = observe(graph, 350)
    found = fit(graph, nodes, y, Matern(2, 2, 1), 0.3, "sparse")
    assert_matches(found, textbook.matern(graph, 2, 2), nodes, y, 0.3)


@pytest.mark.parametrize("engine", ["sparse", "krylov"])
def test_thousands_of_components(engine):
    part, copies = textbook.archipelago(8), 1_000
    graph = gf.Graph(sparse.block_diag([part.adjacency] * copies))
    nodes, y = observe(part, 9)
    everywhere = np.add.outer(len(part) * np.arange(copies), nodes).ravel()
    found = fit(graph, everywhere, np.tile(y, copies), Matern(2, 2, 1), 0.3, engine)
    mean, covariance, evidence = textbook.posterior(textbook.matern(part, 2, 2), nodes, y, 0.3)
    sd, allowed = np.sqrt(covariance.diagonal()), 1e-6 if engine == "sparse" else 0.1
    assert np.abs((found.mean.reshape(copies, -1) - mean) / sd).max() < allowed
    assert np.quantile(np.abs(found.sd.reshape(copies, -1) / sd - 1), 0.99) < allowed
    assert found.log_evidence == pytest.approx(copies * evidence, rel=allowed / 20)


@pytest.mark.parametrize(("engine", "count"), [("dense", 300), ("krylov", 1_100)])
def test_levels_that_dwarf_the_rest_of_the_prior(engine, count):
    """The precision form has no trouble with them."""
    graph = gf.graphs.poisson(1_300, 3, seed=0)
    (nodes, y), n, labels = observe(graph, count), len(graph), graph.topology.components
    values, vectors = np.linalg.eigh(graph.laplacian().toarray())
    flat = ((n / 1e3) ** (2 / 3) / n**2) ** 2.5 * np.bincount(labels).max() / np.bincount(labels)
    prior = vectors * ((n / 1e3) ** (2 / 3) * values * (values > 1e-9)) ** 2.5 @ vectors.T
    seen = np.flatnonzero(np.isin(labels, labels[nodes]))
    w, b = np.bincount(nodes, minlength=n) / 0.25, np.bincount(nodes, y, n) / 0.25
    precision = (prior + np.diag(w))[np.ix_(seen, seen)]
    covariance = np.linalg.inv(precision)
    found = fit(graph, nodes, y, Power(1, 3, 1e3, 1), 0.5, engine)
    sd = np.sqrt(covariance.diagonal())
    assert np.quantile(np.abs(found.mean[seen] - covariance @ b[seen]) / sd, 0.99) < 0.1
    assert np.quantile(np.abs(found.sd[seen] / sd - 1), 0.99) < 0.1
    proper = np.log(values[values > 1e-9] * (n / 1e3) ** (2 / 3)) * 2.5
    unseen = np.linalg.eigvalsh(np.delete(np.delete(prior, seen, 0), seen, 1))
    logdet = np.linalg.slogdet(precision)[1] + np.log(unseen[unseen > 1e-9]).sum() - proper.sum()
    logdet -= np.log(flat[np.unique(labels[nodes])]).sum() - count * np.log(np.pi / 2)
    misfit = y @ y / 0.25 - b[seen] @ covariance @ b[seen]
    allowed = 0.1 if count < 1_000 else 15
    assert found.log_evidence == pytest.approx(-(logdet + misfit) / 2, abs=allowed)


LONG = 200_000


@pytest.fixture(scope="module")
def long_path():
    return gf.graphs.path(LONG)


@pytest.mark.parametrize(
    ("engine", "lengthscale"), [("auto", 10), ("auto", 1e3), ("auto", 1e5), ("sparse", 1e5)]
)
def test_a_long_path_against_the_cosine_transform(long_path, engine, lengthscale):
    nodes, y = np.array([10, 70_000, 190_000]), np.array([1.0, -0.5, 2.0])
    g = (4 / lengthscale**2 + 4 * np.sin(np.pi * np.arange(LONG) / (2 * LONG)) ** 2) ** -2.0
    g /= g.mean()
    impulses = np.equal.outer(nodes, np.arange(LONG)).astype(float)
    cross = fft.idct(g * fft.dct(impulses, norm="ortho"), norm="ortho")
    # cos² a = (1 + cos 2a) / 2 turns the diagonal into a Fourier sum.
    doubled = fft.fft(g * np.exp(-1j * np.pi * np.arange(LONG) / LONG)).real
    prior_variances = 1 + (doubled - g[0]) / LONG
    gain = np.linalg.solve(cross[:, nodes] + 0.1**2 * np.eye(3), cross)
    found = fit(long_path, nodes, y, Matern(2, lengthscale, 1), 0.1, engine)
    assert_allclose(found.mean, y @ gain, atol=1e-5)
    assert_allclose(found.sd, np.sqrt(prior_variances - np.sum(gain * cross, axis=0)), rtol=1e-3)


def test_the_dense_engine_refuses_before_it_allocates(long_path):
    with pytest.raises(
        gf.InputError, match=r"200,000 nodes needs about .* GB.*'sparse' or 'krylov'"
    ):
        fit(long_path, [0, 5, 9], [1.0, 2.0, 0.5], Matern(2, 10, 1), 0.1, "dense")
