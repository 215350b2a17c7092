"""Exact nearest neighbours, by a k-d tree in few dimensions and matrix products in many."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from graphfield.arrays import Array, Indices
from graphfield.linalg.threads import serial_blas, spread, thread_count

_TREE_DIMENSIONS = 8
_CELL = 700
"""Points in a cell, on average: the products of two cells then fit a core's cache."""


def nearest(points: Array, k: int, p: float = 2) -> Indices:
    """Return, for each point, the k nearest others in the p-norm, nearest first.

    >>> nearest(np.array([[0.0], [1.0], [3.0]]), k=1).tolist()
    [[1], [0], [1]]
    """
    n, dimensions = points.shape
    if p == 2 and dimensions > _TREE_DIMENSIONS and n > _CELL:
        found = _Cells(points).search(k + 1)
    else:
        found = KDTree(points).query(points, k + 1, p=p, workers=thread_count())[1]
    # Among coincident points, a point need not come first in its own list, or at all.
    own = found == np.arange(n)[:, None]
    own[~own.any(axis=1), -1] = True
    return np.asarray(found[~own]).reshape(n, k)


class _Cells:
    """Points grouped into Voronoi cells, and compared a pair of cells at a time.

    A point skips a cell if the plane between the two centres is beyond its k-th neighbour so far.
    Otherwise single-precision products, with room for their rounding, pick out the few
    candidates whose distance is worth computing exactly.
    """

    def __init__(self, points: Array) -> None:
        points = points - points.mean(axis=0)
        points /= np.abs(points).max() or 1.0
        n, dimensions = points.shape
        self.points = points
        self.centres, cell = _voronoi(points, max(1, n // _CELL))
        members = np.split(np.argsort(cell, kind="stable"), np.cumsum(np.bincount(cell))[:-1])
        self.blocks = [
            block
            for group in members
            if len(group)
            for block in np.array_split(group, -(-len(group) // (2 * _CELL)))
        ]
        self.cell = cell[[block[0] for block in self.blocks]]

        # With a = 1 - rounding, left·right = a|x|² + a|y|² - 2x·y never exceeds |x - y|².
        rounding = 2 * (dimensions + 4) * np.finfo(np.float32).eps
        squares, ones = (1 - rounding) * np.sum(points**2, axis=1), np.ones(n)
        self.left = np.column_stack([points, squares, ones]).astype(np.float32)
        right = np.column_stack([-2 * points, ones, squares]).astype(np.float32)
        self.right = [right[block].T.copy() for block in self.blocks]

    def search(self, k: int) -> Indices:
        """Return the k nearest points to each, itself included."""
        found = np.empty((len(self.points), k), dtype=np.intp)

        def fill(at: int) -> None:
            found[self.blocks[at]] = self._search_block(at, k)

        with serial_blas():
            spread(fill, range(len(self.blocks)))
        return found

    def _search_block(self, at: int, k: int) -> Indices:
        queries, home = self.points[self.blocks[at]], self.cell[at]
        left = self.left[self.blocks[at]]
        to_centres = cdist(queries, self.centres, "sqeuclidean")
        gaps = cdist(self.centres[[home]], self.centres)[0]
        to_planes = (to_centres - to_centres[:, [home]]) / (2 * np.where(gaps > 0, gaps, np.inf))
        floors = np.maximum(to_planes, 0).T ** 2

        best = np.full((len(queries), k), np.inf)
        found = np.zeros((len(queries), k), dtype=np.intp)
        for other in np.argsort(gaps[self.cell], kind="stable"):
            active = np.flatnonzero(floors[self.cell[other]] < best[:, -1])
            if not len(active):
                continue
            block, reach = self.blocks[other], best[active, -1]
            bounds = left[active] @ self.right[other]
            if np.isinf(reach).any() and len(block) >= k:
                some = block[np.argpartition(bounds, k - 1)[:, :k]]
                reach = _squared(self.points[some] - queries[active, None]).max(axis=1)
            limit = np.nextafter(reach.astype(np.float32), np.float32(np.inf))
            rows, columns = np.divmod(np.flatnonzero(bounds <= limit[:, None]), len(block))
            rows, candidates = active[rows], block[columns]
            distances = _squared(self.points[candidates] - queries[rows])
            _keep_nearest(best, found, rows, candidates, distances)
        return found


def _squared(differences: Array) -> Array:
    return np.asarray(np.einsum("...i,...i", differences, differences))


def _voronoi(points: Array, count: int) -> tuple[Array, Indices]:
    """Return centres, evened out by two steps of Lloyd's algorithm, and each point's nearest."""

    def assign(centres: Array) -> Indices:
        half = _squared(centres) / 2
        chunks = np.array_split(points, count)
        return np.concatenate([np.argmax(chunk @ centres.T - half, axis=1) for chunk in chunks])

    centres = points[:: len(points) // count]
    for _ in range(2):
        _, cell, sizes = np.unique(assign(centres), return_inverse=True, return_counts=True)
        centres = np.column_stack([np.bincount(cell, axis) / sizes for axis in points.T])
    return centres, assign(centres)


def _keep_nearest(
    best: Array, found: Indices, rows: Indices, candidates: Indices, distances: Array
) -> None:
    """Merge candidates, grouped by row, into the sorted lists `best` and `found` in place."""
    if not len(rows):
        return
    k = best.shape[1]
    touched, starts, counts = np.unique(rows, return_index=True, return_counts=True)
    slots = np.repeat(np.arange(len(touched)), counts)
    places = k + np.arange(len(rows)) - starts[slots]
    values = np.full((len(touched), k + counts.max()), np.inf)
    ids = np.empty(values.shape, dtype=np.intp)
    values[:, :k], ids[:, :k] = best[touched], found[touched]
    values[slots, places], ids[slots, places] = distances, candidates
    order = np.argsort(values, axis=1, kind="stable")[:, :k]
    best[touched] = np.take_along_axis(values, order, axis=1)
    found[touched] = np.take_along_axis(ids, order, axis=1)
