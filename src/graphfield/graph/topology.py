"""A graph as arrays alone: its Laplacians, components and their null vectors."""

from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from graphfield.arrays import Array, Indices, Sparse
from graphfield.errors import InputError

LaplacianKind: TypeAlias = Literal["combinatorial", "normalized"]


def check_laplacian_kind(kind: str) -> None:
    """Refuse an unknown name of a Laplacian."""
    if kind not in get_args(LaplacianKind):
        raise InputError(f"The Laplacian is 'combinatorial' or 'normalized', not {kind!r}.")


class Topology:
    """The weights of a simple undirected graph, and what follows from them alone."""

    def __init__(self, adjacency: Sparse) -> None:
        self.adjacency = adjacency
        self.n: int = adjacency.shape[0]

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
