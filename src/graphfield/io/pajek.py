"""Pajek networks.

networkx's reader needs a line for every vertex, merges vertices that share a label, and takes
lists of neighbours for weighted edges, so this one follows the format itself.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from graphfield.errors import InputError
from graphfield.graph.adapters import planar
from graphfield.graph.columns import choose_weight
from graphfield.graph.parts import Parts
from graphfield.graph.phrases import shown
from graphfield.graph.spelling import from_text
from graphfield.io.cells import tidy
from graphfield.io.files import decode
from graphfield.io.spatial import count_in

_FIELD = re.compile(r'"[^"]*"|\S+')
_SECTIONS = "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"


def read_pajek(data: bytes, weight: str | None) -> Parts:
    r"""Read a .net file. Ids are the labels if each vertex has its own, and otherwise 1…n.

    >>> read_pajek(b'*Vertices 2\n1 "Ann Lee"\n2 Bo\n*Edges\n1 2 0.5\n', "auto").nodes.tolist()
    ['Ann Lee', 'Bo']
    """
    n, section, row = 0, "", 0
    vertices: dict[int, list[str]] = {}
    links: list[tuple[int, int, float]] = []
    for number, line in enumerate(decode(data).split("\n"), start=1):
        fields = _FIELD.findall(line)
        if not fields or fields[0].startswith("%") or fields[0].lower() == "*network":
            continue
        try:
            if fields[0].lower() in ("*vertices", "*nodes") and not section:
                section, n = "*vertices", count_in("".join(fields[1:2]), "the number of vertices")
            elif fields[0].lower() in _SECTIONS and section:
                section, row = fields[0].lower(), 0
            elif section == "*vertices":
                vertices[_place(fields[0], n)] = fields[1:]
            else:
                row += 1
                links += _links(section, fields, row, n)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(
                f"Line {number}, {shown(line.strip())}, does not fit a Pajek network of {n} "
                "vertices. The file holds *Vertices n, and then *Edges or *Arcs between 1…n."
            ) from error

    labels = {at: tidy(fields[0].strip('"')) for at, fields in vertices.items() if fields}
    labelled = len(set(labels.values()) - {""}) == n
    nodes = from_text([labels[at] for at in range(n)]) if labelled else pd.RangeIndex(1, n + 1)
    source, target, values = np.array(links).reshape(-1, 3).T
    weighted = weight not in (None, "auto") or (values != 1).any()
    chosen, notes = choose_weight(["weight"] if weighted else [], weight)
    if labels and not labelled:
        notes.append("Took the vertices' numbers as ids, since not each has a label of its own.")
    ends = source.astype(np.intp), target.astype(np.intp)
    parts = Parts.from_links(*ends, values if chosen else None, nodes).noting(notes)
    if len(vertices) == n:
        parts = replace(parts, positions=planar([vertices[at][1:3] for at in range(n)]))
    return parts


def _place(word: str | int, n: int) -> int:
    if not 1 <= int(word) <= n:
        raise ValueError(word)
    return int(word) - 1


def _links(section: str, fields: list[str], row: int, n: int) -> list[tuple[int, int, float]]:
    if section == "*matrix" and len(fields) == n:
        values = enumerate(map(float, fields))
        return [(_place(row, n), at, value) for at, value in values if value]
    if section.endswith("list"):
        return [(_place(fields[0], n), _place(word, n), 1.0) for word in fields[1:]]
    if section in ("*edges", "*arcs"):
        source, target, *rest = fields
        # Drawing options, such as "c Blue", come in pairs and may stand in the weight's place.
        unweighted = not rest or (len(rest) > 1 and re.fullmatch(r"[A-Za-z]{1,2}\d?", rest[0]))
        return [(_place(source, n), _place(target, n), 1.0 if unweighted else float(rest[0]))]
    raise ValueError(section)
