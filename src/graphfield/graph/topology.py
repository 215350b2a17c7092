"""A graph as arrays alone: its Laplacians, components and their null vectors."""

import threading
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypeVar, cast, get_args

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from graphfield.arrays import Array, Indices, Sparse
from graphfield.errors import InputError

T = TypeVar("T")
LaplacianKind: TypeAlias = Literal["combinatorial", "normalized"]


def check_laplacian_kind(kind: str) -> None:
    """Refuse an unknown name of a Laplacian."""
    if kind not in get_args(LaplacianKind):
        raise InputError(f"The Laplacian is 'combinatorial' or 'normalized', not {kind!r}.")


class Topology:
    """The weights of a simple undirected graph, and what follows from them alone."""

    def __init__(self, adjacency: Sparse) -> None:
        if adjacency.indices.dtype != np.int32:  # so that each kernel is compiled once
            pattern = (x.astype(np.int32) for x in (adjacency.indices, adjacency.indptr))
            adjacency = sparse.csr_array((adjacency.data, *pattern), adjacency.shape)
        self.adjacency = adjacency
        self.n: int = adjacency.shape[0]
        self._shared: dict[Hashable, object] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    @cached_property
    def degrees(self) -> Array:
        """The total weight at each node."""
        return np.asarray(self.adjacency.sum(axis=1))

    @cached_property
    def mean_weight(self) -> float:
        """The unit of the weights: their mean, or 1 without edges."""
        return float(self.adjacency.data.mean()) if self.adjacency.nnz else 1.0

    @cached_property
    def components(self) -> Indices:
        """The connected component of each node, numbered from 0."""
        # On a symmetric matrix strong components are the components, and need no transpose.
        return np.asarray(csgraph.connected_components(self.adjacency, connection="strong")[1])

    @cached_property
    def sizes(self) -> Indices:
        """The number of nodes in each component."""
        return np.bincount(self.components)

    def laplacian(self, kind: LaplacianKind = "combinatorial") -> Sparse:
        """Return D − A, or I − D^-½ A D^-½ with a 1 on the diagonal at islands."""
        check_laplacian_kind(kind)
        if kind == "combinatorial":
            return sparse.csr_array(sparse.diags_array(self.degrees) - self.adjacency)
        scaling = sparse.diags_array(np.where(self.degrees > 0, self.degrees, 1.0) ** -0.5)
        return sparse.csr_array(sparse.eye_array(self.n) - scaling @ self.adjacency @ scaling)

    def null_vectors(self, kind: LaplacianKind) -> Array:
        """Each component's *level*: its unit eigenvector of least eigenvalue, side by side."""
        squares = np.ones(self.n)
        if kind == "normalized":
            squares = np.where(self.degrees > 0, self.degrees, 1.0)
        return np.sqrt(squares / self.total(squares)[self.components])

    def total(self, values: Array) -> Array:
        """Sum values at the nodes, or columns of them, over each component."""
        if values.ndim == 1:  # pairwise sums, because callers take differences of them
            ordered = values if len(self.sizes) == 1 else values[self._membership.indices]
            return np.add.reduceat(ordered, np.cumsum(self.sizes) - self.sizes)
        if len(self.sizes) == 1:
            return np.asarray(np.einsum("i...->...", values)[None])
        return np.asarray(self._membership @ values)

    def at_nodes(self, values: Array) -> Array:
        """Hand each component's value, or row of values, to its nodes. The result broadcasts."""
        return values if len(self.sizes) == 1 else values[self.components]

    @cached_property
    def _membership(self) -> Sparse:
        entries = np.ones(self.n), (self.components, np.arange(self.n))
        return sparse.csr_array(entries, shape=(len(self.sizes), self.n))

    @cached_property
    def typical_degree(self) -> float:
        """The geometric mean of the degrees, islands aside."""
        linked = self.degrees[self.degrees > 0]
        return float(np.exp(np.log(linked).mean())) if len(linked) else 1.0

    @cached_property
    def local_order(self) -> Indices:
        """An order that keeps neighbours close and components whole (reverse Cuthill–McKee)."""
        return np.asarray(csgraph.reverse_cuthill_mckee(self.adjacency, True), dtype=np.intp)

    def induced(self, nodes: Indices) -> "Topology":
        """The subgraph on these nodes, numbered in the order given."""
        return Topology(self.adjacency[nodes][:, nodes])

    def shared(self, build: Callable[..., T], *arguments: Hashable) -> T:
        """``build(self, *arguments)``, made once, so that fits on one graph share their set-up."""
        key = (build, *arguments)
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._shared:
                self._shared[key] = build(self, *arguments)
        return cast(T, self._shared[key])

    def __reduce__(self) -> tuple[Any, ...]:
        return Topology, (self.adjacency,)
