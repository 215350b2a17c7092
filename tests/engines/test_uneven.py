"""Hubs and widely spread weights, on which rounding is at its worst."""

import numpy as np
import pytest
import textbook
from numpy.testing import assert_allclose
from scipy import sparse

import graphfield as gf
from graphfield.engines.choice import Chooser
from graphfield.errors import ConvergenceError
from graphfield.operators.modes import spectral_bounds
from graphfield.priors import Matern
from graphfield.priors.base import Setting


def with_hub(adjacency):
    spokes = sparse.csr_array(np.ones((adjacency.shape[0], 1)))
    return gf.Graph(sparse.block_array([[adjacency, spokes], [spokes.T, None]]))


def spread_grid(side, decades):
    upper = sparse.triu(gf.graphs.grid(side, side).adjacency).tocoo()
    upper.data = 10 ** np.random.default_rng(0).uniform(-decades, decades, upper.nnz)
    return gf.Graph(sparse.csr_array(upper))


GRAPHS = {
    "star": lambda: with_hub(sparse.csr_array((400, 400))),
    "grid and hub": lambda: with_hub(gf.graphs.grid(20, 20).adjacency),
    "power law": lambda: gf.graphs.power_law(400, 2.1, seed=0),
    "four decades": lambda: spread_grid(20, 2),
    "eight decades": lambda: spread_grid(20, 4),
}


def observe(graph):
    rng = np.random.default_rng(0)
    nodes = np.flatnonzero(rng.random(len(graph)) < 0.7)
    return nodes, rng.normal(size=len(nodes))


def assert_textbook(graph, engine, evaluations, allowed, *parameters, **options):
    nodes, y = observe(graph)
    kernel = Matern(*parameters, **options).kernel(Setting(graph.topology))
    chosen = Chooser(engine, evaluations)(graph.topology, nodes, kernel)
    found = chosen.condition(kernel, np.ones(len(y)), y[:, None])
    k = textbook.matern(graph, *parameters, **options)
    mean, covariance, evidence = textbook.posterior(k, nodes, y, 1.0)
    deviance = found.logdet + found.gram.item() + len(y) * np.log(2 * np.pi)
    assert -deviance / 2 == pytest.approx(evidence, abs=10 * allowed)
    assert_allclose(found.means(True)[:, 0], mean, atol=allowed)
    assert_allclose(found.variances(True) ** 0.5, covariance.diagonal() ** 0.5, atol=allowed)


@pytest.mark.parametrize("nu", [2, 4, 8])
@pytest.mark.parametrize("name", GRAPHS)
def test_the_sparse_engine_is_exact(name, nu):
    graph = GRAPHS[name]()
    for lengthscale, amplitude in (0.5, 1), (2, 0.127), (4, 0.127), (10, 1):
        assert_textbook(graph, "sparse", 1, 1e-5, nu, lengthscale, amplitude)


@pytest.mark.parametrize("lengthscale", [0.5, 0.8])
def test_variances_where_the_recursion_is_unstable(lengthscale):
    assert_textbook(spread_grid(26, 4), "sparse", 60, 0.01, 4, lengthscale, 1)


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("evaluations", [1, 60])
@pytest.mark.parametrize("nu", [1, 4, 8])
def test_the_krylov_engine_normalises_variances_that_differ_widely(nu, evaluations, laplacian):
    options = {"laplacian": laplacian, "normalize": "local"}
    assert_textbook(spread_grid(10, 4), "krylov", evaluations, 0.05, nu, 7, 1, **options)


@pytest.mark.parametrize("decades", [4, 12])
def test_a_default_krylov_fit_on_spread_weights(decades):
    graph, y = spread_grid(10, decades), np.random.default_rng(0).normal(size=100)
    found, exact = (gf.fit(graph, y, engine=engine) for engine in ("krylov", "dense"))
    assert np.abs((found.mean - exact.mean) / exact.sd).max() < 0.3


def test_weights_beyond_the_arithmetic_are_refused():
    graph, y = spread_grid(10, 12), np.zeros(100)
    with pytest.raises(ConvergenceError, match="spread too widely"):
        gf.fit(graph, y, prior=Matern(2, 1e3, 1), noise_sd=1, engine="krylov")


def test_the_spectral_bounds_hold_the_largest_eigenvalue():
    for seed in range(30):
        graph = textbook.delaunay(400, seed)[0]
        largest = np.linalg.eigvalsh(graph.laplacian().toarray())[-1]
        assert largest < spectral_bounds(graph.topology, "combinatorial")[1] < 1.05 * largest


def test_a_hub_is_priced_at_every_power():
    graph = with_hub(gf.graphs.grid(40, 40).adjacency)
    kernels = [Matern(nu, 2, 1).kernel(Setting(graph.topology)) for nu in (2, 4, 8)]
    seconds = [Chooser("sparse", 60)(graph.topology, np.arange(1200), k).seconds for k in kernels]
    assert seconds == sorted(seconds)
