"""The graph that users hold: ids, weights, and where the nodes lie."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from graphfield.arrays import Array, Sparse
from graphfield.errors import InputError
from graphfield.graph.adapters import check_matrix_weight, convert
from graphfield.graph.parts import Parts
from graphfield.graph.phrases import counted, listed
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.graph.weights import canonical


class Graph:
    """An undirected graph whose weights are similarities: larger means more alike.

    An edge listed in one direction, in both, or repeatedly is one edge, with the mean of its
    weights. Self loops are dropped, and row-standardised neighbours are restored to 0/1.

    Args:
        source: A networkx, igraph, libpysal or PyGSP graph, a GeoDataFrame of polygons, a SciPy
            or NumPy adjacency matrix, a DataFrame of edges, or another `Graph`.
        nodes: All ids, in the order wanted; those in no edge are islands. For a matrix, the
            names of its rows.
        weight: The column or edge attribute that holds the weights. ``"auto"`` takes one whose
            name says that it is a similarity, and None gives every edge weight 1.

    >>> edges = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})
    >>> Graph(edges, nodes=["a", "b", "c", "d"])
    <Graph: 4 nodes ('a', 'b', 'c' and 1 more), 2 edges>
    """

    def __init__(self, source: Any, nodes: Any = None, *, weight: str | None = "auto") -> None:
        if isinstance(source, Graph):
            check_matrix_weight(weight)
            parts = source._parts.unweighted() if weight is None else source._parts
        else:
            parts = convert(source, weight)
        self._parts: Parts = parts if nodes is None else parts.arranged(nodes)
        if not len(self):
            raise InputError("The graph has no nodes. List its edges, or its ids in nodes=.")
        if isinstance(source, Graph) and self.adjacency is source.adjacency:
            self.topology = source.topology

    @classmethod
    def from_parts(
        cls,
        adjacency: Sparse,
        nodes: pd.Index,
        notes: Iterable[str] = (),
        positions: Array | None = None,
    ) -> Self:
        """Wrap weights known to be symmetric, positive and free of loops, without checking."""
        return cls(Parts(canonical(adjacency), nodes, tuple(notes), positions))

    @property
    def nodes(self) -> pd.Index:
        """The ids. Every array, in or out, is in this order."""
        return self._parts.nodes

    @property
    def named(self) -> bool:
        """Whether the source gave ids. If not, as with a matrix, they are the positions."""
        return self._parts.named

    @property
    def adjacency(self) -> Sparse:
        """The weights, as a symmetric CSR array."""
        return self._parts.adjacency

    @property
    def n_edges(self) -> int:
        """The number of distinct undirected edges."""
        return int(self.adjacency.nnz) // 2

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on how the source was read."""
        return self._parts.notes

    @property
    def positions(self) -> Array | None:
        """Coordinates of shape (n, 2), where the source has them for every node."""
        return self._parts.positions

    @property
    def geometry(self) -> Any:
        """The polygons of a GeoDataFrame, as a GeoPandas geometry array; otherwise None."""
        return self._parts.geometry

    @cached_property
    def topology(self) -> Topology:
        """The graph without its ids."""
        return Topology(self.adjacency)

    def laplacian(self, kind: LaplacianKind = "combinatorial") -> Sparse:
        """Return the ``"combinatorial"`` or the ``"normalized"`` Laplacian."""
        return self.topology.laplacian(kind)

    def with_note(self, note: str) -> Self:
        """Return the same graph with one more note."""
        return type(self)(replace(self._parts, notes=(*self.notes, note)))

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        edge = "edge" if (self.adjacency.data == 1).all() else "weighted edge"
        nodes = f"{counted(len(self), 'node')} ({listed(self.nodes, most=3)})"
        return f"<Graph: {nodes}, {counted(self.n_edges, edge)}>"

    def __getstate__(self) -> dict[str, Parts]:
        return {"_parts": self._parts}
