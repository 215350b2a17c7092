"""Names for the array types used throughout."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""Floating-point values."""

Indices: TypeAlias = NDArray[Any]
"""Integer positions."""

Sparse: TypeAlias = Any
"""A ``scipy.sparse.csr_array``."""
