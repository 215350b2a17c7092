"""Read a graph from a file in any supported format."""

import re
from collections.abc import Callable
from os import PathLike
from typing import Any

from graphfield.errors import InputError
from graphfield.graph.adapters import convert
from graphfield.graph.core import Graph
from graphfield.graph.parts import Parts
from graphfield.io import markup, matrices, pajek, spatial
from graphfield.io.edgelist import read_edge_list
from graphfield.io.files import FilePath, decode, extension, naming, read_bytes
from graphfield.io.sheet import WORKBOOKS, Sheet
from graphfield.io.tables import PARQUET, read_parquet

Reader = Callable[[bytes, str | None], Parts]


def read_graph(path: FilePath, nodes: Any = None, weight: str | None = "auto") -> Graph:
    """Read an edge list, a matrix, GraphML, GML, GEXF, Pajek, GAL, GWT or an R-INLA graph.

    Ids keep their spelling, and become integers only if every one is a plain integer. The
    graph's `notes` say how the file was understood.

    Args:
        path: The file. Its extension names the format; .gz, .bz2 or .xz may follow.
        nodes: All ids, in the order wanted; those in no edge are islands. For a matrix without
            ids, the names of its rows.
        weight: The column or attribute that holds the weights. ``"auto"`` takes one whose name
            says that it is a similarity, or the third of three columns without a header. None
            gives every edge weight 1.
    """
    with naming(path):
        data = read_bytes(path)
        reader = _BY_EXTENSION.get(extension(path)) or _by_opening(data)
        return Graph(reader(data, weight), nodes)


def as_graph(source: Any) -> Graph:
    """Return the `Graph` that a path, a `Graph`, or anything that `Graph` takes stands for."""
    if isinstance(source, str | PathLike):
        return read_graph(source)
    return source if isinstance(source, Graph) else Graph(source)


def _by_opening(data: bytes) -> Reader:
    opening = data[:4096].removeprefix(b"\xef\xbb\xbf")
    return next((read for start, read in _BY_OPENING if re.match(start, opening)), _read_text)


def _read_text(data: bytes, weight: str | None) -> Parts:
    return _read_sheet(Sheet(decode(data)), weight)


def _read_sheet(sheet: Sheet, weight: str | None) -> Parts:
    return matrices.read_square(sheet, weight) or read_edge_list(sheet, weight)


def _refuse(data: bytes, weight: str | None) -> Parts:
    raise InputError(
        "This format cannot be read as a graph. Export the edges as CSV or GraphML; for "
        "polygons, use Graph(geopandas.read_file(path)) or export a GAL file."
    )


_BY_EXTENSION: dict[str, Reader] = {
    ".gal": spatial.read_gal,
    ".gwt": spatial.read_gwt,
    ".gexf": markup.read_gexf,
    ".gml": markup.read_gml,
    ".graphml": markup.read_graphml,
    ".mtx": matrices.read_matrix_market,
    ".npy": matrices.read_npy,
    ".npz": matrices.read_npz,
    **dict.fromkeys(WORKBOOKS, lambda data, weight: _read_sheet(Sheet.from_workbook(data), weight)),
    **dict.fromkeys(PARQUET, lambda data, weight: convert(read_parquet(data), weight)),
    **dict.fromkeys(
        [".dot", ".geojson", ".gpkg", ".gv", ".json", ".mat", ".ods", ".shp", ".xls", ".zip"],
        _refuse,
    ),
}

# Formats that go by many extensions, or share theirs with edge lists.
_BY_OPENING: list[tuple[bytes, Reader]] = [
    (rb"%%MatrixMarket", matrices.read_matrix_market),
    (rb"(?i)(\s|%.*\n)*\*(vertices|nodes|network)\b", pajek.read_pajek),
    (rb"(?s)\s*(?=<).*<graphml", markup.read_graphml),
    (rb"(?s)\s*(?=<).*<gexf", markup.read_gexf),
    (rb"(\s|#.*\n)*\d+[ \t]*[\r\n]\s*\d+[ \t]+\d+\s", spatial.read_inla),
    (rb"(\s|#.*\n)*\S+ \S+ \{.*\}", markup.read_attributed_edges),
]
