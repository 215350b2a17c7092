"""The ids of nodes and the names of classes, with their types."""

from datetime import date, datetime
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from graphfield.errors import InputError
from graphfield.graph.phrases import shown
from graphfield.saving.archive import Archive, Json


def store(archive: Archive, name: str, labels: pd.Index) -> Json:
    """Numbers and times go into the array `name`, and anything else into the manifest."""
    entry = {"names": [_plain(level) for level in labels.names]}
    if isinstance(labels.dtype, np.dtype) and labels.dtype.kind in "biufmM":
        archive[name] = labels.to_numpy()
        return {**entry, "kind": "array"}
    kind = "levels" if isinstance(labels, pd.MultiIndex) else "list"
    return {**entry, "kind": kind, "values": [_plain(label) for label in labels.tolist()]}


def restore(archive: Archive, name: str, entry: Json) -> pd.Index:
    """The inverse of `store`."""
    names = [_label(level) for level in entry["names"]]
    values: Any
    if entry["kind"] == "array":
        values = archive.array(name, "biufmM", None)
    else:
        values = [_label(value) for value in entry["values"]]
    if entry["kind"] == "levels":
        return pd.MultiIndex.from_tuples(values, names=names)
    labels: pd.Index = pd.Index(values, name=names[0], tupleize_cols=False)
    return labels


def _plain(label: Any) -> Json:
    if label is None or isinstance(label, str | bool | float):
        return label
    if isinstance(label, Integral):
        return int(label)
    if isinstance(label, np.bool | np.floating):
        return label.item()
    if isinstance(label, tuple):
        return [_plain(part) for part in label]
    if isinstance(label, date):
        return {"time" if isinstance(label, datetime) else "date": label.isoformat()}
    raise InputError(
        f"Cannot save the id or class {shown(label)}, a {type(label).__name__}: a file holds text, "
        "numbers, dates and tuples of them. Convert them to text and fit again, or use pickle."
    )


def _label(value: Json) -> Any:
    if isinstance(value, list):
        return tuple(map(_label, value))
    if isinstance(value, dict):
        return pd.Timestamp(value["time"]) if "time" in value else date.fromisoformat(value["date"])
    return value
