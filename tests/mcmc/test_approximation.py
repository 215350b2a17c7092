"""The deterministic approximation against MCMC, where a Laplace approximation would fail."""

import numpy as np
import pytest
import textbook
from numpy.testing import assert_allclose
from scipy.special import expit

import graphfield as gf
from graphfield.priors import BYM2, Matern

GRAPH, POINTS = textbook.delaunay(40)
FIELD, SEEN = 2 * np.sin(5 * POINTS[:, 0]), np.arange(40) % 4 > 0
_rng = np.random.default_rng(0)

CASES = {
    "labels": (_rng.random(40) < expit(FIELD), {"prior": Matern(2, 3, 2)}),
    "separated labels": (FIELD > 0, {"prior": Matern(2, 3, 2), "likelihood": "probit"}),
    "small counts": (
        _rng.poisson(0.3 * np.exp(FIELD)),
        {"prior": BYM2(1, 0.7), "exposure": 0.3, "covariates": POINTS[:, 1:]},
    ),
    "rare successes": (_rng.binomial(3, expit(FIELD - 2)), {"prior": Matern(1, 3, 1), "trials": 3}),
}


@pytest.mark.parametrize("name", CASES)
def test_every_node_agrees(name):
    y, options = np.where(SEEN, CASES[name][0], np.nan), CASES[name][1]
    exact, approximate = gf.fit(GRAPH, y, inference="mcmc", **options), gf.fit(GRAPH, y, **options)
    assert np.abs((approximate.mean - exact.mean) / exact.sd).max() < 0.1
    assert_allclose(approximate.sd, exact.sd, rtol=0.1)
    ours, theirs = approximate.coefficients, exact.coefficients
    assert np.abs((ours["mean"] - theirs["mean"]) / theirs["sd"]).max() < 0.1
