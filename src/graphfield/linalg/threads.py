"""Share work between cores.

Compiled kernels release the GIL and run on one pool of threads. BLAS is held to one thread
meanwhile: NumPy and SciPy each bring their own, and the two would spin against each other.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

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
    return ThreadPoolExecutor(thread_count(), initializer=lambda: setattr(_local, "pooled", True))


def spread(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Map a function over items, on all cores unless this is already one of the pool's threads."""
    items = list(items)
    if len(items) < 2 or thread_count() == 1 or hasattr(_local, "pooled"):
        return [function(item) for item in items]
    return list(_pool(os.getpid()).map(function, items))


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
def threaded_blas() -> Iterator[None]:
    """Give BLAS all cores for one large dense operation, unless the pool is using them."""
    if hasattr(_local, "pooled"):
        yield
    else:
        with _blas().limit(limits=thread_count()):
            yield
