"""Graphs to experiment on, and graphs from points and meshes. Ids are 0…n−1."""

import math
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphfield.arrays import Array, Indices, Sparse
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.graph.neighbours import nearest
from graphfield.graph.parts import Parts
from graphfield.graph.phrases import listed
from graphfield.graph.spelling import as_nodes
from graphfield.limits import check_graph_size

__all__ = [
    "grid",
    "knn",
    "ladder",
    "lollipop",
    "mesh",
    "path",
    "poisson",
    "power_law",
    "product",
    "random_regular",
    "ring",
    "small_world",
    "torus",
]

_NORMS = {"euclidean": 2, "cosine": 2, "correlation": 2, "manhattan": 1, "chebyshev": math.inf}


def path(n: int) -> Graph:
    """Return n nodes in a line.

    >>> path(4)
    <Graph: 4 nodes (0, 1, 2 and 1 more), 3 edges>
    """
    _check_size(n=n)
    return _linked(n, np.arange(n - 1), np.arange(1, n))


def ring(n: int) -> Graph:
    """Return n nodes in a circle."""
    _check_size(n=n)
    return _linked(n, np.arange(n), np.roll(np.arange(n), -1))


def grid(*shape: int) -> Graph:
    """Return a lattice with its nodes in C order. In two dimensions it is drawn like an image.

    >>> grid(2, 3).n_edges
    7
    """
    _check_shape(shape)
    adjacency = reduce(_cartesian, (path(side).adjacency for side in shape))
    positions = None
    if len(shape) == 2:
        row, column = np.indices(shape, dtype=np.float64).reshape(2, -1)
        positions = np.column_stack([column, shape[0] - 1 - row])
    return _numbered(adjacency, positions)


def torus(*shape: int) -> Graph:
    """Return a lattice whose opposite sides are joined, with its nodes in C order."""
    _check_shape(shape)
    return _numbered(reduce(_cartesian, (ring(side).adjacency for side in shape)))


def ladder(rungs: int) -> Graph:
    """Return two paths, 0…rungs−1 and the rest, joined at every step."""
    _check_size(rungs=rungs)
    return grid(2, rungs)


def lollipop(clique: int, tail: int) -> Graph:
    """Return a complete graph with a path attached to its last node."""
    _check_size(clique=clique)
    _check_size(tail=tail, least=0)
    check_graph_size(clique + tail, math.comb(clique, 2) + tail)
    source, target = np.triu_indices(clique, 1)
    stick = np.arange(clique, clique + tail)
    return _linked(clique + tail, np.append(source, stick - 1), np.append(target, stick))


def product(g: Any, h: Any) -> Graph:
    """Return the Cartesian product. Node i of g and node j of h give node i · len(h) + j."""
    g, h = Graph(g), Graph(h)
    check_graph_size(len(g) * len(h), g.n_edges * len(h) + h.n_edges * len(g))
    return _numbered(_cartesian(g.adjacency, h.adjacency))


def small_world(n: int, rewire: float, seed: int = 0) -> Graph:
    """Return the largest component of a rewired ring, renumbered.

    Each node u is visited in turn, and each of its edges is, with probability `rewire`, replaced
    by one from u to a random non-neighbour. Unlike in Watts and Strogatz's model, an edge has a
    chance at both of its ends.
    """
    _check_size(n=n, least=3)
    if not 0 <= rewire <= 1:
        raise InputError(f"rewire is a probability, from 0 to 1, not {rewire!r}.")
    rng = np.random.default_rng(seed)
    # Edges interact only by avoiding each other, so all take their next visit at once.
    here, there = np.arange(n), np.arange(1, n + 1)
    here[-1], there[-1] = 0, n - 1
    waiting = np.arange(n)
    while len(waiting):
        moving = waiting[rng.random(len(waiting)) < rewire]
        for _ in range(50):  # a node that is joined to all others keeps its edges
            if not len(moving):
                break
            ends = rng.integers(n, size=len(moving))
            proposed = pd.Index(_pairs(here[moving], ends, n))
            taken = proposed.isin(_pairs(here, there, n)) | proposed.duplicated()
            taken |= ends == here[moving]
            there[moving[~taken]] = ends[~taken]
            moving = moving[taken]
        waiting = waiting[there[waiting] > here[waiting]]
        here[waiting], there[waiting] = there[waiting], here[waiting]
    topology = _linked(n, here, there).topology
    kept = np.flatnonzero(topology.components == topology.sizes.argmax())
    return _numbered(topology.adjacency[kept][:, kept])


