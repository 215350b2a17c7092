"""The graph: its weights, ids, notes and map."""

from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from graphfield.graph.core import Graph
from graphfield.graph.parts import Parts
from graphfield.graph.weights import canonical
from graphfield.saving import labels
from graphfield.saving.archive import Archive, Json, expect


def store(archive: Archive, graph: Graph) -> Json:
    """Each edge is stored once, so that no file can hold an asymmetric graph."""
    upper = sparse.triu(graph.adjacency, format="coo")
    archive["graph/edges"], archive["graph/weights"] = np.stack(upper.coords), upper.data
    if graph.positions is not None:
        archive["graph/positions"] = graph.positions
    return {
        "ids": labels.store(archive, "graph/ids", graph.nodes),
        "named": graph.named,
        "notes": list(graph.notes),
        "polygons": None if graph.geometry is None else _store_polygons(archive, graph.geometry),
    }


def restore(archive: Archive, entry: Json) -> Graph:
    """The inverse of `store`. Polygons only serve to draw, so without GeoPandas they are left."""
    nodes = labels.restore(archive, "graph/ids", entry["ids"])
    n, weights = len(nodes), archive.floats("graph/weights", "edge")
    low, high = archive.positions("graph/edges", n, None, "edge")
    expect(nodes.is_unique, "ids are repeated")
    expect(np.all((low < high) & (weights > 0) & np.isfinite(weights)), "an edge is invalid")
    upper = sparse.csr_array((weights, (low, high)), shape=(n, n))
    positions = archive.floats("graph/positions", n, 2) if "graph/positions" in archive else None
    polygons = None
    if entry["polygons"] is not None and find_spec("geopandas"):
        polygons = _restore_polygons(archive, entry["polygons"], n)
    notes, named = tuple(map(str, entry["notes"])), bool(entry["named"])
    return Graph(Parts(canonical(upper + upper.T), nodes, notes, positions, polygons, named))


def _store_polygons(archive: Archive, polygons: Any) -> Json:
    shapes = [polygon.wkb for polygon in polygons]
    archive["graph/polygons"] = np.frombuffer(b"".join(shapes), np.uint8)
    archive["graph/polygon_ends"] = np.cumsum([len(shape) for shape in shapes])
    return {"crs": None if polygons.crs is None else polygons.crs.to_wkt()}


def _restore_polygons(archive: Archive, entry: Json, n: int) -> Any:
    from geopandas import GeoSeries

    joined = archive.array("graph/polygons", "u", None).tobytes()
    ends = archive.array("graph/polygon_ends", "i", n)
    shapes = [joined[start:end] for start, end in pairwise([0, *ends])]
    return GeoSeries.from_wkb(shapes, crs=entry["crs"]).array
