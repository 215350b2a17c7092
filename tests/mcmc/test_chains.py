"""Diagnostics, export, and what is said when sampling cannot be done or trusted."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import graphfield as gf
from graphfield.inference.mcmc import sampler
from graphfield.inference.mcmc.diagnostics import diagnose
from graphfield.priors import Matern

pytestmark = pytest.mark.filterwarnings(r"ignore:\s*ArviZ is undergoing:FutureWarning")

GRAPH = gf.Graph(gf.graphs.ring(6).adjacency, nodes=[*"fedcba"])
DATA = {
    "y": pd.Series([0.3, 0.9, 1.4, -0.2, -0.8, 0.1, 0.5], [*"aabcdde"]),
    "covariates": pd.DataFrame({"age": [1.0, 3, 5, 2, 0, 2, 4]}, [*"aabcdde"]),
    "prior": Matern(2, 3, 1),
}


@pytest.fixture(scope="module")
def sampled():
    return gf.fit(GRAPH, **DATA, noise_sd=0.4, inference="mcmc")


def test_the_effective_size_of_an_autoregression():
    draws = lfilter(
        [1], [1, -0.8], np.random.default_rng(0).standard_normal((4, 20_000, 1)), axis=1
    )
    assert diagnose(draws)[0] == pytest.approx([1, 80_000 * 0.2 / 1.8], rel=0.1)


def test_r_hat_sees_chains_of_another_place_or_spread():
    arviz = pytest.importorskip("arviz")
    draws = np.random.default_rng(0).standard_normal((4, 500, 2))
    draws[0] = draws[0] * [1, 3] + [1, 0]
    assert_allclose(diagnose(draws)[:, 0], [arviz.rhat(draws[..., at]) for at in (0, 1)])


def test_arviz_finds_the_same_draws_and_diagnostics(sampled):
    arviz, exported = pytest.importorskip("arviz"), sampled.to_arviz()
    assert list(exported.posterior["node"]) == [*"fedcba"]
    table = arviz.summary(exported, round_to="none").loc[sampled.diagnostics.index]
    assert_allclose(table["mean"], [*sampled.coefficients["mean"], *sampled.mean])
    ours = sampled.diagnostics.drop("intercept")  # which is judged at the average age
    assert_allclose(table["r_hat"][1:], ours["r_hat"], atol=1e-4)
    assert_allclose(table["ess_bulk"][1:], ours["ess"], rtol=0.1)


def test_members_agree_with_the_closed_form(sampled):
    exact, old = gf.fit(GRAPH, **DATA, noise_sd=0.4), pd.DataFrame({"age": [9.0, 1.0]})
    assert_allclose(sampled.to_frame(), exact.to_frame(), atol=0.08)
    assert_allclose(sampled.predict([*"fa"], old), exact.predict([*"fa"], old), atol=0.15)
    assert_allclose(sampled.coefficients, exact.coefficients, atol=0.1)
    assert_allclose(sampled.loo(), exact.loo())
    assert_allclose(sampled.forecast([0, 9]), exact.forecast([0, 9]), rtol=0.07)
    assert list(sampled.suggest(1)) == ["f"]
    assert sampled.log_bayes_factor == pytest.approx(exact.log_bayes_factor)
    assert sampled.sample(4001).shape == (4001, 6)
    assert "The chains have converged" in sampled.summary()


def test_short_chains_are_reported_and_follow_their_seed(monkeypatch):
    monkeypatch.setattr(sampler, "DRAWS", 8)
    monkeypatch.setattr(sampler, "_WINDOW", 5)
    with pytest.warns(UserWarning, match="not converged"):
        fits = [gf.fit(GRAPH, **DATA, inference="mcmc", seed=seed) for seed in (0, 0, 1)]
    assert fits[0].summary().startswith("Warning\n  MCMC has not converged")
    assert_array_equal(fits[0].mean, fits[1].mean)
    assert (fits[0].mean != fits[2].mean).all()


def test_a_large_graph_is_refused():
    with pytest.raises(gf.InputError, match="up to 5,000 nodes, and this has 200,000"):
        gf.fit(gf.graphs.path(200_000), {0: 0.1, 5: 0.7}, inference="mcmc")


def test_hours_of_work_are_refused(monkeypatch):
    monkeypatch.setattr(sampler, "_seconds", lambda target, problem: 4.5)
    with pytest.raises(gf.InputError, match="about 120 minutes"):
        gf.fit(GRAPH, **DATA, inference="mcmc")


def test_many_classes_are_refused():
    with pytest.raises(gf.InputError, match="3 classes"):
        gf.fit(GRAPH, [*"xxyyzz"], inference="mcmc")


def test_other_fits_have_no_chains():
    with pytest.raises(gf.InputError, match="inference='mcmc'"):
        gf.fit(GRAPH, **DATA, noise_sd=0.4).to_arviz()