def random_regular(n: int, degree: int, seed: int = 0) -> Graph:
    """Return a random graph in which every node has the same degree.

    Half-edges are paired at random, and loops and repeats are switched with other edges.
    """
    _check_size(n=n)
    _check_size(degree=degree, least=0)
    if degree >= n or n * degree % 2:
        raise InputError(
            f"No graph has {n} nodes of degree {degree}: the degree must be below n, and "
            "n · degree even."
        )
    check_graph_size(n, n * degree // 2)
    if 2 * degree >= n:  # switches rarely succeed in a dense graph, so draw its complement
        absent = random_regular(n, n - 1 - degree, seed).adjacency.toarray()
        return _linked(n, *np.nonzero(absent == 0))
    rng = np.random.default_rng(seed)
    source, target = _paired_stubs(np.full(n, degree), rng)
    while True:
        pairs = pd.Index(_pairs(source, target, n))
        bad = np.flatnonzero(pairs.duplicated() | (source == target))
        if not len(bad):
            return _linked(n, source, target)
        bad = rng.permutation(bad)[: len(pairs) // 2]
        other = rng.choice(len(pairs), len(bad), replace=False)
        flip = other[rng.random(len(other)) < 0.5]
        source[flip], target[flip] = target[flip], source[flip]
        allowed = ~np.isin(other, bad)
        for u, v in (source[bad], target[other]), (source[other], target[bad]):
            allowed &= (u != v) & ~pd.Index(_pairs(u, v, n)).isin(pairs)
        bad, other = bad[allowed], other[allowed]
        target[bad], target[other] = target[other], target[bad]


def poisson(n: int, mean_degree: float, seed: int = 0) -> Graph:
    """Return an Erdős–Rényi graph: each pair is an edge with probability mean_degree / (n − 1)."""
    _check_size(n=n, least=2)
    if not 0 <= mean_degree <= n - 1:
        raise InputError(f"mean_degree lies between 0 and n − 1 = {n - 1}, not {mean_degree!r}.")
    check_graph_size(n, n * mean_degree / 2)
    rng = np.random.default_rng(seed)
    total = math.comb(n, 2)
    chosen = rng.choice(total, rng.binomial(total, mean_degree / (n - 1)), replace=False)
    # Pairs are numbered by their distance around a circle, and then by their first node.
    distance, source = np.divmod(chosen, n)
    return _linked(n, source, (source + distance + 1) % n)


def power_law(n: int, exponent: float, seed: int = 0, *, min_degree: int = 2) -> Graph:
    """Return a random graph with degrees drawn from P(k) ∝ k^−exponent, for min_degree ≤ k < n.

    Half-edges are paired at random and loops and repeats are dropped, which trims the hubs.
    """
    _check_size(min_degree=min_degree)
    _check_size(n=n, least=min_degree + 1)
    if not 1 < exponent < math.inf:
        raise InputError(f"The exponent of a power law is above 1, not {exponent!r}.")
    rng = np.random.default_rng(seed)
    choices = np.arange(min_degree, n)
    odds = (choices / min_degree) ** -exponent
    degrees = rng.choice(choices, n, p=odds / odds.sum())
    check_graph_size(n, degrees.sum() // 2)
    return _linked(n, *_paired_stubs(degrees, rng))


def knn(points: Any, k: int = 10, metric: str = "euclidean") -> Graph:
    """Join each point to its k nearest, found exactly, by edges of weight 1.

    Args:
        points: A row of features for each node. The index of a DataFrame gives the ids.
        k: Neighbours chosen by each point. Others may choose it too, so degrees are k or more.
        metric: "euclidean", "cosine", "correlation", "manhattan" or "chebyshev".

    >>> knn([0.0, 1.0, 3.0], k=1).n_edges
    2
    """
    if metric not in _NORMS:
        raise InputError(f"The metric is one of {listed(_NORMS)}, not {metric!r}.")
    features = _features(points)
    n = len(features)
    nodes = as_nodes(points.index if isinstance(points, pd.DataFrame | pd.Series) else range(n))
    _check_size(k=k)
    if k >= n:
        raise InputError(f"k = {k} needs more than {k} points, but there are {n}. Lower k.")
    check_graph_size(n, n * k)
    if len(bad := np.flatnonzero(~np.isfinite(features).all(axis=1))):
        raise InputError(
            f"These points have a missing or infinite coordinate: {listed(nodes[bad])}. "
            "Fill it in, or drop the point."
        )
    positions = features if features.shape[1] == 2 else None
    if metric in ("cosine", "correlation"):
        if metric == "correlation":
            features = features - features.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(features, axis=1)
        if not lengths.all():
            raise InputError(
                f"The {metric} distance is undefined for these points: "
                f"{listed(nodes[lengths == 0])}. Drop them, or use another metric."
            )
        features = features / lengths[:, None]
    target = nearest(features, k, _NORMS[metric]).ravel()
    parts = Parts.from_links(np.repeat(np.arange(n), k), target, None, nodes)
    return Graph(replace(parts, positions=positions))


def mesh(faces: Any) -> Graph:
    """Join the vertices along the sides of each face: a row of vertex numbers, counted from 0.

    >>> mesh([[0, 1, 2], [1, 2, 3]]).n_edges
    5
    """
    corners = np.asarray(faces)
    if corners.ndim != 2 or corners.shape[1] < 3 or not len(corners):
        raise InputError(f"Faces have the shape (triangles, 3), not {corners.shape}.")
    if corners.dtype.kind not in "iuf" or not np.all((corners >= 0) & (corners == corners.round())):
        raise InputError("Faces hold the numbers of their vertices: whole, and counted from 0.")
    check_graph_size(int(min(corners.max().item(), 1e18)) + 1)
    corners = corners.astype(np.int64)
    return _linked(int(corners.max()) + 1, corners.ravel(), np.roll(corners, 1, axis=1).ravel())


def _check_size(least: int = 1, **sizes: Any) -> None:
    for name, size in sizes.items():
        if not isinstance(size, int | np.integer) or size < least:
            raise InputError(f"{name} is a whole number, {least} or more, not {size!r}.")
        check_graph_size(int(size))


def _check_shape(shape: tuple[int, ...]) -> None:
    if not shape:
        raise InputError("A lattice needs the length of each side, as in grid(20, 30).")
    for side in shape:
        _check_size(side=side)
    n = math.prod(map(int, shape))
    check_graph_size(n, n * sum(side > 1 for side in shape))


def _features(points: Any) -> Array:
    try:
        features = np.array(points.toarray() if sparse.issparse(points) else points, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"Points hold numbers only, a row for each point: {error}.") from error
    if features.ndim not in (1, 2) or not features.size:
        raise InputError(f"Points have the shape (points, features), not {features.shape}.")
    return features.reshape(len(features), -1)


def _numbered(adjacency: Sparse, positions: Array | None = None) -> Graph:
    return Graph.from_parts(adjacency, pd.RangeIndex(adjacency.shape[0]), positions=positions)


def _linked(n: int, source: Indices, target: Indices) -> Graph:
    distinct = source != target
    return Graph(Parts.from_links(source[distinct], target[distinct], None, pd.RangeIndex(n)))


def _cartesian(a: Sparse, b: Sparse) -> Sparse:
    first = sparse.kron(a, sparse.eye_array(b.shape[0]), format="csr")
    return first + sparse.kron(sparse.eye_array(a.shape[0]), b, format="csr")


def _pairs(source: Indices, target: Indices, n: int) -> Indices:
    """Number the unordered pairs."""
    return np.asarray(np.minimum(source, target) * n + np.maximum(source, target))


def _paired_stubs(degrees: Indices, rng: np.random.Generator) -> tuple[Indices, Indices]:
    stubs = rng.permutation(np.repeat(np.arange(len(degrees)), degrees))
    half = len(stubs) // 2
    return stubs[:half], stubs[half : 2 * half]
