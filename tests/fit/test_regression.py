"""Gaussian fits against dense formulas and quadrature."""

import numpy as np
import pandas as pd
import pytest
import textbook
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.special import logsumexp, softmax

import graphfield as gf
from graphfield.priors import BYM2, Exponential, Matern, Power

PATH_DATA = [1, 0.5, -0.2, 0.3, -0.8]


@pytest.fixture(scope="module")
def survey():
    """A weighted, disconnected graph, with repeated observations and two covariates."""
    graph, rng = textbook.archipelago(), np.random.default_rng(1)
    nodes = rng.integers(0, len(graph), 50)
    x = pd.DataFrame({"km": rng.normal(40, 9, len(graph)), "wet": rng.random(len(graph))})
    y = 3 + 0.1 * x["km"].to_numpy()[nodes] + rng.standard_normal(50)
    return graph, nodes, y, x


@pytest.mark.parametrize("engine", ["dense", "sparse"])
@pytest.mark.parametrize("noise_sd", [0.4, np.linspace(0.1, 2, 50)], ids=["equal", "by row"])
@pytest.mark.parametrize("kind", ["matern", "bym2"])
def test_fixed_prior_matches_the_dense_formula(survey, engine, noise_sd, kind):
    graph, nodes, y, _ = survey
    prior, k = Matern(2, 3, 1.5), textbook.matern(graph, 2, 3, 1.5)
    if kind == "bym2":
        prior, k = BYM2(2, 0.75), 3 * textbook.besag(graph) + np.eye(len(graph))
    found = gf.fit(
        graph, pd.Series(y, nodes), prior=prior, noise_sd=noise_sd, intercept=False, engine=engine
    )
    mean, covariance, evidence = textbook.posterior(k, nodes, y, noise_sd)
    assert found.engine == engine
    assert_allclose(found.mean, mean, atol=1e-6)
    assert_allclose(found.sd, np.sqrt(covariance.diagonal()), rtol=1e-6)
    assert found.log_evidence == pytest.approx(evidence, abs=1e-6)


@pytest.mark.parametrize("engine", ["dense", "sparse"])
def test_nearly_noiseless_observations(survey, engine):
    graph, nodes, y = survey[0], np.arange(0, 60, 3), survey[2][:20]
    options = {"prior": Matern(2, 3, 1), "noise_sd": 1e-6, "intercept": False, "engine": engine}
    found = gf.fit(graph, pd.Series(y, nodes), **options)
    mean, covariance, evidence = textbook.posterior(textbook.matern(graph, 2, 3), nodes, y, 1e-6)
    sd = np.sqrt(covariance.diagonal().clip(0))
    sd[nodes] = 1e-6
    assert_allclose(found.mean, mean, atol=1e-6)
    assert_allclose(found.sd, sd, rtol=1e-6)
    assert found.log_evidence == pytest.approx(evidence, abs=1e-6)


def test_covariates_match_generalised_least_squares(survey):
    graph, nodes, y, x = survey
    found = gf.fit(graph, pd.Series(y, nodes), prior=Matern(2, 3, 1), noise_sd=0.5, covariates=x)
    k, design = textbook.matern(graph, 2, 3), np.column_stack([np.ones(len(x)), x])
    inverse = np.linalg.inv(k[np.ix_(nodes, nodes)] + 0.25 * np.eye(len(y)))
    covariance = np.linalg.inv(design[nodes].T @ inverse @ design[nodes])
    beta = covariance @ design[nodes].T @ inverse @ y
    assert list(found.coefficients.index) == ["intercept", "km", "wet"]
    assert_allclose(found.coefficients["mean"], beta, atol=1e-3)
    assert_allclose(found.coefficients["sd"], np.sqrt(covariance.diagonal()), rtol=1e-3)

    gain, other = k[:, nodes] @ inverse, np.array([1, 70, 2.0])
    left = other - gain[7] @ design[nodes]
    row = found.predict([7], pd.DataFrame({"km": [70], "wet": [2.0]})).loc[7]
    assert row["mean"] == pytest.approx(gain[7] @ y + left @ beta, abs=1e-3)
    variance = k[7, 7] - gain[7] @ k[nodes, 7] + left @ covariance @ left
    assert row["sd"] ** 2 == pytest.approx(variance, rel=1e-3)
    assert row["predictive_sd"] ** 2 == pytest.approx(variance + 0.25, rel=1e-3)


