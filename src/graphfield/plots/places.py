"""Where each node is drawn: at given coordinates or polygons, the graph's own, or in a layout."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Array
from graphfield.data.rows import as_floats
from graphfield.errors import InputError, require
from graphfield.graph.core import Graph
from graphfield.graph.phrases import counted, listed
from graphfield.graph.spelling import as_index, match
from graphfield.plots.coordinates import layout


@dataclass(frozen=True, eq=False)
class Places:
    """A point for each node, which is NaN where the place is unknown."""

    points: Array
    polygons: Any = None
    """A Shapely geometry or None for each node, where the nodes are areas."""
    aspect: float = 1.0
    """The length on the page of a unit of y over that of a unit of x."""
    computed: bool = False

    @property
    def known(self) -> Any:
        """Whether each node has a place."""
        return np.isfinite(self.points).all(axis=1)

    @property
    def caveat(self) -> str:
        """What a reader must know about the places, if anything."""
        if self.computed:
            return "The layout is computed from the edges: it is not a map."
        unknown = int(np.count_nonzero(~self.known))
        return f"Not drawn, for lack of a position: {counted(unknown, 'node')}." if unknown else ""


def find_places(graph: Graph, positions: Any = None) -> Places:
    """The positions given, or else the graph's own, or else a layout."""
    for source in positions, graph.geometry, graph.positions:
        if source is not None:
            return given_places(graph, source)
    return Places(layout(graph), computed=True)


def given_places(graph: Graph, positions: Any) -> Places:
    """Read pairs of coordinates or geometries, keyed by id or in the order of the nodes."""
    table = _as_table(positions)
    if not isinstance(positions, Mapping | pd.Series | pd.DataFrame):
        if len(table) != len(graph):
            raise InputError(
                f"There are {counted(len(table), 'position')} for {counted(len(graph), 'node')}. "
                "Give one for each node in order, or a DataFrame indexed by id."
            )
        table = table.set_axis(graph.nodes)
    table = _in_node_order(graph, table.dropna())
    if table.shape[1] == 1 and all(hasattr(x, "geom_type") for x in table.iloc[:, 0].dropna()):
        places = _from_geometries(table.iloc[:, 0], getattr(positions, "crs", None))
    elif table.shape[1] == 2:
        places = Places(np.column_stack([as_floats(column) for _, column in table.items()]))
    else:
        raise InputError(
            f"The positions have the columns {listed(table.columns)}. Give two, x and y, or "
            "polygons."
        )
    if not places.known.any():
        raise InputError(
            f"No node has a position in {listed(table.columns)}. Give numbers, under the graph's "
            f"own ids: {listed(graph.nodes, 3)}."
        )
    return places


def _as_table(positions: Any) -> pd.DataFrame:
    if isinstance(positions, pd.DataFrame):
        is_map = hasattr(type(positions), "geometry")
        return pd.DataFrame(positions.geometry if is_map else positions)
    if not pd.api.types.is_list_like(positions):
        raise InputError("The positions must be coordinates or polygons, one for each node.")
    if isinstance(positions, Mapping | pd.Series):
        ids, rows = list(positions.keys()), [row for _, row in positions.items()]
        return pd.DataFrame(rows, pd.Index(ids, tupleize_cols=False))
    return pd.DataFrame(positions)


def _in_node_order(graph: Graph, table: pd.DataFrame) -> pd.DataFrame:
    """The first row of each node. A map may well hold areas that the graph lacks."""
    at = pd.Index(match(graph.nodes, as_index(table.index)))
    return table.set_axis(at)[~at.duplicated()].reindex(range(len(graph)))


def _from_geometries(column: pd.Series, crs: Any) -> Places:
    shapely = require("shapely", "geo")
    shapes = np.where(column.isna(), None, column.to_numpy(object))  # type: ignore[call-overload]
    bounds = shapely.bounds(shapely.point_on_surface(shapes))
    points, aspect = bounds[:, :2], 1.0
    if crs is not None and crs.is_geographic and np.isfinite(points).any():
        aspect = 1 / max(np.cos(np.radians(np.nanmean(points[:, 1]))), 0.1)
    areas = (shapely.get_dimensions(shapes)[np.isfinite(points[:, 0])] == 2).all()
    return Places(points, shapes if areas else None, aspect)
