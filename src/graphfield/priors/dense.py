"""Functions of a Laplacian from its eigendecomposition."""

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.graph.eigenbasis import eigenbasis
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.priors.kernel import Kernel, Scaling
from graphfield.priors.spectra import Spectrum


class DenseMoments:
    """Exact entries of g(L) P."""

    def __init__(self, topology: Topology, kind: LaplacianKind) -> None:
        self.values, self.vectors = topology.shared(eigenbasis, kind)
        self._count = len(topology.sizes)
        self._component = np.repeat(np.arange(self._count), topology.sizes - 1)
        self._squares = self.vectors**2

    def traces(self, g: Spectrum) -> Array:
        """The trace on each component."""
        return np.bincount(self._component, g(self.values), self._count)

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        """The diagonal, at the given nodes or at all."""
        diagonal: Array = self._squares @ g(self.values)
        return diagonal if nodes is None else diagonal[nodes]

    def block(self, g: Spectrum, nodes: Indices) -> Array:
        """The rows and columns of these nodes."""
        root = self.vectors[nodes]
        root *= np.sqrt(g(self.values))
        return np.asarray(root @ root.T)


def scaled_block(scaling: Scaling, topology: Topology, block: Array, nodes: Indices) -> Array:
    """K on some nodes, from the same block of g(L) P."""
    component, null = topology.components[nodes], scaling.null[nodes]
    levels = np.outer(scaling.levels[component] * null, null)
    if len(topology.sizes) > 1:
        levels *= component[:, None] == component
    scale = scaling.scale(nodes)
    levels += block
    levels *= scale
    levels *= scale[:, None]
    return levels


def dense_covariance(kernel: Kernel, topology: Topology) -> Array:
    """The whole matrix."""
    nodes, independent = np.arange(topology.n), kernel.independent * np.eye(topology.n)
    if kernel.spectrum is None:
        return independent
    moments = DenseMoments(topology, kernel.laplacian)
    block = moments.block(kernel.spectrum, nodes)
    return scaled_block(Scaling(kernel, topology, moments), topology, block, nodes) + independent
