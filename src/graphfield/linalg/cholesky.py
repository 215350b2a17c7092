"""A multifrontal Cholesky factorisation, with solves, draws and the diagonal of the inverse."""

from collections.abc import Callable
from copy import copy
from functools import partial

import numpy as np

from graphfield.arrays import Array
from graphfield.linalg.blas import LOWER, PLAIN, RIGHT, TRANSPOSED, potrf, syrk, trsm
from graphfield.linalg.blocks import by_blocks, empty_block, take_rows
from graphfield.linalg.fronts import Fronts
from graphfield.linalg.jit import jit
from graphfield.linalg.schedule import Stages
from graphfield.linalg.selected_inverse import invert_fronts
from graphfield.linalg.spares import Spares
from graphfield.linalg.substitution import backward, forward
from graphfield.linalg.symbolic import Symbolic
from graphfield.linalg.threads import spread


class Cholesky:
    """A = F Fᵀ, for a positive definite A given by `Symbolic.entries_of`."""

    def __init__(self, symbolic: Symbolic, entries: Array) -> None:
        self._symbolic = symbolic
        self._factor = Spares.current().empty(symbolic.size)
        pivots = np.empty(len(symbolic.order))
        self._run(symbolic.stages, symbolic.work, _factorise, entries, pivots, self._workspace())
        self.log_pivots: Array = 2 * np.log(pivots)[symbolic.rank]
        """Each row's term of log det A. Those of a diagonal block add up to that block's."""

    def solve(self, columns: Array) -> Array:
        """A⁻¹ times the columns."""
        return by_blocks(partial(self._substitute, both=True), np.asarray(columns, dtype=float))

    def colour(self, noise: Array) -> Array:
        """Turn columns of white noise into draws from N(0, A⁻¹)."""
        return by_blocks(partial(self._substitute, both=False), np.asarray(noise, dtype=float))

    def inverse_diagonal(self) -> Array:
        """The diagonal of A⁻¹, exactly, at about twice the cost of the factorisation."""
        symbolic, diagonal = self._symbolic, np.empty(len(self._symbolic.order))
        self._run(symbolic.stages[::-1], symbolic.work, invert_fronts, diagonal, self._workspace())
        return diagonal[symbolic.rank]

    def checked_inverse_diagonal(self, tolerance: float) -> Array:
        """The diagonal of A⁻¹, where the recursion may magnify its own rounding.

        It is run again on multiples of the factor, which round otherwise. Entries that differ by
        more than the relative `tolerance` are found by solves, which are stable.
        """
        diagonal, twin, n = self.inverse_diagonal(), copy(self), len(self._symbolic.order)
        agree = np.ones(n, bool)
        for multiple in 0.7, 0.9:  # one could agree by chance
            twin._factor = multiple * self._factor
            again = multiple**2 * twin.inverse_diagonal()
            agree &= np.abs(again - diagonal) <= tolerance * diagonal
        doubtful = np.flatnonzero(~agree)
        for start in range(0, len(doubtful), 16):
            rows = doubtful[start : start + 16]
            own, units = (rows, np.arange(len(rows))), np.zeros((n, len(rows)))
            units[own] = 1
            diagonal[rows] = self.solve(units)[own]
        return diagonal

    def _workspace(self) -> Array:
        return Spares.current().empty(self._symbolic.fronts.update[-1])

    def _substitute(self, block: Array, both: bool) -> Array:
        symbolic, x = self._symbolic, empty_block(len(block), float)
        take_rows(block, symbolic.order, x)
        work = 40 * symbolic.size
        if both:
            self._run(
                symbolic.stages, work, forward, x, empty_block(symbolic.fronts.owed[-1], float)
            )
        self._run(symbolic.stages[::-1], work, backward, x)
        take_rows(x, symbolic.rank, block)
        return block

    def _run(
        self, stages: Stages, work: float, kernel: Callable[..., None], *arrays: Array
    ) -> None:
        run = partial(kernel, self._symbolic.fronts, self._factor, *arrays)
        for stage in stages:
            spread(lambda task: run(*task), stage, work)


@jit
def _factorise(
    fronts: Fronts, factor: Array, entries: Array, pivots: Array, work: Array, first: int, last: int
) -> None:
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
            raise np.linalg.LinAlgError("The matrix is not positive definite.")
        for j in range(k):
            pivots[start[s] + j] = panel[j * (height + 1)]
        if r > 0:
            trsm((RIGHT, LOWER, TRANSPOSED, PLAIN, r, k, 1.0, panel, height, panel[k:], height))
            syrk((LOWER, PLAIN, r, k, -1.0, panel[k:], height, 0.0, update, r))
            _add_children(fronts, s, work, update, k, height, r)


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
