"""MCMC against closed forms, published values and brute force."""

import numpy as np
import pandas as pd
import pytest
import textbook
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import softmax

import graphfield as gf
from graphfield.hyperpriors import HalfNormal
from graphfield.priors import BYM2, Exponential, Matern, Power

PATH, Y = gf.graphs.path(5), [1, 0.5, -0.2, 0.3, -0.8]
PAPER = {"intercept": False, "inference": "mcmc"}


def assert_close(posterior, mean, sd):
    """Within four standard errors of 2,500 independent draws, or so."""
    assert np.abs((posterior.mean - mean) / sd).max() < 0.08
    assert_allclose(posterior.sd, sd, rtol=0.07)


def test_gaussian_rows_give_the_textbook_posterior():
    graph, rng = textbook.archipelago(12), np.random.default_rng(0)
    nodes, y, noise = (
        rng.integers(len(graph), size=25),
        rng.normal(size=25),
        rng.uniform(0.2, 1, 25),
    )
    k = 0.7 * textbook.besag(graph, 2) + 0.3 * 4 * np.eye(len(graph))
    mean, covariance, _ = textbook.posterior(k, nodes, y, noise)
    sd = np.sqrt(covariance.diagonal())
    posterior = gf.fit(graph, pd.Series(y, nodes), prior=BYM2(2, 0.7), noise_sd=noise, **PAPER)
    assert_close(posterior, mean, sd)
    assert_allclose(np.corrcoef(posterior.sample(4000).T), covariance / np.outer(sd, sd), atol=0.07)
    assert_allclose(posterior.exceedance(0.3), stats.norm.sf(0.3, mean, sd), atol=0.03)
    assert np.abs((posterior.to_frame(0.8)["upper"] - mean) / sd - 1.2816).max() < 0.11


def test_the_published_regression():
    posterior = gf.fit(PATH, Y, prior=Power.published(1, r=1), noise_sd=0.5, **PAPER)
    mean = np.array([0.141360, 0.108231, 0.062384, 0.028608, -0.007737])
    assert_close(posterior, mean, np.array([0.257548, 0.204487, 0.166209, 0.167777, 0.206319]))
    assert posterior.hyperparameters.loc["c", "mean"] == pytest.approx(0.728897, abs=0.06)


def test_the_published_regression_with_unknown_noise():
    noise = stats.uniform(0.1, 1.9)
    posterior = gf.fit(PATH, Y, prior=Exponential.published(r=1), noise_sd=noise, **PAPER)
    assert posterior.hyperparameters.loc["noise_sd", "mean"] == pytest.approx(0.852742, abs=0.03)


def test_the_published_classification():
    posterior = gf.fit(PATH, [1, 1, 0, 1, 0], prior=Exponential.published(r=1), **PAPER)
    expected = [0.5658, 0.5611, 0.5522, 0.5447, 0.5392]
    assert_allclose(posterior.to_frame()["p_1"], expected, atol=0.012)


def test_priors_are_visited_in_proportion_to_their_evidence():
    y, smoothness = np.array([0.9, -0.1, 0.8, 0.3, 0.2]), (1, 2, 4, 8)
    fits = [textbook.posterior(textbook.matern(PATH, nu, 4), range(5), y, 0.2) for nu in smoothness]
    weights = softmax([evidence for *_, evidence in fits])
    posterior = gf.fit(PATH, y, prior=Matern(None, 4, 1), noise_sd=0.2, **PAPER)
    assert_allclose(posterior.priors.sort_index(), weights, atol=0.03)
    assert_allclose(posterior.mean, weights @ [mean for mean, *_ in fits], atol=0.015)


def test_counts_with_unknown_amplitude_and_dispersion():
    """Against draws from the whole prior, weighted by their likelihood."""
    rng, size, y = np.random.default_rng(0), 400_000, np.array([0, 0, 1, 6])
    amplitude, dispersion = np.abs(rng.standard_normal((2, size, 1)))
    eta = amplitude * rng.multivariate_normal(np.zeros(5), textbook.matern(PATH, 2, 3), size)
    shape = dispersion**-2
    weights = stats.nbinom.pmf(y, shape, shape / (shape + np.exp(eta[:, :4]))).prod(axis=1)
    weights /= weights.sum()

    likelihood = gf.likelihoods.NegativeBinomial(HalfNormal(1.0))
    prior = Matern(2, 3, HalfNormal(1.0))
    posterior = gf.fit(PATH, [*y, None], likelihood=likelihood, prior=prior, **PAPER)
    found = posterior.hyperparameters.loc[["amplitude", "dispersion"], "mean"]
    assert_allclose(found, weights @ np.hstack([amplitude, dispersion]), atol=0.08)
    assert_allclose(posterior.mean, weights @ eta, atol=0.08)
    for level in -1, 0.5:
        assert_allclose(posterior.exceedance(np.exp(level)), weights @ (eta > level), atol=0.04)
