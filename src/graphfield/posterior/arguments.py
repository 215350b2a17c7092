"""The arguments of a posterior's methods, checked and turned into arrays."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Array, Indices
from graphfield.data.dataset import Dataset
from graphfield.data.rows import as_table
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.graph.ids import locate
from graphfield.graph.phrases import counted, shown


def whole_number(name: str, value: Any) -> int:
    """Refuse anything but a whole number of at least 0."""
    if not isinstance(value, Integral) or value < 0:
        raise InputError(f"{name} must be a whole number of at least 0, not {shown(value)}.")
    return int(value)


def positions(graph: Graph, ids: Any) -> Indices:
    """The places in the graph of some ids, or of one."""
    return locate(graph.nodes, ids if pd.api.types.is_list_like(ids) else [ids])


def thresholds(threshold: Any, n: int) -> Array:
    """One number, or one for each of n nodes."""
    values = pd.to_numeric(np.ravel(threshold), errors="coerce").astype(float)
    if len(values) not in (1, n) or np.isnan(values).any():
        raise InputError("The threshold must be one number, or one for each node in order.")
    return np.asarray(values)


def design_at(data: Dataset, at: Indices, covariates: Any) -> Array:
    """The design for these covariates, with a row for each of the graph's nodes `at`."""
    return data.encoding.design(_rows_for(data, at, covariates), data.graph.nodes[at])


def _rows_for(data: Dataset, at: Indices, covariates: Any) -> pd.DataFrame:
    names = list(data.encoding.levels)
    if not names:
        raise InputError("The fit had no covariates. Leave them out, or fit with them.")
    table, keyed = as_table(covariates, "covariates")
    if not keyed and table.shape[1] == len(names):
        table = table.set_axis(names, axis=1)
    counted_rows = len(table) == len(at) and table.index.equals(pd.RangeIndex(len(at)))
    if keyed and not counted_rows:
        places = pd.Index(positions(data.graph, table.index))
        if places.is_unique:
            return table.set_axis(places).reindex(at)
        if not np.array_equal(places, at):
            raise InputError("The covariates repeat ids, so they must list the ids asked for.")
    if len(table) != len(at):
        raise InputError(
            f"covariates has {counted(len(table), 'row')} for {counted(len(at), 'id')}. "
            "Give one row for each."
        )
    return table
