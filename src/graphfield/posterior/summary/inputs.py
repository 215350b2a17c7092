"""What was read: the graph, the observations, and the parts of the graph that they miss."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from graphfield.data.dataset import Dataset
from graphfield.graph.phrases import counted, listed
from graphfield.inference.problem import Problem
from graphfield.likelihoods import Linked
from graphfield.posterior.summary.figures import figure, span

_MOST_CLASSES = 30


def described(data: Dataset) -> Iterator[str]:
    """The section on the data."""
    problem = data.problem
    yield _graph(data)
    yield from data.graph.notes
    if not problem.rows:
        yield "No observations yet: this is the prior."
        return
    where = f"{counted(problem.rows, 'observation')} at {counted(len(problem.observed), 'node')}"
    what = _numbers(problem) if data.classes is None else _classes(problem, data.classes)
    yield f"{where}, read as {what}."
    yield from _unreached(data)


def _graph(data: Dataset) -> str:
    graph, sizes = data.graph, data.problem.topology.sizes
    size = f"{counted(len(graph), 'node')} and {counted(graph.n_edges, 'edge')}"
    if len(sizes) == 1:
        return f"{size}, all connected."
    parts = f"{size}, in {len(sizes):,} components, of which the largest has {sizes.max():,}"
    islands = int(np.count_nonzero(sizes == 1))
    return f"{parts}; {counted(islands, 'island')} without any edge." if islands else f"{parts}."


def _numbers(problem: Problem) -> str:
    values, likelihood = span(problem.y.min(), problem.y.max()), problem.likelihood
    if not isinstance(likelihood, Linked):
        return f"measurements, {values}"
    total, size = f"{problem.y.sum():,.0f} in all", problem.size.sum()
    if likelihood.size_name == "trials":
        return f"counts of successes, {values}: {total}, out of {size:,.0f} trials"
    exposure = "" if (problem.size == 1).all() else f", on a total exposure of {figure(size)}"
    return f"counts, {values}: {total}{exposure}"


def _classes(problem: Problem, classes: pd.Index) -> str:
    totals = problem.y.sum(axis=0)
    totals = totals if len(totals) > 1 else np.array([problem.rows - totals[0], totals[0]])
    counts = [f"{name}: {total:,.0f}" for name, total in zip(classes, totals, strict=True)]
    more = f" and {len(counts) - _MOST_CLASSES:,} more" if len(counts) > _MOST_CLASSES else ""
    return f"{len(counts):,} classes ({', '.join(counts[:_MOST_CLASSES])}{more})"


def _unreached(data: Dataset) -> Iterator[str]:
    components = data.problem.topology.components
    empty = ~np.isin(components, components[data.problem.observed])
    if empty.any():
        count, nodes = len(np.unique(components[empty])), data.graph.nodes[data.restore(empty)]
        basis = "the overall level" if data.encoding.intercept else "the prior"
        yield (
            f"No observation lies in {counted(count, 'component')}, with the "
            f"{'node' if len(nodes) == 1 else 'nodes'} {listed(nodes)}. There the estimate rests "
            f"on {basis}{' and the covariates' * bool(data.encoding.levels)} alone, and is the "
            "least certain."
        )
