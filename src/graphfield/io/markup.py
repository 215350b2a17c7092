"""The formats that networkx reads: GraphML, GEXF, GML, and its own edge lists."""

import re
from io import BytesIO
from typing import Any

from graphfield.errors import require
from graphfield.graph.adapters import from_networkx
from graphfield.graph.parts import Parts
from graphfield.graph.spelling import from_text, sorting_order
from graphfield.io.cells import tidy
from graphfield.io.files import decode, reading_as


def read_graphml(data: bytes, weight: str | None) -> Parts:
    """Read GraphML. Where igraph has numbered the nodes n0, n1, …, their names are the ids."""
    networkx = require("networkx", "formats")
    with reading_as("GraphML"):
        graph = networkx.read_graphml(BytesIO(data), force_multigraph=True)
    numbered = all(node == f"n{at}" for at, node in enumerate(graph))
    return _converted(graph, weight, ["name"] if numbered else [])


def read_gexf(data: bytes, weight: str | None) -> Parts:
    """Read GEXF, with the positions of Gephi's layout."""
    networkx = require("networkx", "formats")
    with reading_as("GEXF"):
        graph = networkx.read_gexf(BytesIO(data))
    for _, attributes in graph.nodes(data=True):
        if isinstance(drawing := attributes.get("viz"), dict):
            attributes.update(drawing.get("position", {}))
    return _converted(graph, weight, [])


def read_gml(data: bytes, weight: str | None) -> Parts:
    """Read GML, whose own ids are mere numbers: labels take their place if they are distinct."""
    networkx = require("networkx", "formats")
    # networkx refuses a repeated edge unless the file declares a multigraph.
    text = re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", decode(data), count=1)
    with reading_as("GML"):
        graph = networkx.parse_gml(text, label=None)
    return _converted(graph, weight, ["label", "name"])


def read_attributed_edges(data: bytes, weight: str | None) -> Parts:
    """Read lines such as ``a b {'weight': 2}``, which ``networkx.write_edgelist`` writes."""
    networkx = require("networkx", "formats")
    lines = [line for line in decode(data).split("\n") if not line.startswith("# ")]
    with reading_as("a networkx edge list"):
        graph = networkx.parse_edgelist(lines, comments=None, create_using=networkx.MultiDiGraph)
    parts = _converted(graph, weight, [])
    return parts.arranged(parts.nodes[sorting_order(parts.nodes)])


def _converted(graph: Any, weight: str | None, label_keys: list[str]) -> Parts:
    """Convert a graph, taking as ids the first of these attributes that tells all nodes apart."""
    ids, notes = list(graph), []
    for key in label_keys:
        labels = [label for _, label in graph.nodes(data=key)]
        if None not in labels and len(set(map(str, labels))) == len(labels):
            ids, notes = labels, [f"Took the ids from each node's {key!r}."]
            break
    nodes = from_text([tidy(str(label)) for label in ids])
    return from_networkx(graph, weight, nodes).noting(notes)
