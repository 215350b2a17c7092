"""The rows of y, and other arguments lined up with them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphfield.arrays import Array, Indices
from graphfield.errors import InputError
from graphfield.graph.ids import locate
from graphfield.graph.phrases import counted, listed, shown


class Aligned(NamedTuple):
    """A table with a row for each observation, and if it came so, one for each node."""

    by_row: pd.DataFrame
    by_node: pd.DataFrame | None


@dataclass(frozen=True, eq=False)
class Rows:
    """All rows of y, and which of them are observations."""

    ids: pd.Index
    """The graph's nodes."""
    given: pd.Series
    positions: Indices
    """The node of each given row."""
    keyed: bool
    """Whether y came with ids."""
    kept: Indices

    @property
    def values(self) -> pd.Series:
        """The observations."""
        return self.given.iloc[self.kept]

    @property
    def nodes(self) -> Indices:
        """The node of each observation."""
        return self.positions[self.kept]

    def place(self, at: Any) -> str:
        """Name an observation for a message."""
        node = self.nodes[at]
        repeated = np.count_nonzero(self.positions == node) > 1
        return f"node {shown(self.ids[node])}" + (f" (row {self.kept[at] + 1})" if repeated else "")

    def refuse(self, bad: Any, name: str, values: Any, rule: str) -> None:
        """Raise an error that names the first bad observation, if there is one."""
        if np.any(bad):
            at = int(np.argmax(bad))
            value = np.asarray(values)[at]
            found = "missing" if pd.isna(value) else shown(value).removesuffix(".0")
            raise InputError(f"{name} is {found} at {self.place(at)}. {rule}")

    def numbers(self, values: pd.Series, name: str) -> Array:
        """A value for each observation, as finite floats."""
        if values.dtype.kind in "cmM":
            raise InputError(f"{name} has the type {values.dtype}. Convert it to real numbers.")
        numbers = as_floats(values)
        rule = "It must be a finite number: correct it, or leave that observation out."
        self.refuse(~np.isfinite(numbers), name, values, rule)
        return numbers

    def column(self, source: Any, name: str) -> pd.Series:
        """One value for each observation, from a single value or as in `align`."""
        if np.ndim(source) == 0 and not isinstance(source, Mapping):
            return pd.Series([source]).repeat(len(self.kept))
        table = self.align(source, name).by_row
        if table.shape[1] != 1:
            raise InputError(f"{name} has {table.shape[1]} columns. Give it one.")
        return table.iloc[:, 0]

    def align(self, source: Any, name: str) -> Aligned:
        """Line up a table that has a row for each node, or for each row of y."""
        table, keyed = as_table(source, name)
        n, index = len(self.ids), table.index
        if keyed and index.equals(pd.RangeIndex(len(index))) and not index.equals(self.given.index):
            keyed = bool(index.isin(self.ids).all()) and len(index) <= n  # else they are no ids
        if keyed and self.keyed and index.equals(self.given.index):
            positions, by_row = self.positions, table.iloc[self.kept]
            whole = len(index) == n and index.is_unique
            return Aligned(by_row, table.iloc[np.argsort(positions)] if whole else None)
        if keyed:
            return self._by_id(table, name)
        in_node_order = np.array_equal(self.positions, np.arange(n))
        if len(table) == n == len(self.given) and not in_node_order:
            raise InputError(
                f"{name} has no ids, and could follow the graph's nodes or the rows of y, which "
                "are in another order. Give it as a Series or DataFrame indexed by id."
            )
        if len(table) == n:
            return Aligned(table.iloc[self.nodes], table)
        if len(table) not in (len(self.given), len(self.kept)):
            raise InputError(
                f"{name} has {counted(len(table), 'row')}, but the graph has {counted(n, 'node')} "
                f"and y has {counted(len(self.kept), 'observation')}. Give one row for each."
            )
        return Aligned(table if len(table) == len(self.kept) else table.iloc[self.kept], None)

    def _by_id(self, table: pd.DataFrame, name: str) -> Aligned:
        positions = pd.Index(locate(self.ids, table.index))
        if not positions.is_unique:
            raise InputError(
                f"{name} repeats the ids {listed(table.index[positions.duplicated()].unique())}. "
                "Give it one row for each node, or exactly the index of y."
            )
        by_node = table.set_axis(positions).reindex(range(len(self.ids)))
        only_observed = len(table) < len(self.ids) and positions.isin(self.positions).all()
        return Aligned(by_node.iloc[self.nodes], None if only_observed else by_node)


def read_rows(ids: pd.Index, y: Any) -> Rows:
    """Find the node of each value of y. Only None and NaN mean unobserved."""
    table, keyed = as_table({} if y is None else y, "y")
    if table.shape[1] != 1:
        raise InputError(f"y has {table.shape[1]} columns. Give one, or use gf.fit_many.")
    if not keyed and len(table) != len(ids):
        raise InputError(
            f"y has {counted(len(table), 'value')}, but the graph has {counted(len(ids), 'node')}. "
            "Give one for each node, NaN where it is unobserved, or a Series indexed by id."
        )
    given = table.iloc[:, 0].infer_objects()
    positions = locate(ids, given.index) if keyed and len(given) else np.arange(len(given))
    return Rows(ids, given, positions, keyed, np.flatnonzero(given.notna()))


def as_table(source: Any, name: str) -> tuple[pd.DataFrame, bool]:
    """Any of the accepted containers as a DataFrame, and whether its index holds ids."""
    if isinstance(source, Mapping):
        index = pd.Index(list(source), tupleize_cols=False)
        source = pd.Series(list(source.values()), index, dtype=object).infer_objects()
    if isinstance(source, pd.Series):
        return source.to_frame("x0" if source.name is None else source.name), True
    if isinstance(source, pd.DataFrame):
        return source, True
    if isinstance(source, np.ma.MaskedArray):
        source = np.where(np.ma.getmaskarray(source), None, source.data)  # type: ignore[call-overload]
    if isinstance(source, pd.api.extensions.ExtensionArray):
        return pd.DataFrame({"x0": source}), False
    # Objects, so that a list of words and NaN does not become a list of words and "nan".
    array = source if isinstance(source, np.ndarray) else np.array(source, dtype=object)
    if array.ndim not in (1, 2):
        raise InputError(
            f"{name} must be an array, or a Series or mapping keyed by id, not {shown(source)}."
        )
    return pd.DataFrame(array).add_prefix("x").infer_objects(), False


def as_floats(values: pd.Series) -> Array:
    """The values as floats, with NaN where they are no numbers."""
    plain = values if values.dtype.kind in "biuf" else values.astype(object)
    return np.asarray(pd.to_numeric(plain, errors="coerce").to_numpy(float, na_value=np.nan))
