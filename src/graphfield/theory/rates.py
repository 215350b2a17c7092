"""Smoothness on a graph of dimension r, and the rate at which a smooth function is learned."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from graphfield.arrays import Array
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.graph.eigenbasis import eigenbasis, eigenbasis_bytes
from graphfield.graph.ids import locate
from graphfield.io.graphs import as_graph
from graphfield.memory import check_memory
from graphfield.theory.checks import integer, number, numbers


def sobolev_norm(graph: Any, f: Any, beta: float, r: float) -> float:
    """Return the root of fᵀ (I + (n^(2/r) L)^β) f / n, with L the combinatorial Laplacian.

    `f` is an array in node order, or a Series or mapping keyed by id. A whole β needs only sparse
    products; any other needs the eigendecomposition of L.

    >>> from graphfield.graphs import path
    >>> round(sobolev_norm(path(5), [1, 0.5, -0.2, 0.3, -0.8], beta=1, r=1) ** 2, 9)
    11.404
    """
    graph, (beta, r) = as_graph(graph), _check_smoothness(beta, r)
    values, scale = _node_values(graph, f), len(graph) ** (2 / r)
    if beta.is_integer():
        operator, half = scale * graph.laplacian(), values
        for _ in range(int(beta) // 2):
            half = operator @ half
        roughness = half @ (operator @ half if beta % 2 else half)
    else:
        eigenvalues, vectors = _modes(graph, "A whole beta needs no eigenvectors.")
        roughness = (scale * eigenvalues) ** beta @ (values @ vectors) ** 2
    return float(np.sqrt((values @ values + roughness) / len(graph)))


def contraction_rate(n: ArrayLike, beta: float, r: float) -> Any:
    """Return n^(−β/(2β + r)), the minimax error for smoothness β on n nodes of dimension r.

    The posterior contracts at this rate, for regression and for labels under the logistic link:
    with the `Power` prior if β ≤ α + r/2, and with the `Exponential` prior for any β, up to a
    power of ln n. An array of sizes gives an array.

    >>> round(contraction_rate(1000, beta=1, r=1), 9)
    0.1
    """
    beta, r = _check_smoothness(beta, r)
    rate = numbers("n", n, 1) ** (-beta / (2 * beta + r))
    return rate if rate.ndim else float(rate)


def smooth_coefficients(n: int, beta: float, r: float) -> Array:
    """Return 0 and then (−1)^i i^−(β/r + ½) for 0 < i < n: the coefficients of `smooth_function`.

    They serve for graphs too large to diagonalise whose eigenvectors are known, such as grids.

    >>> smooth_coefficients(3, beta=0.5, r=1).tolist()
    [0.0, -1.0, 0.5]
    """
    beta, r = _check_smoothness(beta, r)
    i = np.arange(1, integer("n", n, 1))
    return np.concatenate([[0.0], (-1.0) ** i * i ** -(beta / r + 0.5)])


def smooth_function(graph: Any, beta: float, r: float) -> Array:
    """Return a function that is just β-smooth: its squared Sobolev norm grows like ln n.

    It is Σ_i c_i ψ_i with c from `smooth_coefficients`, and ψ_i the Laplacian's eigenvectors by
    ascending eigenvalue, each of mean square 1 and starting with a positive entry. Those of
    eigenvalue 0 are left out. Where eigenvalues repeat, the choice of basis is LAPACK's.

    >>> from graphfield.graphs import path
    >>> smooth_function(path(2), beta=1, r=1).round(9).tolist()
    [-1.0, 1.0]
    """
    graph = as_graph(graph)
    coefficients = smooth_coefficients(len(graph), beta, r)[len(graph.topology.sizes) :]
    eigenvalues, vectors = _modes(graph, "Apply smooth_coefficients to a known eigenbasis.")
    first = np.argmax(np.abs(vectors) > 1e-8, axis=0)
    signs = np.sign(vectors[first, np.arange(len(first))])
    ranks = eigenvalues.argsort(kind="stable").argsort()
    return np.asarray(np.sqrt(len(graph)) * vectors @ (signs * coefficients[ranks]))


def _check_smoothness(beta: float, r: float) -> tuple[float, float]:
    return number("beta", beta, strict=True), number("r", r, strict=True)


def _modes(graph: Graph, remedy: str) -> tuple[Array, Array]:
    """Return the positive eigenvalues of the Laplacian, and their eigenvectors."""
    what = f"The eigendecomposition of {len(graph):,} nodes"
    check_memory(eigenbasis_bytes(len(graph)), what, remedy)
    return graph.topology.shared(eigenbasis, "combinatorial")


def _node_values(graph: Graph, f: Any) -> Array:
    """Return one finite value per node, in node order."""
    keyed = pd.Series(f) if isinstance(f, Mapping | pd.Series) else None
    values = numbers("Each value of f", f if keyed is None else keyed, -np.inf)
    if values.shape != (len(graph),):
        raise InputError(
            f"f needs one value for each of the {len(graph):,} nodes, but has shape {values.shape}."
        )
    if keyed is None:
        return values
    positions = locate(graph.nodes, keyed.index)
    if len(np.unique(positions)) < len(graph):
        raise InputError("f names a node twice and leaves another out. Give each node one value.")
    return values[positions.argsort()]
