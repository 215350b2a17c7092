"""What engines need of a function of the Laplacian."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.priors.spectra import Root, Spectrum

T = TypeVar("T")

FEW = 1_000
"""Up to this many observations, their own block is worth forming."""


class Recent:
    """Remembers the last few results: a search often returns to the same spectrum."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.RLock()
        self._results: OrderedDict[Hashable, Any] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result for a key, computed if it is not remembered."""
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
            else:
                if len(self._results) == self._size:
                    self._results.popitem(last=False)
                self._results[key] = compute()
            result: T = self._results[key]
        return result


class Operator:
    """g(L) P on one graph, where P projects out each component's level.

    An operator serves one set of observed nodes.
    """

    exact = True
    """Whether `diagonal` is exact at every node, and not an estimate."""
    precise = True
    """Whether answers are wanted to many digits, and not only well within their uncertainty."""

    def __init__(self, topology: Topology, kind: LaplacianKind, observed: Indices) -> None:
        self.topology, self.kind, self.observed = topology, kind, observed
        self.null: Array = topology.shared(Topology.null_vectors, kind)

    def traces(self, g: Spectrum) -> Array:
        """The trace on each component."""
        return self.topology.total(self.diagonal(g))

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        """The diagonal, at the given nodes or at all."""
        raise NotImplementedError

    def exact_diagonal(self, g: Spectrum) -> Array:
        """The diagonal of an `exact` operator, with the digits that a subtraction needs."""
        return self.diagonal(g)

    def block(self, g: Spectrum, tolerance: float = 0.0) -> Array:
        """The rows and columns of the observed nodes, with an error in g within `tolerance`."""
        m, levels = len(self.observed), np.zeros(len(self.topology.sizes))
        block = np.empty((m, m))
        for start in range(0, m, 64):
            columns = np.eye(m, min(64, m - start), -start)
            block[:, start : start + 64] = self.apply(g, levels, columns, tolerance)[self.observed]
        return block

    def apply(self, g: Spectrum, levels: Array, columns: Array, tolerance: float) -> Array:
        """(g(L) P + Σ level_c v_c v_cᵀ) times columns, with an error in g within `tolerance`.

        The columns have a row for every node, or for the observed nodes alone.
        """
        columns = self.everywhere(columns)
        product = self._apply(g, columns)
        product += self.along_levels(levels, columns)
        return product

    def draw(
        self, g: Spectrum, levels: Array, noise: Array, tolerance: float, rng: np.random.Generator
    ) -> Array:
        """Turn columns of white noise into draws with the covariance that `apply` applies."""
        return self.apply(Root(g), np.sqrt(levels), noise, tolerance)

    def extremes(self, g: Spectrum) -> tuple[float, float]:
        """Bounds on g, if a tolerance or single precision makes `apply` any quicker."""
        return 0.0, np.inf

    @property
    def most_modes(self) -> int:
        """How many of the slowest eigenvectors are worth their time and memory."""
        return most_modes(self.topology.n)

    @property
    def slowest(self) -> float:
        """About the least eigenvalue, levels aside."""
        raise NotImplementedError

    def modes(self, count: int) -> tuple[Array, Array]:
        """About `count` of the least eigenvalues, or more, and their vectors."""
        raise NotImplementedError

    def everywhere(self, columns: Array) -> Array:
        """Columns on the observed nodes, filled up with zeros. Observed nodes are in order."""
        if len(columns) == self.topology.n:
            return columns
        filled = np.zeros((self.topology.n, columns.shape[1]), columns.dtype)
        filled[self.observed] = columns
        return filled

    def along_levels(self, levels: Array, columns: Array) -> Array:
        """Σ level_c v_c v_cᵀ times the columns."""
        null = self.null[:, None]
        amounts = levels[:, None] * self.topology.total(null * columns)
        return np.asarray(null * self.topology.at_nodes(amounts))

    def _apply(self, g: Spectrum, columns: Array) -> Array:
        """g(L) P times columns that have a row for every node, as a new array."""
        raise NotImplementedError


def most_modes(n: int) -> int:
    """The most eigenvectors that are worth their time and memory."""
    return min(1024, n // 8, 160_000_000 // n)
