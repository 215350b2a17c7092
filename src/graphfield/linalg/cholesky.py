"""A multifrontal Cholesky factorisation, with solves, draws and the diagonal of the inverse."""

from collections.abc import Callable
from functools import partial

import numpy as np

from graphfield.arrays import Array
from graphfield.linalg.blas import LOWER, PLAIN, RIGHT, TRANSPOSED, potrf, syrk, trsm
from graphfield.linalg.blocks import by_blocks, empty_block, take_rows
from graphfield.linalg.jit import jit
from graphfield.linalg.lanes import axpy, load, store, times
from graphfield.linalg.selected_inverse import invert_fronts
from graphfield.linalg.symbolic import Fronts, Symbolic
from graphfield.linalg.threads import spread


class Cholesky:
    """A = F Fᵀ, for a positive definite A given by `Symbolic.entries_of`."""

    def __init__(self, symbolic: Symbolic, entries: Array) -> None:
        self._symbolic = symbolic
        self._factor = np.empty(symbolic.size)
        pivots = np.empty(len(symbolic.order))
        workspace = np.empty(symbolic.fronts.update[-1])
        run = partial(_factorise, symbolic.fronts, entries, self._factor, pivots, workspace)
        for stage in symbolic.stages:
            if not all(spread(lambda task: run(*task), stage)):
                raise np.linalg.LinAlgError("The matrix is not positive definite.")
        self.log_pivots: Array = 2 * np.log(pivots)[symbolic.rank]
        """Each row's term of log det A. Those of a diagonal block add up to that block's."""

    def solve(self, columns: Array) -> Array:
        """A⁻¹ times the columns."""
        return self._substitute(columns, _forward, _backward)

    def colour(self, noise: Array) -> Array:
        """Turn columns of white noise into draws from N(0, A⁻¹)."""
        return self._substitute(noise, _backward)

    def inverse_diagonal(self) -> Array:
        """The diagonal of A⁻¹, exactly, at about twice the cost of the factorisation."""
        symbolic = self._symbolic
        diagonal = np.empty(len(symbolic.order))
        workspace = np.empty(symbolic.fronts.update[-1])
        run = partial(invert_fronts, symbolic.fronts, self._factor, diagonal, workspace)
        for stage in reversed(symbolic.stages):
            spread(lambda task: run(*task), stage)
        return diagonal[symbolic.rank]

    def _substitute(self, columns: Array, *sweeps: Callable[..., None]) -> Array:
        symbolic = self._symbolic

        def run(block: Array) -> Array:
            permuted = empty_block(len(block), float)
            take_rows(block, symbolic.order, permuted)
            for sweep in sweeps:
                sweep(symbolic.fronts, self._factor, permuted)
            take_rows(permuted, symbolic.rank, block)
            return block

        return by_blocks(run, np.asarray(columns, dtype=float))


@jit
def _factorise(
    fronts: Fronts, entries: Array, factor: Array, pivots: Array, work: Array, first: int, last: int
) -> bool:
    start, row_start = fronts.start, fronts.row_start
    for s in range(first, last):
        k, r = start[s + 1] - start[s], row_start[s + 1] - row_start[s]
        height = k + r
        panel, update = factor[fronts.panel[s] : fronts.panel[s + 1]], work[fronts.update[s] :]
        panel[:] = 0
        for j in range(k):
            column = start[s] + j
            for entry in range(fronts.entry_start[column], fronts.entry_start[column + 1]):
                panel[j * height + fronts.entry_row[entry]] = entries[entry]
        _add_children(fronts, s, work, panel, 0, k, height)
        if potrf((LOWER, k, panel, height)) != 0:
            return False
        for j in range(k):
            pivots[start[s] + j] = panel[j * (height + 1)]
        if r > 0:
            trsm((RIGHT, LOWER, TRANSPOSED, PLAIN, r, k, 1.0, panel, height, panel[k:], height))
            syrk((LOWER, PLAIN, r, k, -1.0, panel[k:], height, 0.0, update, r))
            _add_children(fronts, s, work, update, k, height, r)
    return True


@jit
def _add_children(
    fronts: Fronts, s: int, work: Array, target: Array, first: int, last: int, height: int
) -> None:
    """Add the children's updates to columns `first` to `last` of a front, which `target` holds."""
    for c in range(fronts.child_start[s], fronts.child_start[s + 1]):
        child = fronts.children[c]
        position = fronts.in_parent[fronts.row_start[child] : fronts.row_start[child + 1]]
        r = len(position)
        for j in range(r):
            if first <= position[j] < last:
                source = fronts.update[child] + j * r
                column = (position[j] - first) * height - first
                # Unsigned indices spare the test for negative ones.
                for i in range(j, r):
                    target[np.uint64(column + position[np.uint64(i)])] += work[
                        np.uint64(source + i)
                    ]


@jit
def _forward(fronts: Fronts, factor: Array, x: Array) -> None:
    for s in range(len(fronts.start) - 1):
        first, k = fronts.start[s], fronts.start[s + 1] - fronts.start[s]
        rows = fronts.rows[fronts.row_start[s] : fronts.row_start[s + 1]]
        for j in range(k):
            column = factor[fronts.panel[s] + j * (k + len(rows)) :]
            value = times(1 / column[j], load(x, first + j))
            store(x, first + j, value)
            for i in range(j + 1, k):
                store(x, first + i, axpy(-column[np.uint64(i)], value, load(x, first + i)))
            below = column[k:]
            for i in range(len(rows)):
                store(x, rows[i], axpy(-below[i], value, load(x, rows[i])))


@jit
def _backward(fronts: Fronts, factor: Array, x: Array) -> None:
    for s in range(len(fronts.start) - 2, -1, -1):
        first, k = fronts.start[s], fronts.start[s + 1] - fronts.start[s]
        rows = fronts.rows[fronts.row_start[s] : fronts.row_start[s + 1]]
        for j in range(k - 1, -1, -1):
            column = factor[fronts.panel[s] + j * (k + len(rows)) :]
            below = column[k:]
            # Two sums, because each addition must wait for the one before.
            value = load(x, first + j)
            other = times(0.0, value)
            for i in range(len(rows) // 2):
                value = axpy(-below[2 * i], load(x, rows[2 * i]), value)
                other = axpy(-below[2 * i + 1], load(x, rows[2 * i + 1]), other)
            if len(rows) % 2:
                value = axpy(-below[len(rows) - 1], load(x, rows[-1]), value)
            for i in range(k - 1, j, -1):
                other = axpy(-column[np.uint64(i)], load(x, first + i), other)
            store(x, first + j, times(1 / column[j], axpy(1.0, other, value)))
