"""The problems: what the entrants are given, and how their answers are scored."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from benchmarks.peers.exchange import Task
from benchmarks.problems import dataset, mesh_problem, split

DEFAULT = ("mesh-10000", "mesh-100000", "pems", "cora", "scotland")
_Z95 = stats.norm.ppf(0.975)

Scores = dict[str, float]
"""An answer's `error`, and where it states its uncertainty its `coverage` or `log_loss`."""


@dataclass(frozen=True)
class Contest:
    title: str
    rules: str
    task: Task
    score: Callable[[pd.DataFrame], Scores]


def builder(name: str) -> Callable[[int], Contest]:
    """Return the function from a seed to the contest of this name."""
    if size := re.fullmatch(r"mesh-([1-9]\d+)", name):
        return partial(_mesh, int(size[1]))
    named = {"pems": _pems, "cora": _cora, "scotland": _scotland}
    if name not in named:
        raise ValueError(f"No problem {name!r}. Choose from mesh-NODES, {', '.join(named)}.")
    return named[name]


def _mesh(n: int, seed: int) -> Contest:
    graph, f, y = mesh_problem(n, seed)
    return Contest(
        f"The mesh problem, {n:,} nodes",
        "Half of the nodes are observed. Error is the RMSE against the true function at all "
        "nodes, and coverage is that of its 95% intervals.",
        Task("regression", graph.adjacency, pd.DataFrame({"y": y})),
        partial(_score_values, pd.Series(f), ["sd"]),
    )


def _pems(seed: int) -> Contest:
    graph, table = dataset("pems")
    y, held_out = _hide(table["speed"].to_numpy(), 250, seed)
    return Contest(
        "PeMS road speeds, 1,016 nodes",
        "250 sensors are observed. Error is the RMSE in mph at the other 75, and coverage is "
        "that of their 95% predictive intervals.",
        Task("regression", graph.adjacency, y),
        partial(_score_values, held_out, ["sd", "noise_sd"]),
    )


def _cora(seed: int) -> Contest:
    graph, table = dataset("cora")
    y, held_out = _hide(pd.factorize(table["label"], sort=True)[0], 140, seed)
    return Contest(
        "Cora citations, 2,485 nodes",
        "140 papers are labelled. Error is the share of the others given a wrong topic.",
        Task("classes", graph.adjacency, y),
        partial(_score_labels, held_out),
    )


def _scotland(seed: int) -> Contest:
    """Tossing a coin for each case splits a Poisson count into two independent ones."""
    graph, table = dataset("scotland")
    cases, exposure = table["observed"].to_numpy(), table["expected"].to_numpy() / 2
    seen = np.random.default_rng(seed).binomial(cases, 0.5)
    nodes = pd.DataFrame({"y": seen, "exposure": exposure, "x": table["aff"].to_numpy() / 10})
    return Contest(
        "Scottish lip cancer, 56 districts",
        "A random half of the cases is observed, with one covariate. Error is the RMSE of the "
        "other half's counts, and coverage is that of their 95% predictive intervals.",
        Task("counts", graph.adjacency, nodes),
        partial(_score_counts, cases - seen, exposure),
    )


def _hide(values: NDArray, count: int, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Return a table with only `count` values of y, and the other values by position."""
    seen, held_out = split(pd.Series(values), count, seed)
    return pd.DataFrame({"y": seen.reindex(range(len(values)))}), held_out


def _score_values(truth: pd.Series, spreads: list[str], answer: pd.DataFrame) -> Scores:
    answer = answer.loc[truth.index]
    miss = (answer["mean"] - truth).to_numpy()
    scores = {"error": np.sqrt(np.mean(miss**2))}
    if "sd" in answer:
        scores["coverage"] = np.mean(abs(miss) <= _Z95 * np.linalg.norm(answer[spreads], axis=1))
    return scores


def _score_labels(truth: pd.Series, answer: pd.DataFrame) -> Scores:
    answer = answer.loc[truth.index]
    scores = {"error": np.mean(answer["label"] != truth)}
    if "p_0" in answer:
        chances = answer.filter(like="p_").to_numpy()[np.arange(len(truth)), truth]
        scores["log_loss"] = -np.mean(np.log(np.maximum(chances, 1e-12)))
    return scores


def _score_counts(counts: NDArray, exposure: NDArray, answer: pd.DataFrame) -> Scores:
    """A count is covered if its mid-p value is, under a log-normal rate."""
    z, weights = np.polynomial.hermite_e.hermegauss(41)
    means = exposure * np.exp(answer["mean"].to_numpy() + np.outer(z, answer["sd"]))
    below = stats.poisson.cdf(counts, means) - stats.poisson.pmf(counts, means) / 2
    expected, mid_p = (np.average(each, 0, weights) for each in (means, below))
    return {
        "error": np.sqrt(np.mean((expected - counts) ** 2)),
        "coverage": np.mean(abs(mid_p - 0.5) <= 0.475),
    }
