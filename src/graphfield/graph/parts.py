"""What every source of a graph is converted to, and the three shapes in which sources come."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from graphfield.arrays import Array, Indices, Sparse
from graphfield.errors import InputError
from graphfield.graph import weights
from graphfield.graph.phrases import counted, listed
from graphfield.graph.spelling import as_nodes, match, sorting_order
from graphfield.limits import check_graph_size


@dataclass(frozen=True, eq=False)
class Parts:
    """The contents of a `Graph`, whose docstring describes them."""

    adjacency: Sparse
    nodes: pd.Index
    notes: tuple[str, ...] = ()
    positions: Array | None = None
    geometry: Any = None
    named: bool = True

    @classmethod
    def from_links(
        cls, source: Indices, target: Indices, weight: Array | None, nodes: pd.Index
    ) -> Self:
        """Build from links between positions in `nodes`."""
        adjacency, notes = weights.from_links(source, target, weight, nodes)
        return cls(adjacency, nodes, tuple(notes))

    @classmethod
    def from_edge_list(cls, ends: Indices, weight: Array | None, ids: pd.Index) -> Self:
        """Build from a 2 × m array of positions in `ids`, and sort the ids."""
        order = sorting_order(ids)
        rank = np.empty(len(ids), dtype=np.int32)
        rank[order] = np.arange(len(ids))
        return cls.from_links(rank.take(ends[0]), rank.take(ends[1]), weight, ids[order])

    @classmethod
    def from_matrix(cls, matrix: Any, ids: Any = None) -> Self:
        """Build from a dense or sparse adjacency matrix, whose rows `ids` may name."""
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(
                f"An adjacency matrix is square, but this one has shape {matrix.shape}. Pass a "
                "list of edges as a DataFrame with the columns source and target."
            )
        if matrix.dtype.kind not in "biuf":
            raise InputError(f"An adjacency matrix holds real numbers, not {matrix.dtype}.")
        check_graph_size(matrix.shape[0], matrix.nnz // 2 if sparse.issparse(matrix) else 0)
        if not sparse.issparse(matrix):
            matrix = np.asarray(matrix, dtype=np.float64)
        nodes = pd.RangeIndex(matrix.shape[0]) if ids is None else as_nodes(ids)
        adjacency, notes = weights.from_matrix(matrix, nodes)
        return cls(adjacency, nodes, tuple(notes), named=ids is not None)

    def noting(self, notes: Iterable[str]) -> Self:
        """Return a copy with these notes first."""
        return replace(self, notes=(*notes, *self.notes))

    def unweighted(self) -> Self:
        """Return a copy in which every edge has weight 1."""
        return replace(self, adjacency=self.adjacency.sign())

    def arranged(self, ids: Any) -> Self:
        """Return a copy on these ids, in their order. New ids are islands.

        Where the nodes have no names of their own, as many ids as nodes name them in turn.
        """
        nodes = as_nodes(ids)
        n = len(nodes)
        if nodes.equals(self.nodes) or (not self.named and n == len(self.nodes)):
            return replace(self, nodes=nodes, named=True)
        check_graph_size(n)
        places = match(nodes, self.nodes)
        if (places < 0).any():
            if not self.named:
                raise InputError(
                    f"nodes= has {counted(n, 'id')}, but the matrix has "
                    f"{counted(len(self.nodes), 'row')}. Give one id for each row."
                )
            raise InputError(
                f"nodes= lacks {counted(int(np.sum(places < 0)), 'id')} of the graph: "
                f"{listed(self.nodes[places < 0])}. List every id, spelt as in the graph."
            )
        links = self.adjacency.tocoo()
        moved = sparse.coo_array((links.data, (places[links.row], places[links.col])), (n, n))
        # New nodes have no coordinates, and a partial set is of no use for drawing.
        order = np.argsort(places) if n == len(places) else None
        return replace(
            self,
            adjacency=weights.canonical(moved),
            nodes=nodes,
            positions=None if order is None or self.positions is None else self.positions[order],
            geometry=None if order is None or self.geometry is None else self.geometry[order],
            named=True,
        )
