"""Ids as an index, and the spellings under which two ids are the same."""

import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Indices
from graphfield.errors import InputError
from graphfield.graph.phrases import listed

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_WHOLE_NUMBER = re.compile(r"0*([0-9]+?)(?:\.0+)?")
_EXPONENTIAL = re.compile(r"[0-9](?:\.[0-9]+)?e\+[01][0-9]")
"""R writes 100000 as 1e+05. Excel's 3.6E+10, with a capital, has lost digits."""


def as_index(ids: Any) -> pd.Index:
    """Return ids as a flat index, in which a tuple is one id."""
    if isinstance(ids, pd.MultiIndex):
        return ids.to_flat_index()
    if isinstance(ids, str) or not np.iterable(ids) or getattr(ids, "ndim", 1) != 1:
        raise InputError(f"Ids come as a flat list, not as this {type(ids).__name__}.")
    if not isinstance(ids, pd.Index | pd.Series | np.ndarray | range):
        ids = list(ids)
    index: pd.Index = pd.Index(ids, tupleize_cols=False)
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(np.asarray(index))
    return index.infer_objects().rename(None)


def as_nodes(ids: Any) -> pd.Index:
    """Return ids as the index of a graph's nodes: none missing and none repeated."""
    nodes = as_index(ids)
    if nodes.hasnans:
        raise InputError(f"Node number {nodes.isna().argmax() + 1} has no id. Give it one.")
    if not nodes.is_unique:
        repeated = listed(nodes[nodes.duplicated()].unique())
        raise InputError(f"These ids name more than one node: {repeated}. List each id once.")
    return nodes


def from_text(ids: Any) -> pd.Index:
    """Return ids read from a file: as integers if every one is a plain integer, else as spelt.

    >>> from_text(["7", "10"]).tolist(), from_text(["07", "10"]).tolist()
    ([7, 10], ['07', '10'])
    """
    text = np.asarray(ids, dtype=object)
    return pd.Index(text.astype(np.int64) if all(map(_PLAIN_INTEGER.fullmatch, text)) else text)


def sorting_order(ids: pd.Index) -> Indices:
    """Return the order that sorts ids, by their text where they cannot be compared."""
    if ids.dtype.kind != "O" or getattr(ids.dtype, "storage", None) == "pyarrow":
        return ids.argsort()
    values = ids.tolist()  # Python sorts its own objects several times as fast as NumPy does
    try:
        return np.array(sorted(range(len(values)), key=values.__getitem__), dtype=np.intp)
    except TypeError:
        return np.argsort([str(value) for value in values], kind="stable")


def bare(label: Hashable) -> Hashable:
    """Return what is left of an id after a spreadsheet has had it, as text.

    >>> bare("01001"), bare(1001), bare(1001.0), bare(" a7 "), bare("1.10")
    ('1001', '1001', '1001', 'a7', '1.10')
    """
    if isinstance(label, float | np.floating):
        # Beyond 2^53 a float has lost digits, and may have been any of several integers.
        number = float(label)
        return str(int(number)) if number.is_integer() and abs(number) < 2**53 else str(label)
    if not isinstance(label, str | int | np.integer):
        return label
    text = str(label).strip()
    if _EXPONENTIAL.fullmatch(text):
        return bare(float(text))
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def match(nodes: pd.Index, ids: pd.Index) -> Indices:
    """Return the position of each id among the nodes, or -1 where there is no certain one.

    Another spelling is certain if it fits one node only, and no other id claims that node.

    >>> match(pd.Index(["01001", "01003"]), pd.Index([1003, 1005, 1003])).tolist()
    [1, -1, 1]
    """
    positions = nodes.get_indexer(ids)
    missed = (positions < 0) & np.asarray(ids.notna())
    if not missed.any() or (nodes.dtype.kind in "iu" and ids.dtype.kind in "iu"):
        return positions
    codes, spellings = pd.factorize(ids[missed])
    keys = bare_index(nodes)
    single = np.flatnonzero(~keys.duplicated(keep=False))
    found = np.append(single, -1)[keys[single].get_indexer(bare_index(spellings))]
    found[pd.Index(found).duplicated(keep=False) | np.isin(found, positions)] = -1
    positions[missed] = found[codes]
    return positions


def bare_index(ids: pd.Index) -> pd.Index:
    """Return `bare` of each id."""
    index: pd.Index = pd.Index(list(map(bare, ids.tolist())), dtype=object, tupleize_cols=False)
    return index
