"""Arithmetic on blocks of vectors, each in one pass. NumPy is slow on rows this short."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike

from graphfield.arrays import Array, Indices
from graphfield.linalg.jit import jit
from graphfield.linalg.lanes import LINE, axpy, load, store, times
from graphfield.linalg.threads import spread

T = TypeVar("T")

_RUN = 256
"""Short runs keep a sum in a register, and its rounding small in single precision."""

_WORTH_THREADS = 1_000


def width(dtype: DTypeLike) -> int:
    """The number of columns in a block."""
    return int(LINE // np.dtype(dtype).itemsize)


def empty_block(rows: int, dtype: DTypeLike) -> Array:
    """An uninitialised block whose rows are aligned with cache lines."""
    raw = np.empty((rows + 1) * LINE, np.uint8)
    start = -raw.ctypes.data % LINE
    return np.asarray(raw[start : start + rows * LINE].view(dtype).reshape(rows, width(dtype)))


def zero_block(rows: int, dtype: DTypeLike) -> Array:
    """A block of zeros."""
    block = empty_block(rows, dtype)
    block.fill(0)
    return block


def map_blocks(
    function: Callable[[Array], T], columns: Array, rows: Indices | None = None, n: int = 0
) -> list[T]:
    """Cut columns into blocks, which the function may overwrite. The last is filled with zeros.

    With `rows`, the columns fill those of `n` rows, and the rest are zero.
    """
    step, n = width(columns.dtype), len(columns) if rows is None else n

    def run(start: int) -> T:
        part = columns[:, start : start + step]
        block = (empty_block if part.shape == (n, step) else zero_block)(n, part.dtype)
        if rows is None:
            block[:, : part.shape[1]] = part
        elif part.shape[1] == step and part.flags.c_contiguous:
            put_rows(part, rows, block)
        else:
            block[rows, : part.shape[1]] = part
        return function(block)

    starts = range(0, max(columns.shape[1], 1), step)
    return spread(run, starts) if n >= _WORTH_THREADS else [run(start) for start in starts]


def by_blocks(
    function: Callable[[Array], Array], columns: Array, rows: Indices | None = None, n: int = 0
) -> Array:
    """Apply a function of blocks to any number of columns, as `map_blocks` cuts them."""
    parts = map_blocks(function, columns, rows, n)
    return (parts[0] if len(parts) == 1 else np.hstack(parts))[:, : columns.shape[1]]


@jit
def take_rows(block: Array, rows: Indices, out: Array) -> None:
    """out = block[rows]."""
    for i in range(len(rows)):
        store(out, i, load(block, rows[i]))


@jit
def put_rows(block: Array, rows: Indices, out: Array) -> None:
    """out[rows] = block."""
    for i in range(len(rows)):
        store(out, rows[i], load(block, i))


@jit
def scale_rows(weights: Array, block: Array, out: Array) -> None:
    """out = weights[:, None] · block."""
    for i in range(len(weights)):
        store(out, i, times(weights[i], load(block, i)))


@jit
def add_rows(weights: Array, block: Array, rows: Indices, addend: Array, out: Array) -> None:
    """out = weights[:, None] · block[rows] + addend."""
    for i in range(len(rows)):
        store(out, i, axpy(weights[i], load(block, rows[i]), load(addend, i)))


@jit
def mix(a: Array, x: Array, b: Array, y: Array) -> None:
    """y = a · x + b · y, where a and b have a number for each column."""
    of_x, of_y = load(a.astype(x.dtype), 0), load(b.astype(x.dtype), 0)
    for i in range(len(x)):
        store(y, i, axpy(of_x, load(x, i), times(of_y, load(y, i))))


@jit
def dots(x: Array, y: Array) -> Array:
    """The inner product of each column with its like, in double precision."""
    total, part = np.zeros(x.shape[1]), np.zeros(x.shape[1], x.dtype)
    for first in range(0, len(x), _RUN):
        running = times(0.0, load(x, first))
        for i in range(first, min(first + _RUN, len(x))):
            running = axpy(load(x, i), load(y, i), running)
        store(part, 0, running)
        for j in range(len(part)):
            total[j] += part[j]
    return total


def row_dots(x: Array, y: Array) -> Array:
    """The inner product of each row with its like."""
    return np.asarray(np.einsum("ij,ij->i", x, y), float)


@jit
def inner_products(vectors: Array, part: Indices, count: int, block: Array) -> Array:
    """Row c is v_cᵀ block, for vectors v_c that each live on one part and are held side by side."""
    products = np.zeros((count, block.shape[1]), block.dtype)
    running = times(0.0, load(block, 0))
    for i in range(len(part)):
        running = axpy(vectors[i], load(block, i), running)
        if i % _RUN == _RUN - 1 or i == len(part) - 1 or part[i + 1] != part[i]:
            store(products, part[i], axpy(1.0, running, load(products, part[i])))
            running = times(0.0, running)
    return products


@jit
def add_along(vectors: Array, part: Indices, amounts: Array, block: Array) -> None:
    """Add Σ v_c amounts[c] to a block."""
    for i in range(len(part)):
        store(block, i, axpy(vectors[i], load(amounts, part[i]), load(block, i)))
