"""Colour the nodes of a graph, as dots over its edges or as polygons."""

import cmath
import math
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse

from graphfield.arrays import Array
from graphfield.errors import require
from graphfield.graph.core import Graph
from graphfield.plots.canvas import GREY, ORANGE
from graphfield.plots.places import Places

_WIDTH, _KEY = 5.2, 1.1
"""In inches: the width of a panel, and the height of its title and key."""

_MARK = 19.0
"""The room that a node's number takes, in points."""

_MOST_EDGES = 40_000
"""More edges than this would only paint the background grey."""

_VECTOR_NODES, _OUTLINED_NODES = 400, 5_000


class NodeMap:
    """A graph's places, ready to take one set of colours after another."""

    def __init__(self, graph: Graph, places: Places) -> None:
        self._graph, self.places = graph, places
        self._known = np.flatnonzero(places.known)
        self._points = places.points[self._known]
        self._raster = len(self._known) > _VECTOR_NODES
        width, height = extent = np.ptp(self._points, axis=0) * (1, places.aspect)
        shape = np.clip(height / (width or height or 1), 0.3, 1.05)
        # The drawing's width and height in points, and the points to a unit of x.
        self._frame: Array = 72 * _WIDTH * np.array([1, shape])
        self._scale = 1 / (float(max(extent / self._frame)) or 1)

    @property
    def size(self) -> tuple[float, float]:
        """The inches of a panel with its title and key."""
        return _WIDTH, self._frame[1] / 72 + _KEY

    def paint(self, ax: Any, colours: Array, title: str) -> None:
        """Give each node its RGBA colour. Where that is transparent, the node recedes in grey."""
        if self.places.polygons is None:
            self._dots(ax, colours[self._known])
        else:
            self._areas(ax, colours[self._known])
        # A long, thin graph still takes a panel of the usual shape.
        centre = self._points.min(axis=0) + np.ptp(self._points, axis=0) / 2
        reach = self._frame / self._scale / (2, 2 * self.places.aspect)
        ax.update_datalim([centre - reach, centre + reach])
        ax.margins(0.04)
        ax.set_aspect(self.places.aspect, anchor="N")
        ax.set_title(title, loc="left", fontweight="bold")
        ax.set_axis_off()

    def mark(self, ax: Any, nodes: Sequence[int]) -> None:
        """Number these nodes from 1. A number that would hide another is moved aside."""
        disc = {"boxstyle": "circle,pad=0.25", "facecolor": ORANGE, "edgecolor": "white"}
        style = {"ha": "center", "va": "center", "color": "white", "size": 8, "weight": "bold"}
        leader = {"arrowstyle": "-", "color": "#555555", "lw": 0.7, "shrinkA": 0, "shrinkB": 0}
        style |= {"bbox": disc, "arrowprops": leader, "textcoords": "offset points", "zorder": 5}
        taken: list[complex] = []
        for rank, node in enumerate(nodes, 1):
            if self.places.known[node]:
                x, y = self.places.points[node] - self._points[0]
                spot = self._scale * complex(x, y * self.places.aspect)
                shift = _way_out(spot, taken)
                taken.append(spot + shift)
                ax.annotate(str(rank), self.places.points[node], (shift.real, shift.imag), **style)

    def _dots(self, ax: Any, colours: Array) -> None:
        if self._graph.n_edges <= _MOST_EDGES:
            width = float(np.clip(25 / np.sqrt(self._graph.n_edges + 1), 0.15, 0.9))
            ax.plot(*self._edges, color="#c4c4c4", lw=width, zorder=1, rasterized=self._raster)
        # Ids often follow the values, and then the last class drawn would cover the others.
        order = np.random.default_rng(0).permutation(len(colours))
        blank = colours[order, 3] == 0
        dots: dict[str, Any] = {"linewidths": 0, "rasterized": self._raster, "zorder": 2}
        receding = min(self._diameter, max(0.7 * self._diameter, 2.5))
        ax.scatter(*self._points[order[blank]].T, s=receding**2, color=GREY, **dots)
        shown = order[~blank]
        # A few observations among many nodes must still be seen.
        diameter = max(self._diameter, min(5, 90 / np.sqrt(len(shown) + 1)))
        if diameter > 5:
            dots |= {"linewidths": 0.4, "edgecolors": "#555555"}
        ax.scatter(*self._points[shown].T, s=diameter**2, c=colours[shown], **dots)

    def _areas(self, ax: Any, colours: Array) -> None:
        collection = require("matplotlib.collections", "plot").PathCollection(
            self._outlines,
            facecolors=[GREY if colour[3] == 0 else colour for colour in colours],
            edgecolors="#777777" if len(colours) <= _OUTLINED_NODES else "face",
            linewidths=min(0.4, 6 / np.sqrt(len(colours))),
            rasterized=True,
        )
        ax.add_collection(collection)

    @cached_property
    def _edges(self) -> Array:
        """One line, broken by NaN, which draws far quicker than a line for each edge."""
        edges, points = sparse.triu(self._graph.adjacency).tocoo(), self.places.points
        gaps = np.full((edges.nnz, 2), np.nan)
        return np.hstack([points[edges.row], points[edges.col], gaps]).reshape(-1, 2).T

    @cached_property
    def _diameter(self) -> float:
        """In points: enough for the dots to close up over the part of the panel that they fill."""
        cells = int(np.clip(np.sqrt(len(self._points)) / 2, 1, 100))
        filled = np.mean(np.histogramdd(self._points - self._points[0], cells)[0] > 0)
        area = self._frame.prod() * filled / len(self._points)
        overlap = np.interp(np.log10(len(self._points)), (3.3, 4.8), (0.6, 2.2))
        return float(np.clip(overlap * np.sqrt(area), 0.8, 12))

    @cached_property
    def _outlines(self) -> list[Any]:
        """A path for each area. Holes run against the outer ring, so that they stay empty."""
        shapely, path = require("shapely", "geo"), require("matplotlib.path", "plot").Path
        return [
            path.make_compound_path(
                *(
                    path(shapely.get_coordinates(ring), closed=True)
                    for ring in shapely.get_rings(shapely.get_parts(shape))
                )
            )
            for shape in shapely.normalize(self.places.polygons[self._known])
        ]


def _way_out(spot: complex, taken: list[complex]) -> complex:
    """The first shift, along a spiral, that clears the marks already placed.

    >>> _way_out(0, [100]), abs(_way_out(0, [0])) >= _MARK
    (0j, True)
    """
    shifts = (cmath.rect(_MARK * math.sqrt(step), 2.4 * step) for step in count())
    return next(s for s in shifts if all(abs(spot + s - other) >= _MARK for other in taken))
