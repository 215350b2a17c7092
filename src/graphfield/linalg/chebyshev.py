"""Functions of a symmetric matrix as Chebyshev series, applied to blocks of vectors."""

from collections.abc import Callable, Hashable, Iterator
from itertools import count, pairwise
from typing import Any, Protocol, TypeAlias

import numpy as np
from scipy.fft import dct

from graphfield.arrays import Array, Indices, Sparse
from graphfield.linalg.blocks import empty_block, zero_block
from graphfield.linalg.jit import jit
from graphfield.linalg.lanes import axpy, load, prefetch, store, times
from graphfield.linalg.threads import slices, spread

MAX_DEGREE = 2**15

_LONG = 256

_AHEAD = 32
"""Rows are fetched this many entries early: short loops leave the processor no time to."""

Tidy: TypeAlias = Callable[[Array], object]
"""Removes from a block what rounding has put along eigenvectors outside [−1, 1], where T_j grows
exponentially. A recurrence calls it every few steps."""

_TIDY = 10


class Basis(Hashable, Protocol):
    """A matrix X with its spectrum in [−1, 1], which is a function of the matrix of interest."""

    def eigenvalue(self, x: Array) -> Array:
        """The eigenvalue of the matrix of interest where X has the eigenvalue x."""

    def step(
        self, factor: float, current: Array, older: Array, weight: float, source: Array
    ) -> None:
        """Overwrite `older` with factor · X current − older + weight · source."""


class Shifted:
    """A sparse matrix with its spectrum in [low, high], moved onto [−1, 1]."""

    def __init__(self, matrix: Sparse, low: float, high: float) -> None:
        self._pattern = matrix.indptr, np.pad(matrix.indices, (0, _AHEAD))
        self._data = {8: matrix.data, 4: matrix.data.astype(np.float32)}
        self._centre, self._radius = (high + low) / 2, (high - low) / 2
        self._rows = slices(matrix.shape[0], grain=16_000)

    def eigenvalue(self, x: Array) -> Array:
        return self._centre + self._radius * x

    def step(
        self, factor: float, current: Array, older: Array, weight: float, source: Array
    ) -> None:
        scale = factor / self._radius
        terms = scale, -scale * self._centre, current, older, float(weight), source
        csr = *self._pattern, self._data[current.itemsize]
        spread(lambda rows: _step(*csr, *terms, rows.start, rows.stop), self._rows)


def series(
    function: Callable[[Array], Array],
    basis: Basis,
    absolute: float,
    relative: float,
    longest: int = MAX_DEGREE,
) -> Array | None:
    """The coefficients of the shortest series within both tolerances, or None if it is too long.

    >>> from scipy.sparse import eye_array
    >>> series(np.square, Shifted(eye_array(1).tocsr(), -1, 1), 1e-9, 1e-9).round(9) + 0
    array([0.5, 0. , 0.5])
    """
    size = 64
    while True:
        coefficients, largest = _interpolant(function, basis, size)
        tolerance = max(min(absolute, relative * largest), 1e-13 * largest)
        magnitudes = np.abs(coefficients) * (np.abs(coefficients) > 1e-15 * largest)
        length = int(np.sum(np.cumsum(magnitudes[::-1]) > tolerance))
        if length > _LONG:
            # Beside a kink the error fades slowly, but on so short a stretch that it hardly counts.
            squares = np.cumsum(magnitudes[::-1] ** 2)
            enough = int(np.sum(squares > min(tolerance, 1e-3 * largest) ** 2))
            length = min(length, max(2 * enough, _LONG))
        if length > longest:
            return None
        if length <= size // 2:
            return np.asarray(coefficients[: max(length, 2)])
        size *= 4


def leading(function: Callable[[Array], Array], basis: Basis, length: int) -> Array:
    """The first coefficients."""
    return _interpolant(function, basis, 2 << length.bit_length())[0][:length]


def _interpolant(
    function: Callable[[Array], Array], basis: Basis, degree: int
) -> tuple[Array, float]:
    """The coefficients, and the function's largest magnitude."""
    # These points include both ends, where a spectrum can have a narrow peak.
    values = function(basis.eigenvalue(np.cos(np.linspace(0, np.pi, degree + 1))))
    coefficients = dct(values, type=1) / degree
    coefficients[[0, -1]] /= 2
    return coefficients, float(np.abs(values).max())


def apply_series(basis: Basis, coefficients: Array, block: Array, tidy: Tidy = id) -> Array:
    """Σ c_j T_j(X) times a block, by Clenshaw's recurrence."""
    current, older = empty_block(len(block), block.dtype), zero_block(len(block), block.dtype)
    np.multiply(block, float(coefficients[-1]), out=current)
    for j in range(len(coefficients) - 2, -1, -1):
        basis.step(2.0 if j else 1.0, current, older, coefficients[j], block)
        current, older = older, current
        if j % _TIDY == _TIDY - 1:
            tidy(current), tidy(older)
    return current


def terms(basis: Basis, block: Array, tidy: Tidy = id) -> Iterator[Array]:
    """T_0(X), T_1(X), … times a block. Each term, and the block, is overwritten two steps on."""
    current, older = block, zero_block(len(block), block.dtype)
    for j in count(1):
        yield current
        basis.step(1.0 if j == 1 else 2.0, current, older, 0.0, current)
        current, older = older, current
        if j % _TIDY == 0:
            tidy(current), tidy(older)


def doubled(terms: Iterator[Array], inner: Callable[[Array, Array], Any]) -> Iterator[Array]:
    """zᵀ T_j z from the terms T_j z, two for each, because T_(i+j) = 2 T_i T_j − T_(i−j)."""
    first = None
    for older, newer in pairwise(terms):
        pair = np.array([inner(older, older), inner(older, newer)])
        first = pair if first is None else first
        yield from 2 * pair - first


@jit
def _step(
    indptr: Indices,
    indices: Indices,
    data: Array,
    scale: float,
    shift: float,
    current: Array,
    older: Array,
    weight: float,
    source: Array,
    first: int,
    last: int,
) -> None:
    for i in range(first, last):
        own = load(current, i)
        product = times(0.0, own)
        for entry in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
            prefetch(current, indices[entry + np.uint64(_AHEAD)])
            product = axpy(data[entry], load(current, indices[entry]), product)
        rest = axpy(-1.0, load(older, i), times(weight, load(source, i)))
        store(older, i, axpy(scale, product, axpy(shift, own, rest)))
