"""Functions of a Laplacian from its full eigendecomposition."""

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.operators.base import Operator, Recent
from graphfield.priors.dense import DenseMoments
from graphfield.priors.spectra import Spectrum


class EigenOperator(Operator):
    """Exact for every g, in n² memory."""

    def __init__(self, topology: Topology, kind: LaplacianKind, observed: Indices) -> None:
        super().__init__(topology, kind, observed)
        self._dense = topology.shared(DenseMoments, kind)
        self._blocks, self._columns = Recent(3), Recent(1)

    def traces(self, g: Spectrum) -> Array:
        return self._dense.traces(g)

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        if nodes is self.observed:
            return self.block(g).diagonal()
        return self._dense.diagonal(g, nodes)

    def block(self, g: Spectrum, tolerance: float = 0.0) -> Array:
        return self._blocks.get(g, lambda: self._dense.block(g, self.observed))

    def apply(self, g: Spectrum, levels: Array, columns: Array, tolerance: float) -> Array:
        m = len(self.observed)
        if len(columns) != m or 4 * columns.shape[1] < m:
            return super().apply(g, levels, columns, tolerance)
        return np.asarray(
            self._columns.get((g, levels.tobytes()), lambda: self._cross(g, levels)) @ columns
        )

    @property
    def most_modes(self) -> int:
        return min(len(self.observed), len(self._dense.values)) // 2

    @property
    def slowest(self) -> float:
        return float(self._dense.values.min())

    def modes(self, count: int) -> tuple[Array, Array]:
        least = np.argsort(self._dense.values, kind="stable")[:count]
        return self._dense.values[least], self._dense.vectors[:, least]

    def _cross(self, g: Spectrum, levels: Array) -> Array:
        """The columns of the observed nodes."""
        vectors, component = self._dense.vectors, self.topology.components
        if len(self.observed) == len(vectors):
            cross = self.block(g).copy()
        else:
            cross = vectors @ (vectors[self.observed] * g(self._dense.values)).T
        together = component[:, None] == component[self.observed]
        cross += together * np.outer(levels[component] * self.null, self.null[self.observed])
        return cross

    def _apply(self, g: Spectrum, columns: Array) -> Array:
        vectors = self._dense.vectors
        return np.asarray(vectors @ (g(self._dense.values)[:, None] * (vectors.T @ columns)))
