"""From the two files to the arguments of `gf.fit`."""

import math
from collections.abc import Hashable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphfield.cli.request import Columns, Request
from graphfield.cli.wording import about_column
from graphfield.errors import InputError
from graphfield.fitting import fit
from graphfield.graph.core import Graph
from graphfield.graph.ids import locate, with_rows
from graphfield.graph.phrases import counted, listed, shown
from graphfield.graph.spelling import as_index, match
from graphfield.io.files import naming
from graphfield.io.graphs import read_graph
from graphfield.io.tables import find_column, names_ids, read_table
from graphfield.posterior.core import Posterior


@dataclass(frozen=True, eq=False)
class Inputs:
    """A graph, and a table that is lined up with it."""

    source: Path
    graph: Graph
    """Its notes hold the table's too, so that summaries and reports give them."""
    targets: pd.DataFrame
    unusable: dict[Hashable, str]
    """Why a column is not among the targets."""
    arguments: dict[str, Any]
    """The keyword arguments of `gf.fit`."""
    positions: pd.DataFrame | None

    def fit(self) -> Posterior:
        """Fit the only target."""
        if self.unusable:
            [complaint] = self.unusable.values()
            raise InputError(f"{self.source}: {complaint}")
        [(name, y)] = self.targets.items()
        try:
            return fit(self.graph, y, **self.arguments)
        except InputError as error:
            raise InputError(f"{self.source}: {about_column(str(error), name)}") from error


def load_graph(path: Path, weight: str) -> Graph:
    """Read a graph with the weights that ``--weight`` names."""
    return read_graph(path, weight=None if weight.lower() == "none" else weight)


def load(request: Request) -> Inputs:
    """Read both files, and find every column that the request names."""
    path, columns = request.nodes, request.columns
    graph, table = load_graph(request.graph, request.weight), read_table(path, columns.ids)
    notes, table.attrs = list(table.attrs["notes"]), {}
    with naming(path):
        if columns.ids is None:
            _check_first_column(graph, table)
        graph = with_rows(graph, table.index)
    used: list[Hashable] = []

    def take(*names: str) -> pd.DataFrame:
        labels = list(dict.fromkeys(find_column(table, name, path) for name in names))
        used.extend(labels)
        return table[labels]

    arguments = asdict(request.model) | {"progress": not request.quiet}
    if (noise := request.model.noise_sd) is not None:
        arguments["noise_sd"] = _known_noise(noise) or take(noise).iloc[:, 0]
    for role, name in ("exposure", columns.exposure), ("trials", columns.trials):
        if name is not None:
            arguments[role] = take(name).iloc[:, 0]
    if columns.covariates:
        arguments["covariates"] = _by_node(take(*columns.covariates), graph, notes)
    predictors = list(used)
    positions = take(*columns.position) if columns.position else None
    targets, unusable = _targets(table, columns, path, used)
    if both := [label for label in targets if label in predictors]:
        raise InputError(f"Column {shown(both[0])} is the target, so it cannot also explain it.")
    for note in notes:
        graph = graph.with_note(note)
    return Inputs(path, graph, table[targets], unusable, arguments, positions)


def _check_first_column(graph: Graph, table: pd.DataFrame) -> None:
    """Stop if a later column is named as ids are, and finds more of the nodes than the first."""

    def found(ids: Any) -> int:
        return int((match(graph.nodes, as_index(ids).unique()) >= 0).sum())

    if names_ids(table.index.name):
        return
    for label, column in table.items():
        if names_ids(label) and found(column) > found(table.index):
            raise InputError(
                f"The ids seem to be in {shown(label)}, not in the first column, "
                f"{shown(table.index.name)}. Say which with --id, as in --id {shown(label)}."
            )


def _known_noise(text: str) -> float | None:
    """The number that ``--noise-sd`` gives, or None if it names a column."""
    try:
        value = float(text)
    except ValueError:
        return None
    if not 0 < value < math.inf:
        raise InputError(f"--noise-sd must be a positive number or a column's name, not {text}.")
    return value


def _targets(
    table: pd.DataFrame, columns: Columns, path: Path, used: list[Hashable]
) -> tuple[list[Hashable], dict[Hashable, str]]:
    """The labels of the columns to fit, and what is wrong with those that cannot be."""
    if columns.all_targets and columns.targets:
        raise InputError("Give --target or --all-targets, not both.")
    free = [label for label in table.columns if label not in used]
    if not free and not columns.targets:
        raise InputError(f"{path} has no column to estimate. Add one beside the ids.")
    if not columns.all_targets and not columns.targets:
        raise InputError(f"Name the column to estimate with --target: {listed(free, 20)}.")
    # A misspelt name stops the command, while bad cells cost only their own column.
    labels = [find_column(table.iloc[:0], name, path) for name in columns.targets] or free
    unusable = {}
    for label in labels:
        try:
            find_column(table[[label]], str(label), path)
        except InputError as error:
            unusable[label] = str(error).removeprefix(f"{path}: ")
    return [label for label in dict.fromkeys(labels) if label not in unusable], unusable


def _by_node(covariates: pd.DataFrame, graph: Graph, notes: list[str]) -> pd.DataFrame:
    """A row of covariates for every node, unless they vary between the rows of a node."""
    rows = covariates.set_axis(locate(graph.nodes, covariates.index))
    if rows.index.has_duplicates and (rows.groupby(level=0).nunique(dropna=False) > 1).any(
        axis=None
    ):
        return covariates
    rows = rows[~rows.index.duplicated()]
    absent = np.setdiff1d(np.arange(len(graph)), rows.index)
    if len(absent):
        typical = {name: _typical(column) for name, column in rows.items()}
        rows = pd.concat([rows, pd.DataFrame(typical, index=absent)])
        notes.append(
            f"The table has no row for {counted(len(absent), 'node')}: "
            f"{listed(graph.nodes[absent])}. There the estimate is at the covariates' average, or "
            "commonest category."
        )
    return rows.sort_index().set_axis(graph.nodes)


def _typical(column: pd.Series) -> Any:
    return column.mean() if column.dtype.kind in "biuf" else next(iter(column.mode()), None)
