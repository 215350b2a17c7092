"""Default fits of graphs that cannot be factorised, in product-times."""

from functools import partial

import numpy as np
import pandas as pd

import graphfield as gf
from benchmarks.measuring import (
    Row,
    against_labels,
    against_truth,
    best_label_spreading,
    print_isolated,
    timed,
    timed_fit,
)
from benchmarks.problems import product_time, split


def random_graph(n: int) -> Row:
    """White noise after six steps of a lazy walk, seen with noise at half of the nodes."""
    graph, rng = gf.graphs.poisson(n, 6, seed=0), np.random.default_rng(1)
    f, laplacian = rng.standard_normal(n), graph.laplacian("normalized")
    for _ in range(6):
        f -= laplacian @ f / 2
    f /= f.std()
    posterior, seconds = timed_fit(graph, split(pd.Series(rng.normal(f, 0.3)), n // 2)[0])
    return _row("random, mean degree 6", graph, seconds, 50_000) | against_truth(posterior, f)


def neighbour_graph(n: int) -> Row:
    """Twenty overlapping normal clouds in 30 dimensions, with 400 labels."""
    rng = np.random.default_rng(0)
    classes = rng.integers(20, size=n)
    graph = gf.graphs.knn(rng.normal(0.75 * rng.standard_normal((20, 30))[classes]))
    known, held_out = split(pd.Series(classes), 400)
    posterior, seconds = timed_fit(graph, known, likelihood="categorical")
    return {
        **_row("neighbours, 20 classes", graph, seconds, 50_000),
        "accuracy": against_labels(posterior.to_frame(), held_out)["accuracy"],
        "spreading's": best_label_spreading(graph, known, held_out)["spreading's accuracy"],
    }


def dimension(*shape: int) -> Row:
    """A shuffled grid, against the fit to its exact eigenvalues."""
    order = np.random.default_rng(0).permutation(n := int(np.prod(shape)))
    graph = gf.Graph(gf.graphs.grid(*shape).adjacency[order][:, order])
    found, seconds = timed(gf.dimension, graph)
    sides = [4 * np.sin(np.pi * np.arange(side) / (2 * side)) ** 2 for side in shape]
    exact, ranks = np.sort(sum(np.ix_(*sides)), axis=None), np.arange(3, int(0.35 * n))
    slope = np.polyfit(np.log(ranks), np.log(exact[ranks]), 1)[0]
    name = f"dimension of a {'×'.join(map(str, shape))} grid"
    return _row(name, graph, seconds, 5_000) | {"error of r": abs(slope / found.slope - 1)}


def _row(name: str, graph: gf.Graph, seconds: float, target: int) -> Row:
    return {
        "graph": name,
        "nodes": f"{len(graph):,}",
        "seconds": seconds,
        "product-times": f"{seconds / product_time(graph):,.0f}",
        "target": f"{target:,}",
    }


def main() -> None:
    fits = partial(random_graph, 200_000), partial(neighbour_graph, 200_000)
    print_isolated([*fits, partial(dimension, 500, 500), partial(dimension, 60, 60, 60)])
