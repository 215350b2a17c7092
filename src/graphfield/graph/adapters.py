"""Graphs from other libraries' objects, recognised without importing those libraries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphfield.arrays import Array
from graphfield.errors import InputError, require
from graphfield.graph.columns import as_weights, choose_weight, named_ends, plain
from graphfield.graph.parts import Parts
from graphfield.graph.phrases import listed, shown
from graphfield.graph.spelling import as_index, as_nodes, match

_COORDINATES = ("x", "y"), ("lon", "lat"), ("longitude", "latitude")


def convert(source: Any, weight: str | None = "auto") -> Parts:
    """Return the parts of anything that `Graph` takes."""
    if isinstance(source, Parts):
        return source
    for ancestor in type(source).__mro__:
        if adapter := _ADAPTERS.get(ancestor.__module__.partition(".")[0]):
            return adapter(source, weight)
    if sparse.issparse(source) or isinstance(source, np.ndarray):
        return from_matrix(source, weight)
    if isinstance(source, list) and all(
        isinstance(row, list) and len(row) == len(source) for row in source
    ):
        return from_matrix(np.array(source), weight)
    raise _unknown(source)


def check_matrix_weight(weight: str | None) -> None:
    """Refuse a choice of weights for a matrix, whose entries are the only ones there are."""
    if weight not in (None, "auto", "weight"):
        raise InputError(
            f"There is no column {shown(weight)}: the weights of a matrix are its entries. "
            "Leave the weight unnamed."
        )


def from_matrix(matrix: Any, weight: str | None, ids: Any = None) -> Parts:
    """Convert an adjacency matrix, whose rows `ids` may name."""
    check_matrix_weight(weight)
    return Parts.from_matrix(matrix != 0 if weight is None else matrix, ids)


def from_labelled_matrix(matrix: Array, rows: Any, columns: Any, weight: str | None) -> Parts:
    """Convert an adjacency matrix whose columns may be in another order than its rows."""
    nodes = as_nodes(rows)
    places = match(as_nodes(columns), nodes)
    if (places < 0).any():
        raise InputError(
            f"The matrix has rows but no columns for {listed(nodes[places < 0])}. "
            "Give its rows and columns the same names."
        )
    return from_matrix(matrix[:, places], weight, nodes)


def _unknown(source: Any) -> InputError:
    remedy = (
        "Read a file with read_graph(path)."
        if isinstance(source, str | PathLike)
        else "Pass a DataFrame with the columns source and target, a square adjacency matrix, "
        "a GeoDataFrame of polygons, or a networkx, igraph, libpysal or PyGSP graph."
    )
    return InputError(f"A {type(source).__name__} is not a graph. {remedy}")


def _from_pandas(frame: Any, weight: str | None) -> Parts:
    if not isinstance(frame, pd.DataFrame):
        raise _unknown(frame)
    names: list[Any] = list(frame.columns)
    ends = named_ends(names)
    if len(frame) == len(names) and set(map(str, frame.index)) == set(map(str, names)):
        return from_labelled_matrix(frame.to_numpy(), frame.index, frame.columns, weight)
    if ends is None and len(names) != 2:
        raise InputError(
            f"A DataFrame of edges has the columns source and target, but this one has "
            f"{listed(names)}. Rename two of them; or, for an adjacency matrix, give the index "
            "and the columns the same ids."
        )
    first, second = ends or (0, 1)
    source, target = as_index(frame.iloc[:, first]), as_index(frame.iloc[:, second])
    if (lacking := np.logical_or(source.isna(), target.isna())).any():
        row = shown(frame.index[int(lacking.argmax())])
        raise InputError(f"The edge in row {row} lacks an end. Fill it in, or drop the row.")
    flat, ids = pd.factorize(source.append(target))
    codes, ids = flat.reshape(2, -1), as_index(ids)
    if ids.dtype.kind == "f" and ((ids % 1 == 0) & (np.abs(ids) < 2**53)).all():
        ids = ids.astype(np.int64)
    if ids.dtype == object and (clash := ids.map(str).duplicated(keep=False)).any():
        raise InputError(
            f"The edges have ids both as numbers and as text: {listed(ids[clash])}. "
            "Give the two columns one type."
        )
    others = [name for at, name in enumerate(names) if at not in (first, second)]
    chosen, notes = choose_weight(others, weight)
    values = None
    if chosen is not None:
        values = as_weights(frame.iloc[:, names.index(chosen)], codes, ids)
    return Parts.from_edge_list(codes, values, ids).noting(notes)


def _from_attributed(
    nodes: pd.Index,
    ends: Sequence[tuple[int, int]],
    attributes: Sequence[str],
    values_of: Callable[[Any], list[Any]],
    weight: str | None,
) -> Parts:
    """Convert edges with attributes. An edge that states no weight has weight 1."""
    source, target = codes = np.array(ends, dtype=np.intp).reshape(-1, 2).T
    chosen, notes = choose_weight(attributes, weight)
    values = None
    if chosen is not None:
        stated = pd.Series([1.0 if value is None else value for value in values_of(chosen)])
        values = as_weights(stated, codes, nodes)
    return Parts.from_links(source, target, values, nodes).noting(notes)


def from_networkx(graph: Any, weight: str | None, ids: pd.Index | None = None) -> Parts:
    """Convert a networkx graph of any kind, with `ids` in place of its own if they are given."""
    if not hasattr(graph, "adj"):
        raise _unknown(graph)
    place = {node: at for at, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    defaults = graph.graph.get("edge_default", {})  # where networkx keeps a GraphML key's default
    parts = _from_attributed(
        as_nodes(list(place) if ids is None else ids),
        [(place[u], place[v]) for u, v, _ in edges],
        list(dict.fromkeys([*defaults, *(name for *_, data in edges for name in data)])),
        lambda name: [data.get(name, defaults.get(name)) for *_, data in edges],
        weight,
    )
    return replace(parts, positions=_positions([data for _, data in graph.nodes(data=True)]))


def _from_igraph(graph: Any, weight: str | None) -> Parts:
    if not hasattr(graph, "get_edgelist"):
        raise _unknown(graph)
    stated = graph.vertex_attributes()
    names = next((graph.vs[key] for key in ("name", "_nx_name") if key in stated), None)
    nodes = as_nodes(range(graph.vcount()) if names is None else names)
    parts = _from_attributed(
        nodes, graph.get_edgelist(), graph.edge_attributes(), lambda name: graph.es[name], weight
    )
    positions = _positions([vertex.attributes() for vertex in graph.vs]) if stated else None
    return replace(parts, positions=positions, named=names is not None)


def _from_libpysal(weights: Any, weight: str | None) -> Parts:
    if not hasattr(weights, "sparse"):
        raise _unknown(weights)
    ids = weights.unique_ids if hasattr(weights, "unique_ids") else weights.id_order
    return from_matrix(weights.sparse, weight, ids)


def _from_pygsp(graph: Any, weight: str | None) -> Parts:
    if not hasattr(graph, "W"):
        raise _unknown(graph)
    parts = from_matrix(graph.W, weight)
    return replace(parts, positions=planar(getattr(graph, "coords", None)))


def _from_geopandas(frame: Any, weight: str | None) -> Parts:
    if isinstance(frame, pd.DataFrame) and named_ends(list(frame.columns)):
        return _from_pandas(frame, weight)
    if weight not in (None, "auto"):
        raise InputError(
            f"Polygons that touch are joined with weight 1, so {shown(weight)} cannot be the "
            "weight. Leave it unnamed, or build weighted neighbours with libpysal."
        )
    shapely = require("shapely", "geo")
    nodes, geometry = as_nodes(frame.index), frame.geometry.array
    shapes = np.asarray(geometry)
    if (other := (shapely.get_dimensions(shapes) != 2) | shapely.is_empty(shapes)).any():
        raise InputError(
            f"Neighbours by contiguity need polygons, but these rows have none: "
            f"{listed(nodes[other])}. Drop them; for points, use graphs.knn(coordinates)."
        )
    # Unlike shared vertices, this also finds neighbours that overlap or meet in a T.
    source, target = shapely.STRtree(shapes).query(shapes, predicate="intersects")
    once = source < target
    parts = Parts.from_links(source[once], target[once], None, nodes)
    centres = shapely.get_coordinates(shapely.point_on_surface(shapes))
    parts = replace(parts, positions=centres, geometry=geometry.copy())
    return parts.noting(["Joined polygons that share a border or a corner (queen contiguity)."])


def _positions(records: Sequence[Mapping[str, Any]]) -> Array | None:
    """Return the coordinates in the nodes' attributes, if every node has them."""
    names = {plain(name): name for name in (records[0] if records else ())}
    if "pos" in names:
        return planar([record.get(names["pos"]) for record in records])
    for x, y in _COORDINATES:
        if x in names and y in names:
            return planar([(record.get(names[x]), record.get(names[y])) for record in records])
    return None


def planar(coordinates: Any) -> Array | None:
    """Return the first two coordinates, unless they are unfit for drawing."""
    try:
        points = np.array(coordinates, dtype=np.float64)
    except (TypeError, ValueError):
        return None
    if points.ndim != 2 or points.shape[1] < 2 or not np.isfinite(points).all():
        return None
    return points[:, :2] if (points[:, :2] != points[0, :2]).any() else None


_ADAPTERS: dict[str, Callable[[Any, str | None], Parts]] = {
    "geopandas": _from_geopandas,
    "igraph": _from_igraph,
    "libpysal": _from_libpysal,
    "networkx": from_networkx,
    "pandas": _from_pandas,
    "pygsp": _from_pygsp,
}
