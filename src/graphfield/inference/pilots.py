"""Small stand-ins for a large problem, on which priors are screened and searches begin.

A smooth field is seen whole on a coarsened graph. A rough one shows its character in a few patches.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import Topology
from graphfield.inference.problem import Problem
from graphfield.priors.kernel import Kernel
from graphfield.priors.spectra import stretched

_CELLS = 2_000
_SMALLEST_CELL, _LARGEST_CELL = 8, 50
"""Larger cells have such precise means that their ragged shapes pass for roughness."""

_PATCHES = 4
_CLUSTER = 16
_LEAST_CORRELATION = 0.01

_MOST_CUT = 0.62
"""Cells that cut a larger share of the edges are no neighbourhoods: the graph is an expander."""


@dataclass(frozen=True)
class Coarse:
    """The graph with nearby nodes merged, weighted so that its slow eigenvalues stay the same."""

    fine: Topology
    topology: Topology
    cell: Indices

    def adapt(self, kernel: Kernel) -> Kernel:
        """The kernel with the same slow modes here."""
        if kernel.spectrum is not None and kernel.laplacian == "normalized":
            spectrum = stretched(kernel.spectrum, 1 / float(self.fine.degrees.mean()))
            kernel = replace(kernel, spectrum=spectrum, laplacian="combinatorial")
        share = self.topology.n / self.fine.n
        variance = kernel.variance * (share if kernel.normalize == "unscaled" else 1.0)
        return replace(kernel, variance=variance, independent=kernel.independent * share)


def coarsen(topology: Topology) -> Coarse | None:
    """Merge the nodes nearest to each of some centres. None if that says nothing of the graph."""
    n, adjacency = topology.n, topology.adjacency
    count = max(min(_CELLS, n // _SMALLEST_CELL), n // _LARGEST_CELL)
    centres = np.random.default_rng(0).choice(n, count, replace=False)
    hops, _, nearest = csgraph.dijkstra(
        adjacency, indices=centres, return_predecessors=True, unweighted=True, min_only=True
    )
    # A component without a centre is one cell.
    owner = np.where(nearest < 0, n + topology.components, nearest)
    cell = (np.cumsum(np.bincount(owner) > 0) - 1)[owner]
    count, rows = int(cell.max()) + 1, np.repeat(np.arange(n), np.diff(adjacency.indptr))
    cut = np.flatnonzero(cell[rows] != cell[adjacency.indices])
    if count > n / 3 or len(cut) > _MOST_CUT * adjacency.nnz:
        return None
    rows, columns = rows[cut], adjacency.indices[cut]
    # Finite volumes: the conductance between centres, over the mass of a cell.
    weights = adjacency.data[cut] / (hops[rows] + hops[columns] + 1) * (count / n)
    merged = sparse.csr_array((weights, (cell[rows], cell[columns])), shape=(count, count))
    return Coarse(topology, Topology(sparse.csr_array((merged + merged.T) / 2)), cell)


def patches(problem: Problem, size: int) -> Problem:
    """The subgraph of about so many nodes around a few observed ones, with its rows."""
    nodes = np.sort(_nearest(problem, np.arange(problem.topology.n), size, _PATCHES))
    image = np.full(problem.topology.n, -1)
    image[nodes] = np.arange(len(nodes))
    return problem.moved(problem.topology.induced(nodes), image)


def clusters(problem: Problem, size: int) -> Problem:
    """The whole graph, with the rows of only so many nodes, in small clusters."""
    nodes = _nearest(problem, problem.observed, size, size // _CLUSTER + 1)
    image = np.full(problem.topology.n, -1)
    image[nodes] = nodes
    return problem.moved(problem.topology, image)


def neighbours_alike(problem: Problem, residuals: Array) -> bool:
    """Whether the residuals of neighbours are correlated, clearly and by enough to matter."""
    values, seen = np.zeros((2, problem.topology.n))
    values[problem.observed], seen[problem.observed] = problem.add_up(residuals), 1.0
    adjacency, squares = problem.topology.adjacency, values**2
    error = np.sqrt(2 * squares @ (adjacency.power(2) @ squares))  # of Moran's statistic
    full = squares @ (adjacency @ seen)
    return bool(values @ (adjacency @ values) > 4 * error + _LEAST_CORRELATION * full)


def _nearest(problem: Problem, eligible: Indices, size: int, count: int) -> Indices:
    """Those closest to so many observed nodes, or to more where components are small.

    The centres take turns, so that one beside a hub does not take all.
    """
    order = np.random.default_rng(0).permutation(problem.observed)
    while True:
        hops, _, centres = csgraph.dijkstra(
            problem.topology.adjacency,
            indices=order[:count],
            return_predecessors=True,
            unweighted=True,
            min_only=True,
        )
        reached = eligible[centres[eligible] >= 0]
        if len(reached) >= size or count >= len(order):
            break
        count *= 4
    reached = reached[np.lexsort((hops[reached], centres[reached]))]
    turn = np.arange(len(reached)) - np.searchsorted(centres[reached], centres[reached])
    return np.asarray(reached[np.argsort(turn, kind="stable")[:size]])
