"""The elimination tree of a symmetric pattern, its column counts and its supernodes.

The pattern is CSR with both triangles. ``order[k]`` is the row eliminated at step k, and ``rank``
is its inverse. The algorithms are Liu's for the tree, and Gilbert, Ng and Peyton's for the counts.
"""

import numpy as np

from graphfield.arrays import Indices
from graphfield.linalg.jit import jit


def inverse(order: Indices) -> Indices:
    """The inverse of a permutation."""
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return rank


@jit
def elimination_tree(indptr: Indices, indices: Indices, order: Indices, rank: Indices) -> Indices:
    """The parent of each step, or -1 at a root."""
    parent = np.full(len(order), -1)
    shortcut = np.full(len(order), -1)
    for k in range(len(order)):
        for entry in range(indptr[order[k]], indptr[order[k] + 1]):
            i = rank[indices[entry]]
            while 0 <= i < k:
                above = shortcut[i]
                shortcut[i] = k
                if above < 0:
                    parent[i] = k
                i = above
    return parent


@jit
def postorder(parent: Indices) -> tuple[Indices, Indices]:
    """Each node's place in a postorder, and the size of its subtree. Parents follow children."""
    n = len(parent)
    size = np.full(n, 1)
    for i in range(n):
        if parent[i] >= 0:
            size[parent[i]] += size[i]
    place = np.empty_like(parent)
    free = np.full(n + 1, n - 1)  # the last free place under each node; the roots use free[-1]
    for i in range(n - 1, -1, -1):
        place[i] = free[parent[i]]
        free[parent[i]] -= size[i]
        free[i] = place[i] - 1
    return place, size


@jit
def column_counts(
    indptr: Indices, indices: Indices, order: Indices, rank: Indices, parent: Indices, size: Indices
) -> Indices:
    """The entries in each column of the factor, diagonal included, for a postordered tree."""
    n = len(order)
    count = np.full(n, 0)
    last_first = np.full(n, -1)
    last_leaf = np.full(n, -1)
    ancestor = np.arange(n)
    for j in range(n):
        first = j - size[j] + 1
        count[j] += size[j] == 1
        for entry in range(indptr[order[j]], indptr[order[j] + 1]):
            i = rank[indices[entry]]
            if i > j and first > last_first[i]:  # j is a leaf of row i's subtree
                count[j] += 1
                common = last_leaf[i]
                last_first[i], last_leaf[i] = first, j
                if common >= 0:
                    while ancestor[common] != common:
                        ancestor[common] = ancestor[ancestor[common]]
                        common = ancestor[common]
                    count[common] -= 1
        if parent[j] >= 0:
            count[parent[j]] -= 1
            ancestor[j] = parent[j]
    for j in range(n):
        if parent[j] >= 0:
            count[parent[j]] += count[j]
    return count


@jit
def merge_columns(parent: Indices, count: Indices, overhead: float) -> Indices:
    """For each column, the last column of its supernode.

    A child joins its parent when the arithmetic on the zeros that this stores costs less than a
    front of its own: `overhead` operations, and the moving of its update matrix.
    """
    n = len(parent)
    columns = np.full(n, 1)
    head = np.arange(n)
    for j in range(n):
        p = parent[j]
        if p >= 0:
            k, below = float(columns[j]), count[j] - 1.0
            merged = columns[p] + count[p] - 1.0
            if k * (merged - below) * (merged + below + k) <= overhead + 8 * below * below:
                columns[p] += columns[j]
                head[j] = p
    for j in range(n - 1, -1, -1):
        head[j] = head[head[j]]
    return head
