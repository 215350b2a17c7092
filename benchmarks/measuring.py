"""Clocks, memory and scores."""

import resource
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd

import graphfield as gf
from benchmarks.problems import mesh_problem
from benchmarks.tables import markdown

Row = dict[str, Any]


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    """Return the result, and the seconds on the wall clock."""
    start = time.perf_counter()
    result = function(*arguments, **options)
    return result, time.perf_counter() - start


def timed_fit(graph: gf.Graph, y: Any, **options: Any) -> tuple[gf.Posterior, float]:
    """Time `fit` and `to_frame` on a copy of the graph, which shares no earlier set-up."""
    graph, start = gf.Graph(graph.adjacency.copy(), graph.nodes), time.perf_counter()
    posterior = gf.fit(graph, y, progress=False, **options)
    posterior.to_frame()
    return posterior, time.perf_counter() - start


def warm_up() -> None:
    """Load the compiled kernels, which a process does once."""
    graph, _, y = mesh_problem(3_000, seed=99)
    for engine in "sparse", "krylov":
        gf.fit(graph, y, prior=gf.priors.Matern(2, 9, 1), noise_sd=0.3, engine=engine)


def print_isolated(cases: Iterable[Callable[[], Row]]) -> None:
    """Run each case in a new process, and print a table of the rows with their peak memory."""
    with ProcessPoolExecutor(1, get_context("spawn"), warm_up, max_tasks_per_child=1) as pool:
        print(markdown(pd.DataFrame(pool.map(_with_memory, cases))), flush=True)


def _with_memory(case: Callable[[], Row]) -> Row:
    row = case()
    unit = 1 if sys.platform == "darwin" else 1024
    print(row, file=sys.stderr)
    return {**row, "GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9}


def against_truth(posterior: gf.Posterior, f: np.ndarray) -> Row:
    """Score the latent function at every node."""
    miss = posterior.mean - f
    return {"RMSE": np.sqrt(np.mean(miss**2)), "coverage": np.mean(abs(miss) < 1.96 * posterior.sd)}


def against_values(posterior: gf.Posterior, held_out: pd.Series) -> Row:
    """Score the predictions of measurements."""
    frame = posterior.predict(held_out.index)
    miss, sd = frame["mean"].to_numpy() - held_out.to_numpy(), frame["predictive_sd"].to_numpy()
    return {
        "RMSE": np.sqrt(np.mean(miss**2)),
        "R²": 1 - np.mean(miss**2) / held_out.var(ddof=0),
        "log loss": np.mean((miss / sd) ** 2 + np.log(2 * np.pi * sd**2)) / 2,
        "coverage": np.mean(abs(miss) < 1.96 * sd),
    }


def against_labels(probabilities: pd.DataFrame, held_out: pd.Series) -> Row:
    """Score a table with a column ``p_<class>`` for each class. Calibration takes ten bins."""
    table = probabilities.loc[held_out.index].filter(like="p_")
    p, truth = table.to_numpy(), table.columns.get_indexer([f"p_{name}" for name in held_out])
    right, confidence = p.argmax(axis=1) == truth, p.max(axis=1)
    gaps = np.bincount(np.minimum(10 * confidence, 9).astype(int), right - confidence)
    return {
        "accuracy": right.mean(),
        "log loss": -np.log(p[np.arange(len(p)), truth].clip(1e-12)).mean(),
        "calibration error": abs(gaps).sum() / len(p),
    }


def best_label_spreading(graph: gf.Graph, known: pd.Series, held_out: pd.Series) -> Row:
    """Return the best accuracy and log loss of Zhou et al.'s method over its parameter α."""
    seeds = pd.get_dummies(known, prefix="p", dtype=float).reindex(graph.nodes, fill_value=0.0)
    laplacian, scores = graph.laplacian("normalized"), []
    for alpha in 0.2, 0.5, 0.8, 0.9, 0.95, 0.99:
        mass = start = seeds.to_numpy()
        for _ in range(round(5 / (1 - alpha)) + 10):
            mass = alpha * (mass - laplacian @ mass) + (1 - alpha) * start
        mass = mass + 1e-300
        table = pd.DataFrame(mass / mass.sum(axis=1, keepdims=True), seeds.index, seeds.columns)
        scores.append(against_labels(table, held_out))
    table = pd.DataFrame(scores)
    return {
        "spreading's accuracy": table["accuracy"].max(),
        "spreading's log loss": table["log loss"].min(),
    }
