"""`fit_many`: one graph, and a fit for each column of a table."""

import inspect
import pickle
import time
import warnings
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from io import BytesIO
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from graphfield.data.dataset import numbering
from graphfield.errors import InputError
from graphfield.fitting import fit
from graphfield.graph.core import Graph
from graphfield.graph.phrases import counted, listed, shown
from graphfield.io.graphs import as_graph
from graphfield.parallel import local_cores, remote_workers, stream
from graphfield.posterior.core import Posterior
from graphfield.progress import reporter

Outcome: TypeAlias = Posterior | str
"""A column's posterior, or why there is none."""

_WORTH_A_PROCESS = 3.0
"""The seconds of work that repay starting one more process."""

_THREADED_NODES = 50_000
"""From this size on one fit keeps the cores busy, and several at once only take more memory."""

_BATCH, _MOST_ROUNDS = 16, 8
"""A worker gets several batches, to even out the load, only if each has so many columns."""


class Fits(Mapping[Hashable, Posterior]):
    """The posterior of each column that could be fitted, in the table's order.

    Attributes:
        errors: For each other column, what is wrong with it.
    """

    def __init__(self, outcomes: Mapping[Hashable, Outcome]) -> None:
        self._fits = {name: x for name, x in outcomes.items() if not isinstance(x, str)}
        self.errors = {name: x for name, x in outcomes.items() if isinstance(x, str)}

    def ranking(self) -> pd.DataFrame:
        """A row for each fit, from the one that the graph helps most to the one it helps least."""
        figures = ["log_bayes_factor", "log_evidence"]
        rows = [[getattr(posterior, name) for name in figures] for posterior in self.values()]
        table = pd.DataFrame(rows, pd.Index(self, name="target", tupleize_cols=False), figures)
        return table.sort_values("log_bayes_factor", ascending=False, kind="stable")

    def __getitem__(self, name: Hashable) -> Posterior:
        if name in self.errors:
            raise KeyError(f"Column {shown(name)} could not be fitted: {self.errors[name]}")
        return self._fits[name]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)

    def __repr__(self) -> str:
        failed = f"; {len(self.errors):,} in .errors ({listed(self.errors, 3)})"
        fitted = f"{counted(len(self), 'column')} ({listed(self, 3)})"
        return f"<Fits: {fitted}{failed if self.errors else ''}>"


def fit_many(graph: Any, table: Any, n_jobs: int | None = None, **same: Any) -> Fits:
    """Fit each column of a table as `gf.fit` would, and decompose the graph only once.

    A column that cannot be fitted is listed in ``.errors``, with a warning, and the others are
    kept. Inside a ``dask.distributed`` client, its workers take the columns.

    Args:
        graph: A `Graph`, a path, or anything that `Graph` takes.
        table: A DataFrame indexed by id, or an array with a row for each node in order.
        n_jobs: The number of processes; -1 means one per core. None takes as many as the work
            repays, if joblib is installed. The results do not depend on it.
        **same: Arguments of `gf.fit`, which apply to every column.

    Raises:
        InputError: No column at all can be fitted.

    >>> from graphfield.graphs import path
    >>> from graphfield.priors import Matern
    >>> table = pd.DataFrame({"rough": [1.5, -1, 1, -1.5], "smooth": [1.5, 1, -1, -1.5]})
    >>> fits = fit_many(path(4), table, prior=Matern(2, 2, 1), noise_sd=0.3)
    >>> fits.ranking().index.tolist()
    ['smooth', 'rough']
    """
    inspect.signature(fit).bind(graph, table, **same)  # a misspelt argument fails before any work
    graph = as_graph(graph)
    fits = fit_columns(graph, _as_columns(graph, table), n_jobs, same)
    if fits.errors:
        name, message = next(iter(fits.errors.items()))
        first = f"Column {shown(name)}: {message}"
        if not fits:
            raise InputError(f"No column could be fitted. {first}")
        count = counted(len(fits.errors), "column")
        warnings.warn(f"Left out {count}, listed in .errors. {first}", stacklevel=2)
    return fits


