"""Recognise a grid or a torus whose nodes are numbered in C order."""

from dataclasses import dataclass

import numpy as np

from graphfield.graph.topology import Topology

_MAX_AXES = 4


@dataclass(frozen=True)
class Lattice:
    """A Cartesian product of paths, or of rings, with one weight on every edge."""

    shape: tuple[int, ...]
    periodic: bool
    weight: float


def find_lattice(topology: Topology) -> Lattice | None:
    """The lattice that this graph is, if any.

    >>> from graphfield.graphs import torus
    >>> find_lattice(torus(3, 5).topology)
    Lattice(shape=(3, 5), periodic=True, weight=1.0)
    """
    adjacency, n = topology.adjacency, topology.n
    first = np.sort(adjacency.indices[: adjacency.indptr[1]]).astype(np.intp)
    if not 0 < len(first) <= 2 * _MAX_AXES or first[0] != 1:
        return None
    if np.ptp(adjacency.data) > 0:
        return None
    # Node 0's neighbours lie at the strides, and on a torus at the far end of each axis too.
    for periodic, strides in (False, first), (True, first[::2]):
        ends = np.append(strides[1:], n)
        if (ends % strides).any() or len(strides) > _MAX_AXES:
            continue
        lengths = ends // strides
        edges = (n // lengths * (lengths - 1 + periodic)).sum()
        if 2 * edges != adjacency.nnz or (periodic and lengths.min() < 3):
            continue
        rows = np.repeat(np.arange(n), np.diff(adjacency.indptr))
        ahead = adjacency.indices > rows
        rows, jumps = rows[ahead], (adjacency.indices - rows)[ahead]
        matched = np.zeros(len(rows), bool)
        for stride, length in zip(strides, lengths, strict=True):
            place = rows // stride % length
            matched |= (jumps == stride) & (place < length - 1)
            matched |= periodic & (jumps == stride * (length - 1)) & (place == 0)
        if matched.all():
            return Lattice(tuple(map(int, lengths[::-1])), periodic, float(adjacency.data[0]))
    return None
