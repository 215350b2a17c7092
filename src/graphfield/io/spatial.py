"""Lists of neighbouring areas: GeoDa's GAL and GWT, and R-INLA's graph files."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphfield.errors import InputError
from graphfield.graph.columns import as_weights, choose_weight
from graphfield.graph.parts import Parts
from graphfield.graph.phrases import counted, listed, shown
from graphfield.graph.spelling import as_nodes, from_text, match
from graphfield.io.cells import tidy
from graphfield.io.files import decode
from graphfield.limits import check_graph_size


def read_gal(data: bytes, weight: str | None) -> Parts:
    r"""Read a GAL file: a header, then each id with the number and ids of its neighbours.

    >>> read_gal(b"0 2 map FIPS\n01003 1\n01001\n01001 1\n01003\n", "auto").nodes.tolist()
    ['01003', '01001']
    """
    choose_weight([], weight)  # refuses a named weight, as the file has none
    n, body = _header(data)
    return _neighbour_lists(n, body.split())


def read_inla(data: bytes, weight: str | None) -> Parts:
    """Read an R-INLA graph: the number of nodes, then lists as in GAL, numbered from 1 or 0."""
    choose_weight([], weight)  # refuses a named weight, as the file has none
    lines = (line.partition("#")[0] for line in decode(data).split("\n"))
    count, *words = " ".join(lines).split() or [""]
    n = count_in(count, "the number of nodes")
    parts = _neighbour_lists(n, words)
    ids = parts.nodes
    if ids.dtype.kind != "i" or ids.min() not in (0, 1) or ids.max() - ids.min() != n - 1:
        raise InputError(
            f"An R-INLA graph numbers its nodes from 1 to {n}, but these are {listed(ids)}. "
            "For other ids, use a GAL file."
        )
    return parts.arranged(ids.sort_values())


def read_gwt(data: bytes, weight: str | None) -> Parts:
    """Read a GWT file: a header, then a link and its distance on each line."""
    n, body = _header(data)
    rows = []
    for number, line in enumerate(body.split("\n"), start=2):
        if len(fields := line.split()) == 3:
            rows.append(fields)
        elif fields:
            raise InputError(f"Line {number} should hold two ids and a distance. Correct it.")
    source, target, third = np.array(rows, dtype=object).reshape(-1, 3).T
    flat, spellings = pd.factorize(np.concatenate([source, target]))
    codes, ids = flat.reshape(2, -1), from_text(spellings)
    if len(ids) > n:
        raise InputError(f"The header promises {n} nodes, but there are {len(ids)}. Correct it.")

    values, notes = None, []
    if weight not in (None, "auto"):
        values = as_weights(pd.Series(third), codes, ids)
        notes.append("Took the weights from the third column.")
    elif weight == "auto" and len(set(third)) > 1:
        notes.append(
            "Gave every edge weight 1, since a GWT file's third column is usually a distance. "
            "If it is a similarity, ask for it with weight='weight' or --weight weight."
        )
    if len(ids) < n:
        notes.append(f"The file counts {counted(n - len(ids), 'island')} that it does not name.")
    return Parts.from_links(codes[0], codes[1], values, ids).noting(notes)


def count_in(word: str, meaning: str) -> int:
    """Return a word as a count of nodes, within the limit."""
    if not (word.isascii() and word.isdigit() and len(word) < 100):
        raise InputError(
            f"Found {shown(word)} where {meaning} belongs. Check that the file is complete, "
            "and that its extension fits its format."
        )
    check_graph_size(int(word))
    return int(word)


def _header(data: bytes) -> tuple[int, str]:
    """Split off the first line, which is either ``n`` or ``0 n layer id_column``."""
    header, _, body = tidy(decode(data)).partition("\n")
    fields = header.split() or [""]
    count = fields[1] if len(fields) > 1 and fields[0] == "0" else " ".join(fields)
    return count_in(count, "the number of nodes"), body


def _neighbour_lists(n: int, words: list[str]) -> Parts:
    ids, counts, neighbours = [], [], []
    at = 0
    while at < len(words):
        count = count_in("".join(words[at + 1 : at + 2]), f"the count for {shown(words[at])}")
        if at + 2 + count > len(words):
            raise InputError(
                f"The file ends among the {count} neighbours of {shown(words[at])}. "
                "Check that it is complete."
            )
        ids.append(words[at])
        counts.append(count)
        neighbours += words[at + 2 : at + 2 + count]
        at += 2 + count
    if len(ids) != n:
        raise InputError(
            f"The header promises {counted(n, 'node')}, but there are {len(ids):,}. "
            "Check that the file is complete, and each count of neighbours right."
        )
    named, mentioned = as_nodes(ids), pd.Index(neighbours, dtype=object)
    target = match(named, mentioned)
    if len(unknown := mentioned[target < 0].unique()):
        raise InputError(
            f"These neighbours have no entry of their own: {listed(unknown)}. "
            "Add one, or correct the id."
        )
    parts = Parts.from_links(np.repeat(np.arange(n), counts), target, None, named)
    return replace(parts, nodes=from_text(ids))
