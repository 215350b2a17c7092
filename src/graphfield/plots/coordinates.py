"""Coordinates for a graph that has none: each component by itself, then all side by side."""

from itertools import groupby
from typing import Any

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import Topology
from graphfield.io.graphs import as_graph
from graphfield.plots.embedding import Points, by_stress, embed, hops

_ALWAYS_EXACT, _EXACT_PAIRS = 64, 1.5e6
"""Components get all their distances if they are this small, or while the pairs are this few."""

_GAP, _PAGE = 1.2, 1.3
"""The space between components, in nodes' widths, and the width of the whole over its height."""


def layout(graph: Any) -> Array:
    """Return coordinates of shape (nodes, 2) that keep neighbours close. Weights play no part.

    Maps, roads and meshes keep their shape, a closed surface is unfolded like a map of the world,
    and a network with hubs is drawn so that its communities come apart.

    >>> from graphfield.graphs import path
    >>> x = layout(path(5))[:, 0]
    >>> bool(abs(np.sign(np.diff(x)).sum()) == 4)
    True
    """
    return as_graph(graph).topology.shared(_layout).copy()


def _layout(topology: Topology) -> Array:
    components, rng = topology.components, np.random.default_rng(0)
    order = np.lexsort((components, topology.sizes[components]))
    adjacency, sizes = topology.induced(order).adjacency, np.sort(topology.sizes)
    affordable = np.cumsum(sizes.astype(float) ** 2) <= _EXACT_PAIRS
    starts, groups = np.cumsum(sizes) - sizes, []
    for size, members in groupby(range(len(sizes)), sizes.__getitem__):
        which = list(members)
        blocks = (adjacency[at : at + size, at : at + size] for at in starts[which])
        if size <= 2:
            group = np.tile(np.arange(size, dtype=complex), (len(which), 1))
        elif size <= _ALWAYS_EXACT:
            group = by_stress(np.array([hops(block) for block in blocks]), rng)
        else:
            group = np.array(
                [embed(block, rng, all_pairs=affordable[which[-1]]) for block in blocks]
            )
        groups.append(_standardised(group))
    points = np.empty(topology.n, complex)
    points[order] = _packed(np.concatenate([group.ravel() for group in groups]), starts, sizes)
    return np.column_stack([points.real, points.imag])


def _standardised(group: Points) -> Points:
    """Lay each row's long axis level, and give it about one unit of area a node."""
    group = group - group.mean(axis=1, keepdims=True)
    group = group * np.exp(-0.5j * np.angle((group**2).sum(axis=1, keepdims=True)))
    radius = np.sqrt(np.mean(np.abs(group) ** 2, axis=1, keepdims=True))
    return np.asarray(group * 0.45 * np.sqrt(group.shape[1]) / radius.clip(1e-12))


def _packed(points: Points, starts: Indices, sizes: Indices) -> Points:
    """Move the components onto shelves, from the largest at the top left."""
    low, high = (
        extreme.reduceat(points.real, starts) + 1j * extreme.reduceat(points.imag, starts)
        for extreme in (np.minimum, np.maximum)
    )
    boxes = (high - low) * 1.04 + max(_GAP, np.sqrt(len(points)) / 300) * (1 + 1j)
    width = max(boxes.real.max(), np.sqrt(_PAGE * boxes.real @ boxes.imag))
    corners, left, top, height = [], 0.0, 0.0, 0.0
    for box in boxes[::-1].tolist():
        if left + box.real > width:
            left, top, height = 0.0, top - height, 0.0
        corners.append(complex(left, top))
        left, height = left + box.real, max(height, box.imag)
    shifts = np.array(corners[::-1]) - (low.real + 1j * high.imag)
    return np.asarray(points + np.repeat(shifts, sizes))
