"""The ends of a Laplacian's spectrum, levels aside."""

import threading

import numpy as np

from graphfield.arrays import Array
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg.lanczos import LeadingEigenvectors, extreme_eigenvalues
from graphfield.operators.base import Operator, most_modes
from graphfield.operators.grounded import Grounded
from graphfield.operators.pattern import Pattern, factorable

_STEPS = 40
"""From a random start, these bring the largest Ritz value within 3% of the largest eigenvalue on
any graph, but for a tiny chance (Kuczyński and Woźniakowski). Beyond its interval a series
explodes."""


def spectral_bounds(topology: Topology, kind: LaplacianKind) -> tuple[float, float]:
    """An interval that holds every eigenvalue but the levels'."""
    if topology.adjacency.nnz == 0:
        return 1.0, 2.0
    laplacian = topology.shared(Topology.laplacian, kind)
    null = topology.shared(Topology.null_vectors, kind)

    def level(x: Array) -> Array:
        return np.asarray(null * topology.at_nodes(topology.total(null * x)))

    start = np.random.default_rng(0).standard_normal(topology.n)
    start -= level(start)
    # Rounding would bring the levels back as zeros, so they are moved inside the spectrum.
    inside = start @ (laplacian @ start) / (start @ start)

    def product(x: Array) -> Array:
        along = level(x)
        return np.asarray(laplacian @ (x - along) + inside * along)

    factors, normalized = topology.shared(factorable), kind == "normalized"
    low, high = extreme_eigenvalues(product, start, not factors, 0 if normalized else _STEPS)
    if factors:
        try:
            solve = Grounded(topology.shared(Pattern, kind, 1), 0.0, 1.0).solve
            low = 1 / extreme_eigenvalues(lambda x: solve(x[:, None])[:, 0], start, False)[1]
        except np.linalg.LinAlgError:  # the weakest edges are lost in the rounding of the degrees
            low = 0.0
    return max(0.7 * low, 1e-17 * high), (2.0 if normalized else 1.03 * high)


class _SlowModes:
    """Eigenvectors by Lanczos on the shifted inverse, kept for the next call."""

    def __init__(self, topology: Topology, kind: LaplacianKind) -> None:
        self._shift = 40 * topology.shared(spectral_bounds, kind)[0]
        inverse = Grounded(topology.shared(Pattern, kind, 1), self._shift, 1.0)
        self._search = LeadingEigenvectors(inverse.solve, topology.n, most_modes(topology.n))
        self._found, self._asked = (np.empty(0), np.empty((topology.n, 0))), 0
        self._lock = threading.Lock()

    def __call__(self, count: int) -> tuple[Array, Array]:
        with self._lock:
            if count > self._asked:
                values, vectors = self._search.pairs(count)
                self._found, self._asked = (1 / values - self._shift, vectors), count
            return self._found


class SparseOperator(Operator):
    """One that has its slowest eigenvectors from a sparse factor, where that is cheap."""

    @property
    def most_modes(self) -> int:
        return super().most_modes if self.topology.shared(factorable) else 0

    @property
    def slowest(self) -> float:
        return self.topology.shared(spectral_bounds, self.kind)[0]

    def modes(self, count: int) -> tuple[Array, Array]:
        return self.topology.shared(_SlowModes, self.kind)(count)
