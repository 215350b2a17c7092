"""Triangular solves with a supernodal factor, on a block of vectors in elimination order.

Each front's rows are gathered side by side, and four columns of the factor serve each visit to
them. Going forward, a front hands its parent what it owes the rows below it, so that separate
subtrees never write to the same row.
"""

import numpy as np

from graphfield.arrays import Array
from graphfield.linalg.fronts import Fronts
from graphfield.linalg.jit import jit
from graphfield.linalg.lanes import axpy, load, prefetch, store, times


@jit
def forward(fronts: Fronts, factor: Array, x: Array, owed: Array, first: int, last: int) -> None:
    """Solve with F on the supernodes from `first` to `last`, whose descendants are done."""
    start, row_start = fronts.start, fronts.row_start
    front = np.zeros((fronts.tallest, x.shape[1]))
    zero = load(front, 0)
    for s in range(first, last):
        k, r = start[s + 1] - start[s], row_start[s + 1] - row_start[s]
        for i in range(k + r):
            store(front, i, load(x, start[s] + i) if i < k else zero)
        for child in fronts.children[fronts.child_start[s] : fronts.child_start[s + 1]]:
            for i in range(row_start[child + 1] - row_start[child]):
                at = fronts.in_parent[row_start[child] + i]
                store(front, at, axpy(1.0, load(owed, fronts.owed[child] + i), load(front, at)))
        _eliminate(factor[fronts.panel[s] :], k, k + r, front)
        for i in range(k):
            store(x, start[s] + i, load(front, i))
        for i in range(r):
            store(owed, fronts.owed[s] + i, load(front, k + i))


@jit
def backward(fronts: Fronts, factor: Array, x: Array, first: int, last: int) -> None:
    """Solve with Fᵀ on the supernodes from `first` to `last`, whose ancestors are done."""
    start, row_start = fronts.start, fronts.row_start
    front = np.empty((fronts.tallest, x.shape[1]))
    for s in range(last - 1, first - 1, -1):
        k, r = start[s + 1] - start[s], row_start[s + 1] - row_start[s]
        for i in range(k + r):
            store(front, i, load(x, start[s] + i if i < k else fronts.rows[row_start[s] + i - k]))
        _recover(factor[fronts.panel[s] :], k, k + r, front)
        for i in range(k):
            store(x, start[s] + i, load(front, i))


@jit
def _eliminate(panel: Array, k: int, height: int, x: Array) -> None:
    for first in range(0, k, 4):
        end = first + 4 if first + 4 <= k else height
        for j in range(first, min(first + 4, k)):
            value = times(1 / panel[j * (height + 1)], load(x, j))
            store(x, j, value)
            for i in range(j + 1, end):
                store(x, i, axpy(-panel[np.uint64(j * height + i)], value, load(x, i)))
        if end < height:
            a, b = times(-1.0, load(x, first)), times(-1.0, load(x, first + 1))
            c, d = times(-1.0, load(x, first + 2)), times(-1.0, load(x, first + 3))
            for i in range(end, height):
                at = first * height + i
                prefetch(panel, (end * height + 4 * i) >> 3)
                value = axpy(panel[np.uint64(at)], a, load(x, i))
                value = axpy(panel[np.uint64(at + height)], b, value)
                value = axpy(panel[np.uint64(at + 2 * height)], c, value)
                store(x, i, axpy(panel[np.uint64(at + 3 * height)], d, value))


@jit
def _recover(panel: Array, k: int, height: int, x: Array) -> None:
    for first in range((k - 1) // 4 * 4, -1, -4):
        end = first + 4 if first + 4 <= k else height
        if end < height:
            a, b, c, d = load(x, first), load(x, first + 1), load(x, first + 2), load(x, first + 3)
            for i in range(end, height):
                at, value = first * height + i, times(-1.0, load(x, i))
                prefetch(panel, (first * height - 4 * i) >> 3)
                a = axpy(panel[np.uint64(at)], value, a)
                b = axpy(panel[np.uint64(at + height)], value, b)
                c = axpy(panel[np.uint64(at + 2 * height)], value, c)
                d = axpy(panel[np.uint64(at + 3 * height)], value, d)
            for j, value in enumerate((a, b, c, d)):
                store(x, first + j, value)
        for j in range(min(first + 4, k) - 1, first - 1, -1):
            value = load(x, j)
            for i in range(end - 1, j, -1):
                value = axpy(-panel[np.uint64(j * height + i)], load(x, i), value)
            store(x, j, times(1 / panel[j * (height + 1)], value))
