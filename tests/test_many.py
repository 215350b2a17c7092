import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import graphfield as gf
from graphfield import many
from graphfield.cli import main

N = 20
RING = gf.graphs.ring(N)
FIXED = {"prior": gf.priors.Matern(2, 6, 1), "noise_sd": 0.3}


@pytest.fixture(scope="module")
def table():
    """Waves from rough to smooth, with gaps that differ between the columns."""
    rng, angle = np.random.default_rng(0), 2 * np.pi * np.arange(N) / N
    waves = pd.DataFrame({f"wave{k}": np.sin(k * angle) for k in (7, 4, 2, 1)})
    return (waves + rng.normal(0, 0.1, waves.shape)).mask(rng.random(waves.shape) < 0.2)


@pytest.fixture(scope="module")
def cluster():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **loopback
    ) as local:
        yield local


def assert_like_single_fits(fits, table, **same):
    assert list(fits) == list(table)
    for name, posterior in fits.items():
        single = gf.fit(gf.graphs.ring(N), table[name], **same)
        assert_frame_equal(posterior.to_frame(), single.to_frame(), rtol=1e-9)
        assert_frame_equal(posterior.loo(), single.loo(), rtol=1e-9)
        assert_allclose(posterior.sample(3), single.sample(3))
        assert posterior.log_bayes_factor == pytest.approx(single.log_bayes_factor)
        assert posterior.graph is RING


def test_default_fits_are_single_fits(table):
    assert_like_single_fits(gf.fit_many(RING, table.iloc[:, 2:]), table.iloc[:, 2:])


def test_an_array_has_a_row_for_each_node(table):
    fits = gf.fit_many(RING, table.to_numpy(), **FIXED)
    assert_like_single_fits(fits, table.set_axis(range(4), axis=1), **FIXED)


def test_ranking_puts_the_smoothest_first(table):
    fits = gf.fit_many(RING, table, **FIXED)
    ranking = fits.ranking()["log_bayes_factor"]
    assert ranking.index.tolist() == ["wave1", "wave2", "wave4", "wave7"]
    assert ranking["wave1"] == fits["wave1"].log_bayes_factor > 0 > ranking["wave7"]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_bad_column_is_reported_and_the_others_kept(table, n_jobs):
    with pytest.warns(UserWarning, match="Left out 1 column.*'empty'"):
        fits = gf.fit_many(RING, table.assign(empty=np.nan), n_jobs, **FIXED)
    assert_like_single_fits(fits, table, **FIXED)
    assert "no observation" in fits.errors["empty"]
    assert "empty" not in fits
    with pytest.raises(KeyError, match="could not be fitted"):
        fits["empty"]


def test_processes_take_over_once_the_work_repays_them(table, monkeypatch):
    monkeypatch.setattr(many, "_WORTH_A_PROCESS", 1e-9)
    monkeypatch.setattr(many, "local_cores", lambda: 2)
    assert_like_single_fits(gf.fit_many(RING, table, **FIXED), table, **FIXED)


def test_a_prior_with_a_lambda_crosses_processes(table):
    same = {"prior": gf.priors.Spectral(lambda x: 1 / (0.1 + x), 1), "noise_sd": 0.3}
    assert_like_single_fits(gf.fit_many(RING, table, 2, **same), table, **same)


@pytest.mark.parametrize(
    ("columns", "n_jobs", "cause"),
    [
        (np.zeros((N + 1, 2)), None, "each of the 20 nodes"),
        (pd.DataFrame(np.eye(N, 2), columns=["a", "a"]), None, "repeats the column names 'a'"),
        (pd.DataFrame({"a": [np.nan] * N}), None, "No column could be fitted"),
        (np.zeros((N, 2)), 0, "n_jobs"),
    ],
)
def test_bad_input(columns, n_jobs, cause):
    with pytest.raises(gf.InputError, match=cause):
        gf.fit_many(RING, columns, n_jobs)


def test_the_command_line_uses_a_scheduler(cluster, table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("ring.npy", RING.adjacency.toarray())
    table.to_csv("nodes.csv", index_label="node")
    fit = "fit ring.npy nodes.csv --all-targets --prior besag --inference empirical"
    before = cluster.scheduler.n_tasks
    for options in "--out here.csv", f"--out there.csv --scheduler {cluster.scheduler_address}":
        with pytest.raises(SystemExit, match=r"^0$"):
            main(f"{fit} {options}".split())
    assert cluster.scheduler.n_tasks > before
    assert Path("there.csv").read_text() == Path("here.csv").read_text()


def test_a_worker_lost_midway_loses_nothing(cluster, table, tmp_path):
    marker, home = tmp_path / "lost", os.getpid()

    def spectrum(eigenvalues):
        """The first worker to get here dies, in the middle of its fit."""
        if os.getpid() != home and not marker.exists():
            marker.touch()
            os._exit(1)
        return 1 / (0.1 + eigenvalues)

    same = {"prior": gf.priors.Spectral(spectrum, 1), "noise_sd": 0.3}
    with Client(cluster):
        fits = gf.fit_many(RING, table, **same)
    assert marker.exists()
    assert_like_single_fits(fits, table, **same)
