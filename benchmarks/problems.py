"""The problems, splits and yardsticks that every benchmark shares."""

import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import Delaunay

import graphfield as gf

MESH_NOISE_SD = 0.3


class MissingData(FileNotFoundError):
    """A public data set is not on this machine."""


def mesh_problem(n: int, seed: int = 0) -> tuple[gf.Graph, np.ndarray, np.ndarray]:
    """Return the Delaunay graph of n uniform points, f = sin 6x · cos 4y, and its observations.

    A random half of the nodes is observed with noise of sd 0.3, and the rest of y is NaN.
    """
    rng = np.random.default_rng(seed)
    points = rng.random((n, 2))
    f = np.sin(6 * points[:, 0]) * np.cos(4 * points[:, 1])
    y = f + MESH_NOISE_SD * rng.standard_normal(n)
    y[rng.permutation(n)[n // 2 :]] = np.nan
    return gf.graphs.mesh(Delaunay(points).simplices), f, y


def digits_problem(k: int = 10) -> tuple[gf.Graph, pd.Series]:
    """Return the neighbour graph of scikit-learn's 1,797 images of digits, and their labels."""
    from sklearn.datasets import load_digits

    images, digits = load_digits(return_X_y=True)
    graph = gf.graphs.knn(images, k)
    return graph, pd.Series(digits.astype(str), graph.nodes)


def data_folder(name: str) -> Path:
    """Return the folder of a public data set."""
    root = os.environ.get("GRAPHFIELD_DATA")
    if root is None or not (folder := Path(root, "data", name)).is_dir():
        raise MissingData(f"Set GRAPHFIELD_DATA to the folder that holds data/{name}.")
    return folder


def dataset(name: str) -> tuple[gf.Graph, pd.DataFrame]:
    """Return a public graph, and its table of nodes in the graph's order."""
    folder = data_folder(name)
    table = pd.read_csv(folder / "nodes.csv", index_col=0, dtype={0: str})
    graph = gf.read_graph(folder / "edges.csv", nodes=table.index)
    return graph, table.set_axis(graph.nodes)


def split(series: pd.Series, count: int, seed: int = 0) -> tuple[pd.Series, pd.Series]:
    """Return `count` of the known values, drawn at random, and the other known values."""
    known = series.dropna()
    order = np.random.default_rng(seed).permutation(len(known))
    return known.iloc[np.sort(order[:count])], known.iloc[np.sort(order[count:])]


def splu_time(graph: gf.Graph) -> float:
    """Return the seconds that SuperLU takes for L + I: one smoothing, without uncertainty."""
    matrix = sparse.csc_array(graph.laplacian() + sparse.eye_array(len(graph)))
    options = {"SymmetricMode": True}
    return _typical_time(
        lambda: splu(matrix, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
    )


def product_time(graph: gf.Graph) -> float:
    """Return the seconds that SciPy takes for ``L @ x`` in CSR."""
    laplacian, x = sparse.csr_array(graph.laplacian()), np.ones(len(graph))
    return _typical_time(lambda: laplacian @ x)


def _typical_time(call: Callable[[], object], budget: float = 2.0, most: int = 101) -> float:
    """Return the median time of as many calls as start within `budget` seconds."""
    times: list[float] = []
    while sum(times) < budget and len(times) < most:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return float(np.median(times))
