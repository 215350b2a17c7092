"""Covariates as a standardised design, and coefficients back in the user's units."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Array
from graphfield.data.rows import Rows, as_floats
from graphfield.errors import InputError
from graphfield.graph.phrases import listed, shown

_MOST_LEVELS = 200
_COLLINEAR = 1e-7


@dataclass(frozen=True, eq=False)
class Encoding:
    """design = (indicators and numbers − shift) · factor, after a constant for the intercept."""

    levels: dict[str, list[str] | None]
    """Each covariate's categories, of which the first is the reference; None for numbers."""
    intercept: bool
    shift: Array
    factor: Array
    width: float
    """The prior standard deviation of the intercept, and of a standardised coefficient."""

    @property
    def names(self) -> list[str]:
        """The coefficients' names."""
        return ["intercept"] * self.intercept + _column_names(self.levels)

    def design(self, table: pd.DataFrame, ids: pd.Index) -> Array:
        """The design for rows of covariates, which belong to these ids."""
        columns = (_expand(self.levels, table, ids) - self.shift) * self.factor
        return np.hstack([np.full((len(ids), int(self.intercept)), self.width), columns])

    def to_units(self) -> Array:
        """The matrix that turns the design's coefficients into the user's."""
        matrix = np.diag([self.width] * self.intercept + list(self.factor))
        if self.intercept:
            matrix[0, 1:] = -self.shift * self.factor
        return matrix


def read_covariates(
    rows: Rows, covariates: Any, intercept: bool, width: float
) -> tuple[Encoding, Array, Array]:
    """The encoding, and the design at the rows and at the nodes, or else at the rows' average."""
    ids = rows.ids[rows.nodes] if covariates is not None else pd.RangeIndex(len(rows.kept))
    by_row, by_node = pd.DataFrame(index=ids), None
    if covariates is not None:
        by_row, by_node = rows.align(covariates, "covariates")
    names = [str(name) for name in by_row.columns]
    if len({*names, "intercept"}) <= len(names):
        raise InputError(
            f"The covariates {listed(names)} need names that differ, also from 'intercept'."
        )
    levels = {str(name): _levels(column) for name, column in by_row.items()}
    raw = _expand(levels, by_row, ids)
    shift = raw.mean(axis=0) if intercept else np.zeros(raw.shape[1])
    spread = np.sqrt(np.mean((raw - shift) ** 2, axis=0)) if len(raw) else shift
    _check_rank(raw - shift, spread, shift, _column_names(levels), intercept)
    encoding = Encoding(levels, intercept, shift, width / spread, width)
    design = encoding.design(by_row, ids)
    if by_node is None:
        return encoding, design, design.sum(axis=0, keepdims=True) / max(len(design), 1)
    return encoding, design, encoding.design(by_node, rows.ids)


def _levels(column: pd.Series) -> list[str] | None:
    """A column is numeric if most of it is, so that a stray word is an error and no category."""
    if column.dtype.kind in "cmM":
        raise InputError(
            f"Covariate {shown(column.name)} is {column.dtype}. Convert it to numbers."
        )
    known = column.dropna()
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(map(str, known.cat.remove_unused_categories().cat.categories))
    elif not len(known) or np.isnan(as_floats(known)).mean() <= 0.5:
        return None
    else:
        levels = sorted(known.map(str).unique())
    if not 1 < len(levels) <= _MOST_LEVELS:
        raise InputError(
            f"Covariate {shown(column.name)} is text with the values {listed(levels)}, but a "
            f"category needs from 2 to {_MOST_LEVELS}. Convert it to numbers, or drop it."
        )
    return levels


def _column_names(levels: dict[str, list[str] | None]) -> list[str]:
    return [
        name if level is None else f"{name}[{level}]"
        for name, categories in levels.items()
        for level in ([None] if categories is None else categories[1:])
    ]


def _expand(levels: dict[str, list[str] | None], table: pd.DataFrame, ids: pd.Index) -> Array:
    table, columns = table.rename(columns=str), [np.empty((len(ids), 0))]
    for name, categories in levels.items():
        if name not in table:
            raise InputError(f"The covariates lack {shown(name)}. The fit used {listed(levels)}.")
        column = table[name]
        if categories is None:
            columns.append(as_floats(column)[:, None])
            bad, wanted = ~np.isfinite(columns[-1][:, 0]), "a finite number"
        else:
            codes = pd.Index(categories).get_indexer(pd.Index(column.astype(object).map(str)))
            columns.append(np.eye(len(categories))[codes, 1:])
            bad, wanted = codes < 0, f"one of the observed {listed(categories)}"
        if bad.any():
            value = column.iloc[int(bad.argmax())]
            raise InputError(
                f"Covariate {shown(name)} is {'missing' if pd.isna(value) else shown(value)} at "
                f"node {shown(ids[int(bad.argmax())])}. Fill in {wanted}, or drop the covariate."
            )
    return np.hstack(columns)


def _check_rank(
    centred: Array, spread: Array, shift: Array, names: list[str], intercept: bool
) -> None:
    """Name the first column that the earlier ones and the intercept determine."""
    for name, own, level in zip(names, spread, shift, strict=True):
        if own <= 1e-13 * abs(level):
            cause = (
                "constant on the observed rows, so it repeats the intercept" if intercept else "0"
            )
            raise InputError(f"Covariate {shown(name)} is {cause}. Drop {shown(name)}.")
    if not names:
        return
    triangle = np.zeros((len(names), len(names)))
    triangle[: len(centred)] = np.linalg.qr(centred / spread / np.sqrt(len(centred)), mode="r")
    dependent = np.abs(triangle.diagonal()) < _COLLINEAR
    if dependent.any():
        at = int(dependent.argmax())
        weights = np.linalg.solve(triangle[:at, :at], triangle[:at, at])
        others = [shown(names[i]) for i in np.flatnonzero(np.abs(weights) > 1e-5)]
        constant = shift[at] / spread[at] - weights @ (shift[:at] / spread[:at])
        others += ["the intercept"] * int(abs(constant) > 1e-5)
        raise InputError(
            f"The covariates are collinear: on the observed rows, {shown(names[at])} follows from "
            f"{' and '.join(others)}. Drop {shown(names[at])}."
        )
