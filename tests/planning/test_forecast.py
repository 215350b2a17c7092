"""`forecast` and `needed` against refitting on random nodes."""

import numpy as np
import pandas as pd
import pytest
import textbook
from numpy.testing import assert_allclose
from scipy import stats

import graphfield as gf
from graphfield.priors import BYM2, Matern

PRIOR = Matern(2, 4, 1)
GRAPHS = {
    "mesh": textbook.delaunay(120)[0],
    "regular": gf.graphs.random_regular(120, 3, seed=0),
    "poisson": gf.graphs.poisson(120, 3, seed=0),
}


def simulated(covariance, precision, extra, repeats=150):
    n, rng, inverse = len(covariance), np.random.default_rng(1), np.linalg.inv(covariance)
    counts = rng.multinomial(extra, np.full(n, 1 / n), repeats)
    return np.mean([np.linalg.inv(inverse + np.diag(precision * c)).trace() / n for c in counts])


@pytest.mark.parametrize(
    ("name", "engine", "count"),
    [
        ("mesh", "dense", 0),
        ("mesh", "sparse", 10),
        ("regular", "krylov", 10),
        ("poisson", "dense", 10),
    ],
)
def test_from_few_observations_to_many(name, engine, count):
    graph, nodes, y = GRAPHS[name], np.arange(count), np.sin(np.arange(count))
    options = {"prior": PRIOR, "noise_sd": 0.2, "intercept": False, "engine": engine}
    posterior = gf.fit(graph, pd.Series(y, nodes) if count else None, **options)
    covariance = textbook.posterior(textbook.matern(graph, 2, 4), nodes, y, 0.2)[1]
    extra = [0, 3, 20, 100, 300, 5000]
    expected = [simulated(covariance, 0.2**-2, number) for number in extra]
    assert_allclose(posterior.forecast(extra), expected, rtol=0.07)


def test_independent_nodes_follow_the_binomial_formula():
    posterior = gf.fit(gf.graphs.path(40), None, prior=BYM2(2, 0), noise_sd=0.5)
    extra, counts = np.array([1, 30, 200, 10_000]), np.arange(1000)[:, None]
    expected = (stats.binom.pmf(counts, extra, 1 / 40) / (0.25 + 4 * counts)).sum(axis=0)
    assert_allclose(posterior.forecast(extra), expected, rtol=0.05)


def test_counts_bring_their_expected_information():
    y = pd.Series([0, 1, 5, 2, 3, 1])
    posterior = gf.fit(textbook.delaunay(30)[0], y, exposure=2, prior=Matern(1, 3, 0.5))
    draws = posterior.sample(20_000)
    expected = simulated(np.cov(draws.T), 2 * np.exp(draws).mean(axis=0), 40)
    assert posterior.forecast(40) == pytest.approx(expected, rel=0.07)


@pytest.mark.parametrize("likelihood", ["gaussian", "probit", "negative_binomial", "categorical"])
def test_every_likelihood_starts_from_its_own_variance_and_falls(likelihood):
    y = pd.Series([0, 0, 1, 1, 2, 2]).clip(upper=1 if likelihood == "probit" else 2)
    posterior = gf.fit(gf.graphs.ring(12), y, likelihood=likelihood, prior=Matern(2))
    curve = posterior.forecast([0, 1, 5, 50])
    assert curve[0] == pytest.approx(np.mean(posterior.sd**2))
    assert (np.diff(curve) < 0).all()


def test_needed_is_the_least_number_that_reaches_the_error():
    posterior = gf.fit(GRAPHS["mesh"], None, prior=PRIOR, noise_sd=0.2)
    number = posterior.needed(0.25)
    assert posterior.forecast(number) <= 0.25**2 < posterior.forecast(number - 1)
    covariance = textbook.matern(GRAPHS["mesh"], 2, 4)
    assert simulated(covariance, 0.2**-2, number) == pytest.approx(0.25**2, rel=0.07)
    assert [posterior.needed(error) for error in (1.5, 1e-6, 0)] == [0, None, None]


def test_impossible_requests():
    posterior = gf.fit(gf.graphs.path(3), None, prior=PRIOR, noise_sd=1)
    for extra in -1, np.nan, "many":
        with pytest.raises(gf.InputError, match="extra"):
            posterior.forecast(extra)
    with pytest.raises(gf.InputError, match="positive number"):
        posterior.needed(-0.1)