def test_leave_one_out_draws_and_exceedance(survey):
    graph, nodes, y, _ = survey
    k = textbook.matern(graph, 1, 2, 4)
    found = gf.fit(graph, pd.Series(y, nodes), prior=Matern(1, 2, 4), noise_sd=1, intercept=False)
    for row in 0, 17, 49:
        mean, covariance, _ = textbook.posterior(k, np.delete(nodes, row), np.delete(y, row), 1)
        law = stats.norm(mean[nodes[row]], np.sqrt(covariance.diagonal()[nodes[row]] + 1))
        expected = [law.mean(), law.logpdf(y[row]), law.cdf(y[row])]
        assert_allclose(found.loo().iloc[row][["mean", "log_density", "pit"]], expected, atol=1e-9)
    mean, covariance, _ = textbook.posterior(k, nodes, y, 1)
    sd, draws = np.sqrt(covariance.diagonal()), found.sample(20_000, seed=3)
    assert_allclose((draws.mean(axis=0) - mean) / sd, 0, atol=0.04)
    assert_allclose((np.cov(draws.T) - covariance) / np.outer(sd, sd), 0, atol=0.05)
    assert_allclose(found.exceedance(6), stats.norm(mean, sd).sf(6), atol=1e-8)
    assert_allclose(found.to_frame(0.8)["upper"], stats.norm(mean, sd).ppf(0.9), atol=1e-8)


@pytest.mark.parametrize(
    ("prior", "evidence", "mean", "sd", "c"),
    [
        (
            Power.published(1, r=1),
            -5.428258,
            [0.141360, 0.108231, 0.062384, 0.028608, -0.007737],
            [0.257548, 0.204487, 0.166209, 0.167777, 0.206319],
            0.728897,
        ),
        (
            Exponential.published(r=1),
            -6.096952,
            [0.372404, 0.282261, 0.148378, 0.023250, -0.064389],
            [0.382033, 0.287304, 0.232277, 0.287590, 0.378605],
            1.380261,
        ),
    ],
    ids=["power", "exponential"],
)
def test_published_priors_match_quadrature(prior, evidence, mean, sd, c):
    found = gf.fit(gf.graphs.path(5), PATH_DATA, prior=prior, noise_sd=0.5, intercept=False)
    assert found.log_evidence == pytest.approx(evidence, abs=0.005)
    assert_allclose((found.mean - mean) / sd, 0, atol=0.01)
    assert_allclose(found.sd, sd, rtol=0.01)
    assert found.hyperparameters.loc["c", "mean"] == pytest.approx(c, rel=0.02)


@pytest.mark.parametrize(
    ("prior", "evidence", "noise_sd"),
    [(Power.published(1, 1), -6.240185, 0.834338), (Exponential.published(1), -6.818460, 0.852742)],
    ids=["power", "exponential"],
)
def test_the_users_prior_on_the_noise(prior, evidence, noise_sd):
    law = stats.uniform(0.1, 1.9)
    found = gf.fit(gf.graphs.path(5), PATH_DATA, prior=prior, noise_sd=law, intercept=False)
    assert found.log_evidence == pytest.approx(evidence, abs=0.03)
    assert found.hyperparameters.loc["noise_sd", "mean"] == pytest.approx(noise_sd, rel=0.02)


def test_users_hyperpriors_match_a_grid():
    graph, nodes = gf.graphs.ring(12), np.arange(8)
    y = np.sin(nodes / 2) + 0.2 * np.cos(5 * nodes)
    length, amplitude = stats.lognorm(0.7, scale=3), stats.gamma(3, scale=0.3)
    levels = (np.arange(40) + 0.5) / 40
    grid = [
        textbook.posterior(textbook.matern(graph, 2, scale, size), nodes, y, 0.3)
        for scale in length.ppf(levels)
        for size in amplitude.ppf(levels)
    ]
    means, covariances, evidences = map(np.array, zip(*grid, strict=True))
    weights = softmax(evidences)
    mean = weights @ means
    sd = np.sqrt(weights @ (covariances.diagonal(0, 1, 2) + (means - mean) ** 2))
    prior = Matern(2, length, amplitude)
    found = gf.fit(graph, pd.Series(y, nodes), prior=prior, noise_sd=0.3, intercept=False)
    assert_allclose((found.mean - mean) / sd, 0, atol=0.02)
    assert_allclose(found.sd, sd, rtol=0.02)
    assert found.log_evidence == pytest.approx(logsumexp(evidences) - np.log(1600), abs=0.02)


def test_empirical_bayes_maximises_the_evidence():
    (graph, points), rng = textbook.delaunay(120), np.random.default_rng(2)
    y = np.sin(5 * points[:, 0]) + 0.3 * rng.standard_normal(120)

    def loss(logs):
        length, amplitude, noise = np.exp(logs)
        k = textbook.matern(graph, 2, length, amplitude)
        return -textbook.posterior(k, np.arange(120), y, noise)[2]

    best = optimize.minimize(loss, [1, 0, -1], method="L-BFGS-B")
    found = gf.fit(graph, y, prior=Matern(2), inference="empirical", intercept=False)
    assert found.log_evidence == pytest.approx(-best.fun, abs=0.01)
    estimates = found.hyperparameters.loc[["lengthscale", "amplitude", "noise_sd"], "mean"]
    assert_allclose(estimates, np.exp(best.x), rtol=0.03)


def test_no_data_gives_the_prior():
    graph = textbook.archipelago()
    found = gf.fit(graph, None, prior=Matern(2, 3, 2))
    assert_allclose(found.mean, 0)
    assert_allclose(found.sd**2, textbook.matern(graph, 2, 3, 2).diagonal())
