import numpy as np
import pytest
from numpy.testing import assert_allclose

import graphfield as gf

RING, PRIOR = gf.graphs.ring(200), gf.priors.Matern(2, 5, 1)


@pytest.fixture(scope="module")
def y():
    """A draw from the prior, with noise of sd 0.5."""
    covariance = PRIOR.covariance(RING) + 0.25 * np.eye(200)
    return np.linalg.cholesky(covariance) @ np.random.default_rng(0).normal(size=200)


@pytest.fixture(scope="module")
def posterior(y):
    return gf.fit(RING, y, prior=PRIOR, noise_sd=0.5)


def test_calibration_tells_an_honest_fit_from_an_overconfident_one(posterior, y):
    claimed, found = gf.plots.plot_calibration(posterior).lines[0].get_data()
    assert_allclose(found, claimed, atol=0.1)
    too_sure = gf.fit(RING, y, prior=PRIOR, noise_sd=0.05)
    assert gf.plots.plot_calibration(too_sure).lines[0].get_ydata()[80] < 0.5


def test_calibration_of_labels_averages_to_the_accuracy(y):
    posterior = gf.fit(RING, y > 0, prior=PRIOR)
    rows, found = posterior.loo(), gf.plots.plot_calibration(posterior).lines[0].get_ydata()
    assert found.mean() == pytest.approx((rows["label"] == (y > 0)).mean())
    with pytest.raises(gf.InputError, match="plot_calibration"):
        gf.plots.plot_held_out(posterior)


def test_held_out_points_are_the_leave_one_out_predictions(posterior, y):
    points = gf.plots.plot_held_out(posterior).collections[0].get_offsets()
    assert_allclose(points, np.column_stack([posterior.loo()["mean"], y]))


def test_learning_curve_is_the_root_of_the_forecast(posterior):
    extra, error = gf.plots.plot_learning_curve(posterior).lines[0].get_data()
    assert (extra[0], extra[-1]) == (0, 600)
    assert_allclose(error**2, posterior.forecast(extra))


def test_only_inferred_hyperparameters_are_drawn(posterior, y):
    inferred = gf.fit(RING, y, prior=gf.priors.Matern(2, 5), inference="hierarchical")
    axes = {ax.get_xlabel(): ax for ax in gf.plots.plot_hyperparameters(inferred).axes}
    assert set(axes) == {"amplitude", "noise_sd"}
    low, high = axes["noise_sd"].get_xlim()
    assert 0.2 < low < 0.5 < high < 0.8
    with pytest.raises(gf.InputError, match="fixed"):
        gf.plots.plot_hyperparameters(posterior)
