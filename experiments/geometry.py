"""Kirichenko & van Zanten's figures 1 to 3: three graphs, and the growth of their eigenvalues."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from numpy.typing import NDArray
from scipy.sparse import triu
from scipy.sparse.csgraph import connected_components

import graphfield as gf
from benchmarks.problems import dataset
from experiments.drawing import panels
from experiments.result import Result


def grid() -> Result:
    graph = gf.graphs.grid(20, 20)
    return _compare(graph, ["400", "1.0", "2.0"], np.indices((20, 20)).reshape(2, -1).T)


def small_world() -> Result:
    """One draw, and the spread of fifty, since the paper's own draw cannot be recovered."""
    graphs = [gf.graphs.small_world(200, 0.25, seed=seed) for seed in range(50)]
    result = _compare(graphs[0], ["175", "1.42", "1.4"], gf.plots.layout(graphs[0]))
    draws = np.array([_measure(graph) for graph in graphs])
    spreads = zip(draws.mean(axis=0), draws.std(axis=0, ddof=1), strict=True)
    column = [f"{mean:.3g} ± {sd:.2g}" for mean, sd in spreads]
    return Result(result.figure, result.table.assign(**{"50 draws, mean ± sd": column}))


def yeast() -> Result:
    adjacency = dataset("yeast")[0].adjacency
    components = connected_components(adjacency)[1]
    largest = components == np.bincount(components).argmax()
    graph = gf.Graph(adjacency[largest][:, largest])
    return _compare(graph, ["127", "0.94", "2.1"], gf.plots.layout(graph))


def _measure(graph: gf.Graph) -> tuple[int, float, float]:
    dimension = gf.dimension(graph)
    return len(graph), dimension.slope, dimension.r


def _compare(graph: gf.Graph, published: list[str], points: NDArray) -> Result:
    figure, (drawing, eigenvalues) = panels(2)
    edges = np.column_stack(triu(graph.adjacency).nonzero())
    drawing.add_collection(LineCollection(points[edges], colors="0.6", linewidths=0.7))
    drawing.plot(*points.T, "o", markersize=2.5)
    drawing.set_aspect("equal")
    drawing.set_axis_off()
    gf.dimension(graph).plot(eigenvalues)
    ours = [f"{value:.3g}" for value in _measure(graph)]
    table = pd.DataFrame({"": ["nodes", "slope", "r"], "Published": published, "Ours": ours})
    return Result(figure, table)
