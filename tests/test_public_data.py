"""The default fit on real data, against published figures and the best simple model."""

import pandas as pd
import pytest

from benchmarks import accuracy

pytestmark = pytest.mark.usefixtures("shared")


def test_road_speeds_are_level_with_the_likeliest_matern():
    scores = accuracy.measurements(accuracy.splits_of("pems", "speed", 250, 10))
    assert scores["RMSE"] < 1.01 * 12.46
    assert scores["log loss"] < 1.01 * 3.953
    assert 0.90 < scores["coverage"] < 0.98


@pytest.mark.parametrize(
    ("column", "covariates", "least"),
    [
        ("election", False, 0.57),
        ("education", False, 0.37),
        ("income", True, 0.77),
        ("unemployment", True, 0.80),
    ],
)
def test_counties(column, covariates, least):
    scores = accuracy.counties(column, covariates)
    assert scores["R²"] > least
    assert 0.92 < scores["coverage"] < 0.98


def test_small_maps_are_no_worse_than_the_likeliest_matern():
    splits = list(accuracy.small_maps())
    ours, theirs = (accuracy.measurements(splits, **how) for how in ({}, accuracy.LIKELIEST_MATERN))
    assert ours["RMSE"] <= theirs["RMSE"]
    assert ours["log loss"] <= theirs["log loss"]


def test_citations_beat_label_spreading():
    scores = accuracy.labels(accuracy.splits_of("cora", "label", 140, 2))
    assert scores["accuracy"] > scores["spreading's accuracy"]
    assert scores["log loss"] < scores["spreading's log loss"]
    assert scores["calibration error"] < 0.06


def test_yeast_beats_the_neighbours_vote():
    assert accuracy.yeast_error() < 0.26


@pytest.mark.parametrize(
    ("fit", "published"),
    [
        (accuracy.scotland, {"aff": (0.365, 0.134), "amplitude": (0.514, 0.089)}),
        (
            accuracy.new_york,
            {"intercept": (-6.61, 0.023), "amplitude": (1.18, 0.034), "mixing": (0.54, 0.04)},
        ),
    ],
    ids=["Scotland", "New York"],
)
def test_bym2_matches_the_stan_case_study(fit, published):
    posterior = fit()[0]
    found = pd.concat([posterior.coefficients, posterior.hyperparameters])
    for name, (mean, sd) in published.items():
        assert found.loc[name, "mean"] == pytest.approx(mean, abs=0.7 * sd)
        assert found.loc[name, "sd"] == pytest.approx(sd, rel=0.25)
