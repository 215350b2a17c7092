"""Which columns of a table of edges hold the two ends and the weight."""

import re
from collections.abc import Callable, Hashable, Sequence
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Array, Indices
from graphfield.errors import InputError
from graphfield.graph.phrases import edge, listed, shown

_ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("src", "tgt"),
    ("source", "destination"),
    ("origin", "destination"),
    ("origin", "dest"),
    ("focal", "neighbor"),
    ("head", "tail"),
    ("row", "col"),
    ("u", "v"),
    ("i", "j"),
)
_SIMILARITIES = (
    "weight",
    "weights",
    "edgeweight",
    "w",
    "wt",
    "similarity",
    "affinity",
    "strength",
    "combinedscore",
)
_BOOKKEEPING = {"", "id", "key", "label", "type", "timeset", "interval", "networkxkey"}


def plain(name: Hashable) -> str:
    """Return a column's name in lower case, without spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name)).casefold()


def find_name(names: Sequence[Hashable], wanted: Hashable) -> Hashable:
    """Return the one name that is `wanted`, but for case and padding.

    >>> find_name(["node", "Speed"], "speed")
    'Speed'
    """
    key = str(wanted).strip().casefold()
    folded = {name: str(name).strip().casefold() for name in names}
    found = [name for name in names if name == wanted]
    found = found or [name for name in names if folded[name] == key]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"More than one column answers to {shown(wanted)}: {listed(found)}. "
            "Give each its own name, and spell it exactly."
        )
    close = get_close_matches(key, folded.values())
    near = [shown(name) for name in names if folded[name] in close]
    guess = f" Did you mean {' or '.join(near)}?" if near else ""
    raise InputError(
        f"There is no column {shown(wanted)}.{guess} "
        + (f"The choices are {listed(names, 12)}." if names else "There is none to choose.")
    )


def named_ends(names: Sequence[Hashable]) -> tuple[int, int] | None:
    """Return the places of two columns whose names say that they are an edge's ends.

    >>> named_ends(["Id", "FromNodeId", "ToNodeId"])
    (1, 2)
    """
    keys = [re.sub(r"^(node|id)|(node)?(id)?$", "", plain(name)) for name in names]
    for first, second in _ENDS:
        if first in keys and second in keys:
            return keys.index(first), keys.index(second)
    # Numbered names, as in protein1 and protein2, count only at the front: x1 and x2 may follow.
    keys = [plain(name) for name in names[:3]]
    for at, (first, second) in enumerate(pairwise(keys)):
        if first[:-1] == second[:-1] != "" and first[-1] + second[-1] in ("12", "ab", "ij"):
            return (at, at + 1) if at == 0 or _is_aside(names[0]) else None
    return None


def _is_aside(name: Hashable) -> bool:
    return is_similarity(name) or plain(name) in {*_BOOKKEEPING, "unnamed0", "edge", "edgeid"}


def is_similarity(name: Hashable) -> bool:
    """Tell whether a column's name says that it holds weights."""
    return plain(name) in _SIMILARITIES


def choose_weight(names: Sequence[Hashable], weight: Any) -> tuple[Hashable | None, list[str]]:
    """Return which of an edge's other columns is its weight, if any, and a note that says so.

    >>> choose_weight(["km", "Weight"], "auto")
    ('Weight', ["Took the weights from 'Weight'."])
    """
    keys = {plain(name): name for name in reversed(names)}
    if weight is None:
        return None, []
    if weight != "auto":
        chosen = find_name(names, weight)
    elif known := [keys[key] for key in _SIMILARITIES if key in keys]:
        chosen = known[0]
    elif unused := [name for name in names if plain(name) not in _BOOKKEEPING]:
        return None, [
            f"Gave every edge weight 1, and did not use {listed(unused)}. If one is a similarity, "
            "name it with weight= or --weight."
        ]
    else:
        return None, []
    return chosen, [f"Took the weights from {shown(chosen)}."]


def as_weights(
    column: pd.Series, ends: Indices, ids: pd.Index, is_word: Callable[[str], bool] = bool
) -> Array:
    """Return a column of weights as floats, or name the first edge that has something else.

    `ends` is a 2 × m array of places in `ids`. `is_word` tells the cell to blame from numbers
    in a local notation.
    """
    if column.dtype.kind not in "biufO":
        raise InputError(f"Weights are real numbers, not {column.dtype}. Name another column.")
    numbers = pd.to_numeric(column, errors="coerce")
    stray = (numbers.isna() & column.notna()).to_numpy()
    if stray.any():
        places = np.flatnonzero(stray)
        at = next((at for at in places if is_word(str(column.iloc[at]))), places[0])
        raise InputError(
            f"Edge {edge(ids, *ends[:, at])} has weight {shown(column.iloc[at])}, "
            "which is not a number. Correct it, or name another column as the weight."
        )
    return numbers.to_numpy(dtype=np.float64, na_value=np.nan)
