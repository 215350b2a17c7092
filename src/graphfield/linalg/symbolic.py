"""All that a sparse Cholesky factorisation can know from the pattern alone."""

from functools import cached_property, partial

import numpy as np
from scipy import sparse

from graphfield.arrays import Array, Indices, Sparse
from graphfield.linalg import etree
from graphfield.linalg.fronts import Fronts, gather, lower_triangle, merge_rows
from graphfield.linalg.schedule import Stages, plan_stages, plan_workspace
from graphfield.linalg.threads import slices, spread

_FRONT_OVERHEAD = 3000.0
"""The operations that one could do in the time that the BLAS calls of a tiny front take."""


class Symbolic:
    """The analysis of a symmetric pattern that has a full diagonal.

    Construction takes time and memory in proportion to the pattern and gives the cost of the
    factor. Nothing of the factor's size is allocated until `fronts` is asked for.
    """

    def __init__(self, pattern: Sparse, order: Indices) -> None:
        self._pattern = pattern.indptr, pattern.indices
        parent = etree.elimination_tree(*self._pattern, order, etree.inverse(order))
        place, size = etree.postorder(parent)
        visit = etree.inverse(place)
        order, parent = order[visit], np.where(parent < 0, -1, place[parent])[visit]
        count = etree.column_counts(
            *self._pattern, order, etree.inverse(order), parent, size[visit]
        )
        head = etree.merge_columns(parent, count, _FRONT_OVERHEAD)
        is_head = head == np.arange(len(head))
        supernode = (np.cumsum(is_head) - 1)[head]

        self.order: Indices = order[np.argsort(head, kind="stable")]
        self.rank = etree.inverse(self.order)
        self.parent: Indices = np.where(parent < 0, -1, supernode[parent])[is_head]
        self._columns, self._below = np.bincount(supernode), count[is_head] - 1
        self.start = _offsets(self._columns)
        k, r = self._columns.astype(float), self._below.astype(float)
        self._work = k**3 / 3 + k * r * (k + r) + 30 * r * r + 15 * _FRONT_OVERHEAD
        self.work = float(self._work.sum())
        """The time of a factorisation, as a number of operations at full speed."""
        self.size = int(k @ (k + r))
        """The numbers that the factor stores."""

    @cached_property
    def stages(self) -> Stages:
        """The supernodes as tasks for threads."""
        return plan_stages(self.parent, self._work)

    @cached_property
    def fronts(self) -> Fronts:
        """The layout that the numerical kernels follow."""
        has_parent = np.flatnonzero(self.parent >= 0)
        children = has_parent[np.argsort(self.parent[has_parent], kind="stable")]
        child_start = _offsets(np.bincount(self.parent[has_parent], minlength=len(self.parent)))
        row_start = _offsets(self._below)
        entry_start, entries = lower_triangle(*self._pattern, self.order, self.rank)
        rows, in_parent, entry_row = merge_rows(
            self.start, row_start, child_start, children, entry_start, entries
        )
        self._entries = entries
        tasks = np.array([task for stage in self.stages for task in stage])
        update = plan_workspace(tasks, self.parent, self._below**2, child_start, children)
        owed = plan_workspace(tasks, self.parent, self._below, child_start, children)
        tallest = int((self._columns + self._below).max(initial=1))
        panel = _offsets(self._columns * (self._columns + self._below))
        return Fronts(
            self.start, row_start, rows, in_parent, child_start, children, panel, update, owed,
            tallest, entry_start, entry_row,
        )  # fmt: skip

    @property
    def diagonal_entries(self) -> Indices:
        """Where each row's diagonal lies among the entries."""
        return self.fronts.entry_start[self.rank]

    def entries_of(self, matrix: Sparse, times: Sparse | None = None) -> Array:
        """The values of a symmetric matrix or product within the pattern, for `Cholesky`."""
        times = sparse.eye_array(len(self.order), format="csr") if times is None else times
        start, values = self.fronts.entry_start, np.empty(self.fronts.entry_start[-1])
        factors = [(m.indptr, m.indices, m.data) for m in (matrix, times)]
        run = partial(gather, *factors, self.order, start, self._entries, values)
        spread(lambda part: run(part.start, part.stop), slices(len(self.order), 10_000))
        return values


def _offsets(counts: Indices) -> Indices:
    return np.concatenate([[0], np.cumsum(counts)])
