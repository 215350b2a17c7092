"""The layout of a supernodal factor, and the kernels that find it from a pattern."""

from typing import NamedTuple, TypeAlias

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.linalg.jit import jit

_Csr: TypeAlias = tuple[Indices, Indices, Array]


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


@jit
def lower_triangle(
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
def gather(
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
def merge_rows(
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
