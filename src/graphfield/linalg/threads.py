"""Share work between cores.

Compiled kernels release the GIL and run on one pool of threads. BLAS is held to one thread
meanwhile: NumPy and SciPy each bring their own, and the two would spin against each other.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

WORTH_SHARING = 5e7
"""Below this many operations, waking a second thread does not pay."""

_WORTH_THREADS = 1e11

_local = threading.local()


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def thread_count() -> int:
    """As many threads as BLAS was given, so that ``OMP_NUM_THREADS`` and joblib are obeyed."""
    return min((int(lib["num_threads"]) for lib in _blas().info()), default=os.cpu_count() or 1)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """The pool of this process: threads do not survive a fork."""
    return ThreadPoolExecutor(thread_count() - 1)


def spread(function: Callable[[T], R], items: Iterable[T], work: float = math.inf) -> list[R]:
    """Map a function over items, on all cores unless this call is itself part of such a map.

    `work` is about the operations in all, where they may be too few to share.
    The caller takes items too, so it never waits for a thread that a busy machine has not woken.
    """
    pending = deque(enumerate(items))
    count = min(len(pending), thread_count())
    if count < 2 or work < WORTH_SHARING or hasattr(_local, "pooled"):
        return [function(item) for _, item in pending]
    results: dict[int, R] = {}

    def serve() -> None:
        _local.pooled = True
        try:
            while (task := _next(pending)) is not None:
                results[task[0]] = function(task[1])
        finally:
            pending.clear()  # after an error or an interrupt, the others stop too
            del _local.pooled

    helpers = [_pool(os.getpid()).submit(serve) for _ in range(count - 1)]
    try:
        serve()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[index] for index in range(len(results))]


def _next(pending: deque[T]) -> T | None:
    try:
        return pending.popleft()
    except IndexError:
        return None


def slices(n: int, grain: int) -> list[slice]:
    """Cut range(n) into a slice per thread, each of at least `grain` items."""
    count = max(1, min(thread_count(), n // grain))
    return [slice(n * i // count, n * (i + 1) // count) for i in range(count)]


class _SerialBlas:
    """Holds BLAS to one thread while any caller, from any thread, is inside."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._inside == 0:
                thread_count()  # read the user's setting before changing it
                self._limit = _blas().limit(limits=1)
            self._inside += 1
        try:
            yield
        finally:
            with self._lock:
                self._inside -= 1
                if self._inside == 0:
                    self._limit.restore_original_limits()


serial_blas = _SerialBlas()


@contextmanager
def threaded_blas(operations: float = math.inf) -> Iterator[None]:
    """Give BLAS all cores for a large dense job, unless the pool is using them.

    Its threads wait by spinning, so on a busy machine they make a short job many times longer.
    """
    if hasattr(_local, "pooled") or operations < _WORTH_THREADS:
        yield
    else:
        with _blas().limit(limits=thread_count()):
            yield
