"""Compile a function with Numba."""

from collections.abc import Callable
from typing import Any

import numba


def jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and cache on disk where a folder is writable."""
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)  # type: ignore[call-overload,no-any-return]
    except RuntimeError:  # Numba's way to say that it has nowhere to cache
        return numba.njit(**options)(function)  # type: ignore[call-overload,no-any-return]
