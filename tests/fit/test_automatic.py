"""The default fit: its invariances, its calibration, and the paths that large graphs take."""

import numpy as np
import pandas as pd
import pytest
import textbook
from numpy.testing import assert_allclose

import graphfield as gf
from graphfield.priors import Matern


def wave(n, share=0.5, seed=0):
    (graph, points), rng = textbook.delaunay(n, seed), np.random.default_rng(seed + 1)
    f = np.sin(6 * points[:, 0]) * np.cos(4 * points[:, 1])
    return graph, f, np.where(rng.random(n) < share, rng.normal(f, 0.3), np.nan)


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize("n", [80, 700])
def test_units_origin_and_order_change_nothing(n):
    graph, _, y = wave(n, 0.3)
    plain, order = gf.fit(graph, y), np.random.default_rng(0).permutation(n)
    moved = gf.fit(1e6 * graph.adjacency[order][:, order], 1e-9 * y[order] + 1e-5)
    assert_allclose((1e9 * (moved.mean - 1e-5) - plain.mean[order]) / plain.sd[order], 0, atol=0.01)
    assert_allclose(1e9 * moved.sd, plain.sd[order], rtol=0.01)
    assert moved.log_bayes_factor == pytest.approx(plain.log_bayes_factor, abs=0.05)


@pytest.mark.parametrize("repeats", [1, 2])
def test_tables_agree_with_the_search(repeats):
    graph, f, _ = wave(100)
    rng, nodes = np.random.default_rng(5), np.repeat(np.arange(60), repeats)
    x = rng.standard_normal(100)
    y = pd.Series(rng.normal(f + x, 0.3, (2, 100))[np.arange(len(nodes)) % repeats, nodes], nodes)
    quick, slow = (
        gf.fit(graph, y, covariates=x, inference=way) for way in ("auto", "hierarchical")
    )
    assert_allclose((quick.mean - slow.mean) / slow.sd, 0, atol=0.1)
    assert_allclose(quick.sd, slow.sd, rtol=0.06)
    assert quick.log_evidence == pytest.approx(slow.log_evidence, abs=0.2)
    assert quick.log_bayes_factor == pytest.approx(slow.log_bayes_factor, abs=0.2)
    for name in "amplitude", "noise_sd":
        gap = quick.hyperparameters.loc[name] - slow.hyperparameters.loc[name]
        assert abs(gap["mean"]) < 0.25 * slow.hyperparameters.loc[name, "sd"]
    draws = quick.sample(4000)
    assert_allclose(draws.std(axis=0), quick.sd, rtol=0.1)


@pytest.mark.parametrize("n", [300, 1500])
def test_pure_noise_stays_near_the_mean(n):
    y = np.random.default_rng(n).normal(10, 2, n)
    found = gf.fit(textbook.delaunay(n)[0], y)
    assert rms(found.mean - y.mean()) < 0.2 * 2
    assert found.log_bayes_factor < 1
    assert "does not help" in str(found.summary())


def test_ten_observations_are_enough_for_honest_intervals():
    graph, rng = textbook.archipelago(), np.random.default_rng(0)
    small = graph.topology.sizes[graph.topology.components] < 10
    covered = []
    for seed in range(24):
        k = textbook.matern(graph, [1, 2, 4][seed % 3], rng.uniform(1, 5))
        f = rng.multivariate_normal(np.zeros(len(k)), k)
        nodes = rng.choice(len(k), 10, replace=False)
        frame = gf.fit(graph, pd.Series(rng.normal(f[nodes], 0.3), nodes)).to_frame()
        covered.append((frame["lower"] < f) & (f < frame["upper"]))
    assert np.mean(covered) > 0.89
    assert np.mean(np.array(covered)[:, small]) > 0.89


def test_a_smooth_field_on_a_large_mesh():
    graph, f, y = wave(25_000)
    found = gf.fit(graph, y)
    assert found.engine == "sparse"
    assert rms(found.mean - f) < 0.038
    assert np.mean(np.abs(found.mean - f) < 1.96 * found.sd) > 0.92
    assert found.hyperparameters.loc["noise_sd", "mean"] == pytest.approx(0.3, rel=0.03)


def test_a_rough_field_on_a_large_mesh():
    graph, _, y = wave(25_000)
    truth = Matern(1, 10, 1)
    f = gf.fit(graph, None, prior=truth).sample(1)[0]
    y = np.where(np.isnan(y), np.nan, np.random.default_rng(7).normal(f, 0.3))
    oracle = gf.fit(graph, y, prior=truth, noise_sd=0.3)
    assert rms(gf.fit(graph, y).mean - f) < 1.03 * rms(oracle.mean - f)


def test_the_same_seed_gives_the_same_result():
    graph, _, y = wave(2500)
    options = {"prior": Matern(1.5, 4, 1), "noise_sd": 0.3, "engine": "krylov"}
    first, second = (gf.fit(graph, y, seed=3, **options).to_frame() for _ in range(2))
    pd.testing.assert_frame_equal(first, second, check_exact=True)
