"""The full eigendecomposition of a Laplacian, one component at a time."""

import numpy as np

from graphfield.arrays import Array
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg.threads import threaded_blas


def eigenbasis_bytes(n: int) -> float:
    """The peak memory of `eigenbasis`."""
    return 40.0 * n * n


def eigenbasis(topology: Topology, kind: LaplacianKind) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors, without each component's level.

    The levels are known exactly, so they are not told from small eigenvalues by a threshold.
    """
    laplacian, null = topology.laplacian(kind).toarray(), topology.null_vectors(kind)
    values = np.empty(topology.n - len(topology.sizes))
    vectors = np.zeros((topology.n, len(values)))
    by_component = np.argsort(topology.components, kind="stable")
    filled = 0
    with threaded_blas(10.0 * float(topology.sizes.max()) ** 3):
        for nodes in np.split(by_component, np.cumsum(topology.sizes)[:-1]):
            block = laplacian[np.ix_(nodes, nodes)]
            # Moving the level to the top of the spectrum keeps it from mixing with slow modes.
            block += 3 * block.diagonal().max() * np.outer(null[nodes], null[nodes])
            own_values, own_vectors = np.linalg.eigh(block)
            own = slice(filled, filled + len(nodes) - 1)
            values[own], vectors[nodes, own] = own_values[:-1], own_vectors[:, :-1]
            filled = own.stop
    return np.maximum(values, np.finfo(float).eps * values.max(initial=0)), vectors
