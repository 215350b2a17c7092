import os
import subprocess
import sys

import pytest
from pandas.testing import assert_frame_equal

import graphfield as gf
from graphfield.parallel import run
from graphfield.priors import RandomWalk
from graphfield.theory import Ensemble, learning_curve


def curves(n_jobs=None):
    prior = RandomWalk(2, 4, 1)
    return [
        learning_curve(
            Ensemble.regular(3), prior, 0.3, [1, 3], size=300, replicates=4, n_jobs=n_jobs
        ),
        learning_curve(gf.graphs.ring(30), prior, 0.1, [0.3, 3], rtol=0.05, n_jobs=n_jobs),
        learning_curve(Ensemble.regular(3), prior, 0.3, 1, "cavity", replicates=5, n_jobs=n_jobs),
    ]


def assert_identical(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        assert_frame_equal(ours, theirs, check_exact=True)


@pytest.fixture(scope="module")
def serial():
    return curves()


def test_serial_jobs_run_here_and_import_no_scheduler():
    script = (
        "import os, sys; from graphfield.parallel import run;"
        "assert run(lambda _: os.getpid(), [0], 1) == [os.getpid()];"
        "assert not {'distributed', 'joblib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("n_jobs", [0, 1.5, "all"])
def test_a_meaningless_number_of_jobs_is_refused(n_jobs):
    with pytest.raises(gf.InputError, match="at least 1"):
        run(abs, [1], n_jobs)


def test_joblib_gives_the_serial_result(serial):
    pytest.importorskip("joblib")
    assert os.getpid() not in run(lambda _: os.getpid(), range(4), n_jobs=2)
    assert_identical(curves(n_jobs=2), serial)


def test_a_dask_cluster_gives_the_serial_result(serial):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client:
        workers = set(client.run(os.getpid).values())
        assert set(run(lambda _: os.getpid(), range(4))) <= workers
        assert run(len, [(abs, -1), "abc", []]) == [2, 3, 0]
        assert run(len, []) == []
        assert run(lambda n: run(abs, [-n]), range(4)) == [[0], [1], [2], [3]]
        with pytest.raises(gf.InputError, match="degree"):
            run(Ensemble.regular, [1])
        assert_identical(curves(), serial)
    assert run(lambda _: os.getpid(), [0]) == [os.getpid()]
