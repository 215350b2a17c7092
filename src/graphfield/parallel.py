"""Run independent jobs in this process, on the local cores, or on a Dask cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from numbers import Integral
from typing import Any, TypeVar

from graphfield.errors import InputError, require
from graphfield.linalg.threads import serial_blas

Job = TypeVar("Job")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10


def run(
    function: Callable[[Job], Result], jobs: Iterable[Job], n_jobs: int | None = None
) -> list[Result]:
    """Return ``[function(job) for job in jobs]``.

    An active ``dask.distributed`` client takes the jobs. Without one they run here if `n_jobs` is
    None or 1, and otherwise in that many joblib processes; -1 means one per core.

    Every job gets one BLAS thread, because the rounding of a threaded BLAS depends on the number
    of threads. The results are then the same to the last bit whichever way they are computed.

    >>> run(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    return list(stream(function, jobs, n_jobs))


def stream(
    function: Callable[[Job], Result], jobs: Iterable[Job], n_jobs: int | None = None
) -> Iterator[Result]:
    """Yield the results of `run` in order, each as soon as it is there."""
    check_jobs(n_jobs)
    # Bound arguments are opaque to Dask, which would read tuples and strings as tasks and keys.
    tasks = [partial(function, job) for job in jobs]
    if (client := _active_client()) is not None:
        futures = client.map(_execute, tasks, pure=False)
        while futures:  # A result that is let go is not computed again when its worker is lost.
            yield futures.pop(0).result()
    elif n_jobs is None or n_jobs == 1:
        yield from map(_execute, tasks)
    else:
        joblib = require("joblib", "parallel")
        pool = joblib.Parallel(n_jobs, return_as="generator")
        yield from pool(joblib.delayed(_execute)(task) for task in tasks)


def check_jobs(n_jobs: Any) -> None:
    """Refuse a number of processes that means nothing."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(
            f"n_jobs must be None, a whole number of at least 1, or -1 for every core, "
            f"not {n_jobs!r}."
        )


def remote_workers(n_jobs: int | None) -> int:
    """How many jobs `run` would have under way in other processes: 0 if it runs them here."""
    check_jobs(n_jobs)
    if (client := _active_client()) is not None:
        return max(int(sum(client.nthreads().values())), 1)
    if n_jobs is None or n_jobs == 1:
        return 0
    return int(require("joblib", "parallel").effective_n_jobs(n_jobs))


def local_cores() -> int:
    """How many cores `run` can use: one, where joblib is not installed."""
    return int(require("joblib", "parallel").cpu_count()) if find_spec("joblib") else 1


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Send the jobs of this block to the Dask scheduler at an address."""
    distributed = require("distributed", "parallel")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Check that it runs, and give its "
            "address as tcp://HOST:PORT."
        ) from error
    with client:
        yield


def _active_client() -> Any:
    """Return the current Dask client, or None. There is none unless `distributed` is imported."""
    distributed = sys.modules.get("distributed")
    if distributed is None:
        return None
    try:
        distributed.get_worker()
    except ValueError:
        try:
            return distributed.Client.current()
        except ValueError:
            return None
    return None  # A task that waited for tasks of its own could hold the last free thread.


def _execute(task: Callable[[], Result]) -> Result:
    with serial_blas():
        return task()
