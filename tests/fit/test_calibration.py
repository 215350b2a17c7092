"""Simulation-based calibration: draw from the model, fit, and rank the truth in the posterior."""

import os

import numpy as np
import pandas as pd
import pytest
import textbook
from scipy import special, stats

import graphfield as gf
from graphfield.likelihoods import NegativeBinomial
from graphfield.priors import Matern

RUNS = int(os.environ.get("GRAPHFIELD_CALIBRATION_RUNS", "60"))
AMPLITUDE, NOISE = stats.lognorm(0.4), stats.lognorm(0.4, scale=0.5)
MODELS = {
    "gaussian": ({"noise_sd": NOISE}, lambda f, rng: rng.normal(f, NOISE.rvs(random_state=rng))),
    "bernoulli": ({}, lambda f, rng: rng.binomial(1, special.expit(f))),
    "probit": ({}, lambda f, rng: rng.binomial(1, special.ndtr(f))),
    "binomial": ({"trials": 6}, lambda f, rng: rng.binomial(6, special.expit(f))),
    "poisson": ({"exposure": 2}, lambda f, rng: rng.poisson(2 * np.exp(f))),
    NegativeBinomial(0.5): ({}, lambda f, rng: rng.negative_binomial(4, 4 / (4 + np.exp(f)))),
}


@pytest.mark.parametrize("likelihood", MODELS, ids=str)
def test_ranks_of_the_truth_are_uniform(likelihood):
    (options, observe), rng = MODELS[likelihood], np.random.default_rng(0)
    graph, prior = gf.graphs.grid(5, 6), Matern(2, 2, AMPLITUDE)
    root = np.linalg.cholesky(textbook.matern(graph, 2, 2))
    ranks, errors = [], []
    while len(ranks) < RUNS:
        amplitude = AMPLITUDE.rvs(random_state=rng)
        f = amplitude * root @ rng.standard_normal(30)
        y = pd.Series(observe(f[:24], rng))
        if y.nunique() == 1:  # a choice by the data alone leaves the ranks uniform
            continue
        found = gf.fit(graph, y, likelihood=likelihood, prior=prior, intercept=False, **options)
        draws, amplitudes = found.sample(100), found.hyperparameter_draws["amplitude"]
        ranks.append([*np.mean(draws < f, axis=0)[[8, 29]], np.mean(amplitudes < amplitude)])
        errors.append((found.mean - f) / found.sd)
    assert min(stats.kstest(column, "uniform").pvalue for column in np.array(ranks).T) > 0.002
    assert np.std(errors) == pytest.approx(1, abs=0.08)
