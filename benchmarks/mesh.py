"""Default fits of the mesh problem and its relatives, in splu-times."""

from functools import partial

import numpy as np
from scipy.special import expit

import graphfield as gf
from benchmarks.measuring import Row, against_truth, print_isolated, timed, timed_fit
from benchmarks.problems import MESH_NOISE_SD, mesh_problem, splu_time


def case(kind: str, n: int, target: float, prior: str = "auto") -> Row:
    """Fit one kind of data at half of the nodes."""
    (graph, f, y), rng, options, extra = mesh_problem(n), np.random.default_rng(1), {}, {}
    hidden = 0 * y
    if kind == "rough":
        truth = gf.priors.Matern(1, 20, 1)
        f = gf.fit(graph.adjacency, None, prior=truth).sample(1)[0]
        y = rng.normal(f, MESH_NOISE_SD) + hidden
        oracle = timed_fit(graph, y, prior=truth, noise_sd=MESH_NOISE_SD)[0]
        extra = {"true model's RMSE": against_truth(oracle, f)["RMSE"]}
    elif kind == "labels":
        f, y = 2 * f, rng.binomial(1, expit(2 * f)) + hidden
    elif kind == "counts":
        f, y, options = 2 * f, rng.poisson(np.exp(2 * f)) + hidden, {"likelihood": "poisson"}
    elif kind == "grid":
        axis = np.linspace(0, 1, round(n**0.5))
        graph = gf.graphs.grid(len(axis), len(axis))
        f = np.outer(np.sin(6 * axis), np.cos(4 * axis)).ravel()
        y = rng.normal(f, MESH_NOISE_SD) + hidden
    posterior, seconds = timed_fit(graph, y, prior=prior, **options)
    if kind == "suggest 100":
        seconds = timed(posterior.suggest, 100)[1]
    return {
        "data": kind,
        "prior": prior,
        "nodes": f"{n:,}",
        "seconds": seconds,
        "splu-times": seconds / splu_time(graph),
        "target": target,
        **against_truth(posterior, f),
        **extra,
    }


def main() -> None:
    targets = {"smooth": 5, "rough": 5, "labels": 25, "counts": 25, "suggest 100": 10}
    cases = [partial(case, kind, 100_000, target) for kind, target in targets.items()]
    for prior in "power", "exponential":
        cases += [
            partial(case, *size, 40, prior) for size in [("smooth", 100_000), ("grid", 250_000)]
        ]
    print_isolated(cases)
