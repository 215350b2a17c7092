"""All that a sparse Cholesky factorisation can know from the pattern alone."""

from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from graphfield.arrays import Array, Indices, Sparse
from graphfield.linalg import etree
from graphfield.linalg.jit import jit
from graphfield.linalg.threads import WORTH_SHARING, slices, spread, thread_count

_FRONT_OVERHEAD = 6000.0
"""The operations that one could do in the time that the BLAS calls of a tiny front take."""

_Csr: TypeAlias = tuple[Indices, Indices, Array]

Stages: TypeAlias = list[list[tuple[int, int]]]
"""Ranges of supernodes, leaves first. Those within a stage do not depend on each other."""


class Fronts(NamedTuple):
    """The layout of a factor, in elimination order.

    Supernode s has the k columns from ``start[s]``, and below them the r rows
    ``rows[row_start[s]:row_start[s + 1]]``. Its panel is (k + r) × k and column-major, and its
    update matrix is r × r.
    """

    start: Indices
    row_start: Indices
    rows: Indices
    in_parent: Indices
    """The position of each of `rows` in the parent's front."""
    child_start: Indices
    children: Indices
    panel: Indices
    update: Indices
    """Where each update matrix lies in the workspace."""
    owed: Indices
    """Likewise for the r rows that a forward solve hands on."""
    tallest: int
    entry_start: Indices
    """Where each column of the matrix's lower triangle begins, among its entries."""
    entry_row: Indices
    """The position of each entry in its front."""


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
        self._work = k**3 / 3 + k * r * (k + r) + 30 * r * r + 10 * _FRONT_OVERHEAD
        self.work = float(self._work.sum())
        """The time of a factorisation, as a number of operations at full speed."""
        self.size = int(k @ (k + r))
        """The numbers that the factor stores."""

    @cached_property
    def stages(self) -> Stages:
        """The supernodes as tasks for threads."""
        count = len(self.parent)
        if thread_count() == 1 or self.work < WORTH_SHARING:
            return [[(0, count)]]
        size = etree.postorder(self.parent)[1]
        done = np.concatenate([[0], np.cumsum(self._work)])
        subtree = done[1:] - done[np.arange(count) + 1 - size]
        share = self.work / (3 * thread_count())
        large = np.flatnonzero(subtree > share)
        top: list[int] = sorted(large[np.argsort(-subtree[large])[: 16 * thread_count()]].tolist())
        # Between two top supernodes lie whole subtrees; cut them where a share is full.
        roots = np.flatnonzero(np.isin(self.parent, [-1, *top]))
        cuts, last = {0, count, *top, *(s + 1 for s in top)}, 0
        for end in roots[np.diff(done[roots + 1] // (share / 4), prepend=-1) > 0] + 1:
            cuts.add(end)
        leaves = []
        for end in sorted(cuts)[1:]:
            if last not in top:
                leaves.append((int(last), int(end)))
            last = end
        leaves.sort(key=lambda task: done[task[0]] - done[task[1]])
        height = dict.fromkeys(top, 0)
        for s in top:
            if self.parent[s] >= 0:
                height[self.parent[s]] = max(height[self.parent[s]], height[s] + 1)
        levels = sorted(set(height.values()))
        return [leaves, *([(int(s), int(s) + 1) for s in top if height[s] == h] for h in levels)]

    @cached_property
    def fronts(self) -> Fronts:
        """The layout that the numerical kernels follow."""
        has_parent = np.flatnonzero(self.parent >= 0)
        children = has_parent[np.argsort(self.parent[has_parent], kind="stable")]
        child_start = _offsets(np.bincount(self.parent[has_parent], minlength=len(self.parent)))
        row_start = _offsets(self._below)
        entry_start, entries = _lower_triangle(*self._pattern, self.order, self.rank)
        rows, in_parent, entry_row = _merge_rows(
            self.start, row_start, child_start, children, entry_start, entries
        )
        self._entries = entries
        tasks = np.array([task for stage in self.stages for task in stage])
        update = _plan_workspace(tasks, self.parent, self._below**2, child_start, children)
        owed = _plan_workspace(tasks, self.parent, self._below, child_start, children)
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
        gather = partial(_gather, *factors, self.order, start, self._entries, values)
        spread(lambda part: gather(part.start, part.stop), slices(len(self.order), 10_000))
        return values


def _offsets(counts: Indices) -> Indices:
    return np.concatenate([[0], np.cumsum(counts)])


@jit
def _lower_triangle(
    indptr: Indices, indices: Indices, order: Indices, rank: Indices
) -> tuple[Indices, Indices]:
    """The permuted pattern's columns, each beginning with its diagonal."""
    n = len(order)
    start = np.full(n + 1, 0)
    entries = np.empty((len(indices) + n) // 2, np.int32)
    for j in range(n):
        entries[start[j]] = j
        end = start[j] + 1
        for entry in range(indptr[order[j]], indptr[order[j] + 1]):
            if rank[indices[entry]] > j:
                entries[end] = rank[indices[entry]]
                end += 1
        start[j + 1] = end
    return start, entries


@jit
def _gather(
    left: _Csr,
    right: _Csr,
    order: Indices,
    start: Indices,
    entries: Indices,
    values: Array,
    first: int,
    last: int,
) -> None:
    """Add up each row of the product in full, and keep the lower triangle's part of it."""
    (indptr, indices, data), (right_indptr, right_indices, right_data) = left, right
    row = np.zeros(len(order))
    for j in range(first, last):
        for entry in range(start[j], start[j + 1]):
            row[order[entries[entry]]] = 0
        for entry in range(indptr[order[j]], indptr[order[j] + 1]):
            k = indices[entry]
            for other in range(np.uint64(right_indptr[k]), np.uint64(right_indptr[k + 1])):
                row[np.uint64(right_indices[other])] += data[entry] * right_data[other]
        for entry in range(start[j], start[j + 1]):
            values[entry] = row[order[entries[entry]]]


@jit
def _merge_rows(
    start: Indices,
    row_start: Indices,
    child_start: Indices,
    children: Indices,
    entry_start: Indices,
    entries: Indices,
) -> tuple[Indices, Indices, Indices]:
    """Each supernode's rows, which are its entries' and its children's, and their positions."""
    n, count = start[-1], len(start) - 1
    parent, owner = np.full(count, -1), np.full(n, 0)
    for s in range(count):
        owner[start[s] : start[s + 1]] = s
        for c in range(child_start[s], child_start[s + 1]):
            parent[children[c]] = s
    # Row i lies in the supernodes between its entries' and its own. Taking the rows in order
    # leaves each supernode's list sorted.
    by_row = np.full(n + 2, 0)
    for entry in range(len(entries)):
        by_row[entries[entry] + 2] += 1
    for i in range(n):
        by_row[i + 2] += by_row[i + 1]
    holders = np.empty_like(entries)
    for j in range(n):
        for entry in range(entry_start[j], entry_start[j + 1]):
            holders[by_row[entries[entry] + 1]] = owner[j]
            by_row[entries[entry] + 1] += 1
    rows = np.empty(row_start[-1], np.int32)
    end, seen = row_start.copy(), np.full(count, -1)
    for i in range(n):
        seen[owner[i]] = i
        for entry in range(by_row[i], by_row[i + 1]):
            s = holders[entry]
            while seen[s] != i:
                seen[s], rows[end[s]] = i, i
                end[s] += 1
                s = parent[s]

    in_parent, entry_row, position = np.empty_like(rows), holders, owner
    for s in range(count):
        k = start[s + 1] - start[s]
        for j in range(k):
            position[start[s] + j] = j
        for i in range(row_start[s], row_start[s + 1]):
            position[rows[i]] = k + i - row_start[s]
        for entry in range(entry_start[start[s]], entry_start[start[s + 1]]):
            entry_row[entry] = position[entries[entry]]
        for c in range(child_start[s], child_start[s + 1]):
            for i in range(row_start[children[c]], row_start[children[c] + 1]):
                in_parent[i] = position[rows[i]]
    return rows, in_parent, entry_row


@jit
def _plan_workspace(
    tasks: Indices, parent: Indices, size: Indices, child_start: Indices, children: Indices
) -> Indices:
    """The offset of each update matrix, and last the size of the workspace.

    Each task has two stacks, for odd and even depths, so that a supernode can push its own matrix
    while it reads its children's, and nothing is ever moved.
    """
    count = len(parent)
    side, offset = np.full(count, 0), np.full(count + 1, 0)
    for s in range(count - 1, -1, -1):
        if parent[s] >= 0:
            side[s] = 1 - side[parent[s]]
    for t in range(len(tasks)):
        first, last = tasks[t, 0], tasks[t, 1]
        top, peak = np.full(2, 0), np.full(2, 0)
        for s in range(first, last):
            offset[s] = top[side[s]]
            top[side[s]] += size[s]
            peak[side[s]] = max(peak[side[s]], top[side[s]])
            for c in range(child_start[s], child_start[s + 1]):
                if children[c] >= first:
                    top[1 - side[s]] -= size[children[c]]
        for s in range(first, last):
            offset[s] += offset[count] + side[s] * peak[0]
        offset[count] += peak[0] + peak[1]
    return offset
