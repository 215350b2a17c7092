"""Join the ids of data to the nodes of a graph."""

from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Indices
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.graph.phrases import counted, listed, shown
from graphfield.graph.spelling import as_index, bare_index, from_text, match, sorting_order


def locate(nodes: pd.Index, ids: Any) -> Indices:
    """Return the position among the nodes of each id. Ids may repeat.

    An id in another spelling, such as 1001.0 for "01001", is matched where that is certain.

    >>> locate(pd.Index(["01001", "01003"]), [1003, 1001, 1003]).tolist()
    [1, 0, 1]
    """
    ids = _stated(ids)
    positions = match(nodes, ids)
    if (positions < 0).any():
        missing = ids[positions < 0].unique()
        cause = _misspelling(nodes, missing) or _miscounting(nodes, ids)
        raise InputError(
            f"The graph lacks {counted(len(missing), 'id')}: {listed(missing)}. "
            f"{cause or f'Its own are {listed(nodes, most=3)}.'} To keep nodes that are in no "
            "edge as islands, list all ids in nodes= when you build the graph."
        )
    return positions


def with_rows(graph: Graph, ids: Any) -> Graph:
    """Return the graph with an island for each id of a table that is in no edge.

    Stops where the table seems to be about another graph, or to number its nodes otherwise.

    >>> graph = Graph(pd.DataFrame({"source": ["a", "c"], "target": ["c", "d"]}))
    >>> with_rows(graph, ["a", "b", "c"]).nodes.tolist()
    ['a', 'b', 'c', 'd']
    """
    ids = _stated(ids)
    if not graph.named:
        return _numbered(graph, ids)
    missed = match(graph.nodes, ids) < 0
    if not missed.any():
        return graph
    islands = ids[missed].unique()
    cause = _misspelling(graph.nodes, islands) or _miscounting(graph.nodes, ids)
    if cause or missed.mean() > 0.5:
        cause = cause or (
            f"Its own are {listed(graph.nodes, most=3)}. Check that the two files belong "
            "together, and name the column of ids with --id."
        )
        raise InputError(
            f"The graph lacks the id in {missed.sum():,} of the table's "
            f"{counted(len(ids), 'row')}: {listed(islands)}. {cause}"
        )
    return Graph(graph, nodes=_joined(graph.nodes, islands)).with_note(
        f"Added {counted(len(islands), 'island')} for ids of the table that are in no edge: "
        f"{listed(islands)}."
    )


def _stated(ids: Any) -> pd.Index:
    index = as_index(ids)
    if index.hasnans:
        raise InputError(f"Row {index.isna().argmax() + 1} has no id. Fill it in, or drop the row.")
    return index


def _integers(ids: pd.Index) -> Indices | None:
    """Return the distinct ids as integers, if that is what they all spell."""
    ids = ids.unique()
    if ids.dtype.kind not in "iu":
        ids = from_text(bare_index(ids).map(str))
    return ids.to_numpy(np.int64) if ids.dtype.kind in "iu" and len(ids) else None


def _numbered(graph: Graph, ids: pd.Index) -> Graph:
    """Number a matrix's rows as the table does. A matrix has all its nodes, so none is added."""
    n, numbers = len(graph), _integers(ids)
    first = int(numbers is not None and numbers.max() == n)
    if numbers is None or numbers.min() < first or numbers.max() > n:
        raise InputError(
            f"The graph is a matrix without ids, so the table's ids must number its {n:,} rows, "
            f"from 0 to {n - 1} or from 1 to {n}; but they are {listed(ids.unique())}. Add a "
            "column of row numbers and name it with --id, or put the ids into the matrix."
        )
    graph = Graph(graph, nodes=range(first, n + first))
    return graph.with_note(f"Took the table's ids as rows of the matrix, counted from {first}.")


def _misspelling(nodes: pd.Index, missing: pd.Index) -> str | None:
    """Explain ids that resemble nodes too closely to be islands, yet are not certainly theirs."""
    if nodes.dtype.kind in "iu" and missing.dtype.kind in "iu":
        return None
    keys, wanted = (
        bare_index(ids).map(lambda key: str(key).casefold()) for ids in (nodes, missing)
    )
    alike = wanted.isin(keys)
    if not alike.any():
        return None
    at = int(alike.argmax())
    rivals = " or ".join(map(shown, nodes[keys == wanted[at]][:5]))
    return (
        f"{shown(missing[at])} may be its {rivals}, but that is not certain. "
        "Spell the ids as the graph does."
    )


def _miscounting(nodes: pd.Index, ids: pd.Index) -> str | None:
    """Explain ids that fit the graph better once one is added or taken away."""
    own, given = _integers(nodes), _integers(ids)
    if own is None or given is None:
        return None
    if own.min() == 0 < given.min() and given.max() > own.max():
        shift, bases = -1, "from 0 and the data from 1. Subtract 1 from"
    elif given.min() == 0 < own.min() and given.max() < own.max():
        shift, bases = 1, "from 1 and the data from 0. Add 1 to"
    else:
        return None
    fitting = np.isin(given + shift, own).sum()
    if fitting <= max(np.isin(given, own).sum(), len(given) / 2):
        return None
    return f"The graph seems to count its nodes {bases} the data's ids."


def _joined(nodes: pd.Index, islands: pd.Index) -> pd.Index:
    """Return both as ids of one type, sorted if the nodes were."""
    ordered = nodes.is_monotonic_increasing
    if nodes.dtype.kind in "iu" and islands.dtype.kind not in "iu":
        # Whole numbers join in the graph's spelling, unless that would merge two of them.
        numbers = _integers(islands)
        if numbers is not None and (whole := pd.Index(numbers)).is_unique:
            islands = whole
        else:
            nodes, ordered = nodes.astype(str), False
    if nodes.inferred_type == "string":
        islands = islands.astype(str)
    joined = nodes.append(islands)
    return joined[sorting_order(joined)] if ordered else joined
