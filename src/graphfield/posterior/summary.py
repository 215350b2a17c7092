"""A fit in words that someone who is no statistician can act on."""

from __future__ import annotations

import html
import math
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from graphfield.data.dataset import Dataset
from graphfield.graph.phrases import counted, listed
from graphfield.inference.result import Result
from graphfield.likelihoods import Categorical, Gaussian

if TYPE_CHECKING:
    from graphfield.posterior.core import Posterior

_WIDTH = 96

_METHODS = {
    "fixed": "Every hyperparameter is fixed.",
    "empirical": "The hyperparameters are plugged in at their best values.",
    "mode": "The hyperparameters are held at their most probable values.",
    "hierarchical": "The uncertainty of the hyperparameters is integrated over.",
    "mcmc": "The hyperparameters are sampled by MCMC.",
}


class Summary(str):
    """Text that shows as it prints, at a prompt and in a notebook."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self)}</pre>"


def summarise(posterior: Posterior, data: Dataset, result: Result) -> Summary:
    """The sections that apply, each a heading and indented lines."""
    observed = data.problem.rows > 0
    sections = {
        "Data": [*_graph(data), *_observations(data)],
        "Does the graph help?": [_verdict(posterior.log_bayes_factor)] if observed else [],
        "Each observation predicted from the others": _held_out(posterior, data)
        if observed
        else [],
        "Model": [*_model(data, result), *_priors(result)],
        "Hyperparameters": [_table(posterior.hyperparameters, result.hyperpriors)],
        "Coefficients": _coefficients(posterior, data),
        "Computation": [*_computation(data, result)],
    }
    blocks = [
        "\n".join([heading, *map(_indented, lines)]) for heading, lines in sections.items() if lines
    ]
    return Summary("\n\n".join(blocks))


def _indented(text: str) -> str:
    """Wrap a sentence, and leave a table's lines whole."""
    if "\n" in text:
        return textwrap.indent(text.rstrip("\n"), "  ")
    return textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent="  ")


def _graph(data: Dataset) -> Iterator[str]:
    graph, sizes = data.graph, data.problem.topology.sizes
    islands = int(np.count_nonzero(sizes == 1))
    parts = "connected" if len(sizes) == 1 else f"in {len(sizes):,} components"
    parts += f", with {counted(islands, 'island')}" if islands and len(sizes) > 1 else ""
    yield f"{counted(len(graph), 'node')} and {counted(graph.n_edges, 'edge')}, {parts}."
    yield from graph.notes


def _observations(data: Dataset) -> Iterator[str]:
    problem, topology = data.problem, data.problem.topology
    if not problem.rows:
        yield "No observations yet: this is the prior."
        return
    where = f"{counted(problem.rows, 'observation')} at {counted(len(problem.observed), 'node')}"
    if data.classes is None:
        yield f"{where}, from {problem.y.min():.4g} to {problem.y.max():.4g}."
    else:
        totals = problem.y.sum(axis=0)
        totals = totals if len(totals) > 1 else np.array([problem.rows - totals[0], totals[0]])
        counts = [f"{name}: {total:,.0f}" for name, total in zip(data.classes, totals, strict=True)]
        more = f" and {len(counts) - 30:,} more" if len(counts) > 30 else ""
        yield f"{where}, of {len(counts)} classes ({', '.join(counts[:30])}{more})."
    empty = ~np.isin(topology.components, topology.components[problem.observed])
    if empty.any():
        count = len(np.unique(topology.components[empty]))
        yield (
            f"No observation lies in {counted(count, 'component')}, with the "
            f"{'node' if empty.sum() == 1 else 'nodes'} "
            f"{listed(data.graph.nodes[data.restore(empty)])}. There the estimate is the overall "
            "level, with all of the prior's uncertainty."
        )


def _verdict(factor: float) -> str:
    figure = f"(log Bayes factor {factor:,.1f} against independent nodes)"
    if factor > 5:
        return f"Yes: neighbours are clearly alike {figure}."
    if factor > 2:
        return f"Probably: neighbours seem alike, but the evidence is modest {figure}."
    return (
        f"The graph does not help here, as far as these data show {figure}. Check that its edges "
        "join nodes that should be alike, or add observations."
    )


def _held_out(posterior: Posterior, data: Dataset) -> list[str]:
    loo = posterior.loo()
    density, y = loo["log_density"].mean(), loo["observed"]
    if data.classes is not None:
        commonest = y.value_counts().iloc[0] / len(y)
        return [
            f"Leave-one-out accuracy {(loo['label'] == y).mean():.1%} and log loss {-density:.3f}; "
            f"the commonest class alone would have {commonest:.1%}."
        ]
    expected = loo["expected" if "expected" in loo else "mean"]
    size = data.problem.size if "expected" in loo else np.ones(len(y))
    rmse, flat = (math.sqrt(np.mean((y - x) ** 2)) for x in (expected, size * y.sum() / size.sum()))
    covered = loo["pit"].between(0.025, 0.975).mean()
    return [
        f"Leave-one-out error (RMSE) {rmse:.4g}, against {flat:.4g} for the overall mean alone.",
        f"95% intervals cover {covered:.1%} of the observations; mean log density {density:.3f}.",
    ]


def _model(data: Dataset, result: Result) -> Iterator[str]:
    likelihood = data.problem.likelihood
    yield f"Likelihood: {likelihood}."
    if isinstance(likelihood, Categorical):
        yield (
            "Each class's indicator is smoothed, and a softmax tuned by leave-one-out gives the "
            "probabilities. The evidence is that of this surrogate."
        )
    if data.at_average:
        yield "The covariates came by row, so results are at their average; predict gives others."
    yield _METHODS[result.method]


def _priors(result: Result) -> Iterator[str]:
    if len(result.priors) == 1:
        yield f"Prior: {next(iter(result.priors))}."
        return
    yield "Priors weighed:"
    yield "".join(f"  {weight:4.0%}  {name}\n" for name, weight in result.priors.items())


def _table(frame: pd.DataFrame, priors: dict[str, str] | None = None) -> str:
    cells = frame.map(lambda value: f"{value:.4g}")
    if priors is not None:
        cells["prior"] = [priors.get(name, "fixed") for name in frame.index]
        cells.loc[frame["sd"] == 0, ["sd", "lower", "upper"]] = ""
    return cells.to_string(max_rows=40) + "\n"


def _coefficients(posterior: Posterior, data: Dataset) -> list[str]:
    encoding, problem = data.encoding, data.problem
    if not encoding.names or isinstance(problem.likelihood, Categorical):
        return []
    parts = [f"the intercept is centred on {problem.centre[0]:.4g}"] * encoding.intercept
    parts += ["covariates are standardised"] * bool(encoding.levels)
    scale = "" if isinstance(problem.likelihood, Gaussian) else " on the scale of the link"
    return [
        _table(posterior.coefficients),
        f"Their priors are normal with sd {encoding.width:.3g}{scale}; {' and '.join(parts)}.",
    ]


def _computation(data: Dataset, result: Result) -> Iterator[str]:
    error = f" ± {result.evidence_error:.1f}" if result.evidence_error else ""
    yield f"The {result.engine} engine. Log evidence {result.log_evidence:,.2f}{error}."
    if result.sd_error:
        yield (
            "Standard deviations are estimated from draws, with a numerical error of about "
            f"{result.sd_error:.1%} each."
        )
