"""Run independent jobs in this process, on the local cores, or on a Dask cluster."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

from graphfield.errors import InputError, require
from graphfield.linalg.threads import serial_blas

Job = TypeVar("Job")
Result = TypeVar("Result")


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
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(
            f"n_jobs must be None, a whole number of at least 1, or -1 for every core, "
            f"not {n_jobs!r}."
        )
    # Bound arguments are opaque to Dask, which would read tuples and strings as tasks and keys.
    tasks = [partial(function, job) for job in jobs]
    if (client := _active_client()) is not None:
        return list(client.gather(client.map(_execute, tasks, pure=False)))
    if n_jobs is None or n_jobs == 1:
        return [_execute(task) for task in tasks]
    joblib = require("joblib", "parallel")
    return list(joblib.Parallel(n_jobs)(joblib.delayed(_execute)(task) for task in tasks))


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
