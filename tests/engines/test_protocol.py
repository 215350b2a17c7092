"""Every engine, operator and way of conditioning against the dense formulas."""

from functools import cache

import numpy as np
import pytest
import textbook
from numpy.testing import assert_allclose

import graphfield as gf
from graphfield.engines import krylov
from graphfield.engines.choice import Chooser
from graphfield.engines.iterative import Iterative
from graphfield.engines.low_rank import LowRank
from graphfield.priors import Besag, Diffusion, Exponential, Matern, Power, RandomWalk, Spectral
from graphfield.priors.base import Setting


def condition(graph, prior, engine, share, noise=0.3):
    rng = np.random.default_rng(1)
    observed = np.sort(rng.permutation(len(graph))[: int(share * len(graph))])
    k = prior.covariance(graph)
    root = np.linalg.cholesky(k + 1e-15 * k.trace() * np.eye(len(k)))
    noise_sd = noise * rng.uniform(0.7, 1.4, len(observed))
    f = root @ rng.normal(size=len(k))
    y = f[observed] + noise_sd * rng.normal(size=len(observed))
    kernel = prior.kernel(Setting(graph.topology))
    chosen = Chooser(engine)(graph.topology, observed, kernel)
    found = chosen.condition(kernel, noise_sd**-2, y[:, None])
    evidence = -0.5 * (found.logdet + found.gram[0, 0] + np.log(2 * np.pi * noise_sd**2).sum())
    return found, evidence, textbook.posterior(k, observed, y, noise_sd)


def assert_exact(found, evidence, expected):
    mean, covariance, log_evidence = expected
    assert_allclose(found.means(True)[:, 0], mean, atol=1e-6)
    assert_allclose(found.variances(True), covariance.diagonal(), atol=1e-6)
    assert_allclose(evidence, log_evidence, atol=1e-6)
    assert_allclose(found.solve(np.eye(len(mean))), covariance, atol=1e-6)
    draws = found.sample(4000, np.random.default_rng(0))
    sd = np.sqrt(covariance.diagonal())
    assert np.abs((draws @ draws.T / 4000 - covariance) / np.outer(sd, sd)).max() < 0.1


POLYNOMIAL = [
    Besag(0.7),
    Power(1, 2, 20, 1),
    *(
        Matern(nu, 3, 1.3, laplacian, normalize)
        for nu in (1, 2, 3, 4)
        for laplacian in ("combinatorial", "normalized")
        for normalize in ("component", "global", "local")
    ),
]
OTHERS = [
    Matern(1.5, 4, 1),
    Diffusion(3, 1, normalize="local"),
    RandomWalk(2, 7, 1),
    Exponential(2, 40, 0.3),
    Spectral(lambda x: 1 / (1 + x**2), 1),
]


@pytest.mark.parametrize("share", [0.1, 0.8])
@pytest.mark.parametrize("prior", POLYNOMIAL, ids=str)
@pytest.mark.parametrize("engine", ["dense", "sparse", "krylov"])
def test_polynomial_priors_are_exact(engine, prior, share):
    assert_exact(*condition(textbook.archipelago(), prior, engine, share))


@pytest.mark.parametrize("prior", OTHERS, ids=str)
@pytest.mark.parametrize("engine", ["dense", "krylov"])
def test_other_priors_are_exact(engine, prior):
    assert_exact(*condition(textbook.archipelago(), prior, engine, 0.5))


@pytest.mark.parametrize(
    "prior", [Besag(1), Matern(1.5, 4, 1, normalize="local"), Diffusion(3, 1)], ids=str
)
@pytest.mark.parametrize("shape", [(30,), (5, 8), (3, 4, 5)])
@pytest.mark.parametrize("lattice", ["grid", "torus"])
def test_lattices_are_exact(lattice, shape, prior):
    assert_exact(*condition(getattr(gf.graphs, lattice)(*shape), prior, "krylov", 0.4))


LARGE = {
    "mesh": lambda: textbook.archipelago(2200),
    "hubs": lambda: gf.graphs.power_law(2400, 2.5, seed=0),
    "grid": lambda: gf.graphs.grid(50, 45),
}


@cache
def large(name):
    return LARGE[name]()


EVERY = [*OTHERS, Besag(1), Power(1, 2, 100, 1), Matern(2, 30, 1, "normalized", "local")]


@pytest.mark.parametrize(
    ("graph", "prior", "share"),
    [
        *(("mesh", prior, 0.6) for prior in EVERY),
        *(("hubs", prior, 0.6) for prior in EVERY[1::3]),
        *(("hubs", prior, 0.05) for prior in EVERY[2::4]),
        *(("grid", prior, 0.6) for prior in EVERY[6:7]),
        ("mesh", EVERY[-1], 0.05),
        ("hubs", RandomWalk(2, 0.5, 1), 0.6),
    ],
    ids=str,
)
def test_estimates_meet_their_accuracy(graph, prior, share):
    found, evidence, expected = condition(large(graph), prior, "krylov", share)
    mean, covariance, log_evidence = expected
    sd = np.sqrt(covariance.diagonal())
    assert np.quantile(np.abs(found.means(True)[:, 0] - mean) / sd, 0.99) < 0.1
    assert np.quantile(np.abs(np.sqrt(found.variances(True)) / sd - 1), 0.99) < 0.1
    assert abs(evidence - log_evidence) < 1 + 2 * found.logdet_error


@pytest.mark.parametrize("engine", ["dense", "krylov"])
def test_a_long_heat_kernel_needs_only_eigenvectors(engine):
    found, evidence, (mean, covariance, log_evidence) = condition(
        textbook.delaunay(1300)[0], Exponential(2, 40, 1), engine, 0.8
    )
    assert isinstance(found, LowRank)
    assert_allclose(found.means(True)[:, 0], mean, atol=2e-3)
    assert_allclose(found.variances(True), covariance.diagonal(), rtol=0.01)
    assert_allclose(evidence, log_evidence, atol=0.1)


def test_a_solve_that_does_not_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(krylov, "FEW", 0)
    graph, prior = textbook.archipelago(), Matern(1.5, 4, 1)
    assert isinstance(condition(graph, prior, "krylov", 0.5)[0], Iterative)
    monkeypatch.setattr("graphfield.linalg.cg._MAX_ITERATIONS", 2)
    with pytest.raises(gf.InputError, match="did not converge"):
        condition(graph, prior, "krylov", 0.5)
