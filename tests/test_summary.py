"""The summary's statements, against figures worked out from the data."""

import numpy as np
import pandas as pd
import pytest
import textbook
from scipy import stats

import graphfield as gf
from graphfield.priors import BYM2, Matern

GRAPH, POINTS = textbook.delaunay(80)
FIELD, FIXED = 2 * np.sin(4 * POINTS[:, 0]), Matern(2, 3, 1)
NOISE = np.random.default_rng(0).standard_normal(80)


def said(*arguments, **options):
    return " ".join(gf.fit(*arguments, **options).summary().split())


def test_islands_and_components_without_data():
    graph = gf.Graph(pd.DataFrame({"source": [*"abd"], "target": [*"bce"]}), nodes=[*"abcdef"])
    text = said(graph, {"a": 1.5, "c": 2.5}, prior=FIXED, noise_sd=1)
    assert "6 nodes and 3 edges, in 3 components, of which the largest has 3; 1 island" in text
    assert "No observation lies in 2 components, with the nodes 'd', 'e', 'f'" in text
    assert "these figures say little" in text


def test_the_error_is_that_of_refitting_without_each_observation():
    y, k = FIELD + 0.3 * NOISE, textbook.matern(GRAPH, 2, 3)
    others = [np.delete(np.arange(80), at) for at in range(80)]
    left_out = [textbook.posterior(k, rest, y[rest], 0.3)[0][at] for at, rest in enumerate(others)]
    text = said(GRAPH, y, prior=FIXED, noise_sd=0.3, intercept=False)
    assert f"off by {np.std(y - left_out, mean=0):.4g} (RMSE), against {y.std():.4g}" in text
    assert "Yes: neighbours are clearly alike" in text
    assert "too narrow" not in text


def test_noise_is_no_pattern_and_overconfidence_is_named():
    text = said(GRAPH, NOISE, prior=Matern(2, 30, 1), noise_sd=0.2)
    assert "No: the graph does not help" in text
    assert "the intervals are too narrow" in text


def test_every_prior_is_stated():
    y, prior = FIELD + NOISE, Matern(lengthscale=3, amplitude=stats.gamma(2))
    text = said(GRAPH, y, covariates=POINTS[:, 1:], prior=prior, noise_sd=stats.expon(scale=4))
    assert "gamma(2)" in text
    assert "expon(scale=4)" in text
    assert f"Priors: normal with sd {100 * y.std():.4g}, about" in text
    assert "lengthscale 3 fixed" in text
    assert "as weighed above" in text


@pytest.mark.parametrize(
    ("options", "reading", "meaning"),
    [
        ({"exposure": 0.5}, "240 in all, on a total exposure of 40", "rate per unit of exposure"),
        ({"trials": 6}, "240 in all, out of 480 trials", "probability of a success"),
    ],
)
def test_counts(options, reading, meaning):
    text = said(GRAPH, np.tile([0, 6], 40), prior=BYM2(1, 0.5), **options)
    assert f"from 0 to 6: {reading}" in text
    assert meaning in text


@pytest.mark.parametrize(
    ("labels", "counts"), [("aaab", "2 classes (a: 60, b: 20)"), ("aabc", "(a: 40, b: 20, c: 20)")]
)
def test_classes(labels, counts):
    text = said(GRAPH, [*labels] * 20, prior=FIXED)
    assert counts in text
    assert f"against {labels.count('a') / 4:.1%} for always naming the commonest class" in text


def test_a_large_origin_hides_no_digits():
    text = said(gf.graphs.path(3), 1e6 + np.array([0.1, 0.5, 1.4]), prior=FIXED, noise_sd=0.1)
    assert "from 1,000,000.1 to 1,000,001.4" in text


def test_a_code_for_a_missing_value_is_named_first():
    y = np.where(np.arange(80) == 7, -999, FIELD + 0.3 * NOISE)
    assert said(GRAPH, y).startswith("Warning Most of the error comes from 1 observation")
    assert "at node 7" in said(GRAPH, y)


def test_a_mean_rate_above_its_interval_is_explained():
    counts = np.tile([0, 0, 200, np.nan, 0, 150], 10)
    assert "mean lies above its interval" in said(gf.graphs.path(60), counts, likelihood="poisson")