def fit_columns(
    graph: Graph, table: pd.DataFrame, n_jobs: int | None, same: Mapping[str, Any]
) -> Fits:
    """`fit_many` on a checked table. Failures are only listed, even if nothing else is left."""
    outcomes: dict[Hashable, Outcome] = {}
    whole = _Batch(graph, table, {**same, "progress": False})
    with reporter(same.get("progress", "auto")) as report:
        for name, outcome in zip(table.columns, _outcomes(whole, n_jobs), strict=True):
            outcomes[name] = outcome
            report(f"Fitted {len(outcomes):,} of {table.shape[1]:,} columns")
    return Fits(outcomes)


def _as_columns(graph: Graph, table: Any) -> pd.DataFrame:
    if isinstance(table, np.ndarray) and table.ndim == 2 and len(table) == len(graph):
        table = pd.DataFrame(table, graph.nodes)
    if not isinstance(table, pd.DataFrame) or not table.shape[1]:
        raise InputError(
            "table must have a column for each fit: a DataFrame indexed by id, or an array with a "
            f"row for each of the {counted(len(graph), 'node')}."
        )
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"table repeats the column names {listed(repeated)}. Rename them.")
    return table


@dataclass(frozen=True, eq=False)
class _Batch:
    """Columns that one process fits in turn, so that they share the graph's decomposition."""

    graph: Graph
    table: pd.DataFrame
    same: dict[str, Any]

    def __len__(self) -> int:
        return self.table.shape[1]

    def __getitem__(self, columns: slice) -> "_Batch":
        return _Batch(self.graph, self.table.iloc[:, columns], self.same)

    def outcomes(self) -> Iterator[Outcome]:
        for _, y in self.table.items():
            try:
                posterior = fit(self.graph, y, **self.same)
                posterior.log_bayes_factor  # noqa: B018  (cached here, where the work is shared)
            except InputError as error:
                yield str(error)
            except (ArithmeticError, ValueError) as error:
                yield f"The computation failed: {error!r}."
            else:
                yield posterior

    def pack(self) -> bytes:
        """Fit, and pickle the outcomes with references in place of what the caller has."""
        outcomes, buffer = list(self.outcomes()), BytesIO()
        common = self._common()
        keys = {id(item): key for key, item in enumerate(common)}

        class Packer(pickle.Pickler):
            def persistent_id(self, item: Any) -> int | None:
                return keys.get(id(item))

        Packer(buffer, pickle.HIGHEST_PROTOCOL).dump(outcomes)
        return buffer.getvalue()

    def unpack(self, packed: bytes) -> list[Outcome]:
        """The outcomes that `pack` made elsewhere, attached to the graph here."""
        common = self._common()

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, key: int) -> Any:
                return common[key]

        return list(Unpacker(BytesIO(packed)).load())

    def _common(self) -> list[Any]:
        """The graph, and the parts of the prior and likelihood, which may be users' functions."""
        topology = self.graph.topology
        common = [self.graph, topology, *topology.shared(numbering), *self.same.values()]
        for item in common:  # The list grows, so parts of parts are reached too.
            if is_dataclass(item):
                common.extend(getattr(item, part.name) for part in fields(item))
        return common


def _outcomes(whole: _Batch, n_jobs: int | None) -> Iterator[Outcome]:
    """Fit here for as long as other processes are neither asked for nor worth their start."""
    done, workers = 0, remote_workers(n_jobs)
    if not workers:
        may_spread = n_jobs is None and len(whole.graph) < _THREADED_NODES
        for done, outcome in enumerate(whole.outcomes(), 1):
            yield outcome
            if done == 1:  # The first fit also pays for the decomposition.
                start = time.perf_counter()
            elif may_spread:
                left = len(whole) - done
                seconds = left * (time.perf_counter() - start) / (done - 1)
                worth = min(int(seconds / _WORTH_A_PROCESS), left)
                if worth > 1 and (workers := min(worth, local_cores())) > 1:
                    n_jobs = workers
                    break
    batches = _split(whole[done:], workers)
    for packed in stream(_Batch.pack, batches, n_jobs):
        yield from whole.unpack(packed)


def _split(whole: _Batch, workers: int) -> list[_Batch]:
    """An equal number of batches for each worker."""
    n, workers = len(whole), max(workers, 1)
    count = min(n, workers * int(np.clip(n // (workers * _BATCH), 1, _MOST_ROUNDS)))
    return [whole[n * i // count : n * (i + 1) // count] for i in range(count)]
