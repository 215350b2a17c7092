"""The sparse structure of a polynomial in the Laplacian, analysed once per graph and degree."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from graphfield.arrays import Array, Sparse
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg.ordering import fill_reducing_order, widened_order
from graphfield.linalg.symbolic import Symbolic
from graphfield.memory import memory_limit

MAX_POWER = 8


def may_have_separators(topology: Topology) -> bool:
    """A quick test that spares large expanders the cost of being ordered.

    A level of a breadth-first search is a separator. The widest one holds a good share of an
    expander's nodes, and that matters unless the graph is nearly a tree.
    """
    cycles = topology.adjacency.nnz // 2 - topology.n + len(topology.sizes)
    if min(topology.n, cycles) < 10_000:
        return True
    start = int(np.argmax(topology.components == topology.sizes.argmax()))
    hops = csgraph.dijkstra(topology.adjacency, indices=start, unweighted=True)
    widest = np.bincount(hops[np.isfinite(hops)].astype(np.intp)).max()
    return bool(widest < max(3_000, 5 * topology.n ** (2 / 3)))


def hub_clique(topology: Topology, power: int) -> int:
    """The size of a dense block of L^power: the nodes within power / 2 hops of the largest hub."""
    ball = np.array([np.diff(topology.adjacency.indptr).argmax()])
    for _ in range(power // 2):
        ball = np.union1d(ball, topology.adjacency[ball].indices)
    return len(ball)


def _powers(topology: Topology, power: int) -> Sparse | None:
    """(A + I)^power as a pattern, or None if that is too full to be of use."""
    if power == 1:
        return sparse.csr_array(topology.adjacency + sparse.eye_array(topology.n), dtype=bool)
    step, lower = topology.shared(_powers, 1), topology.shared(_powers, power - 1)
    if lower is None or step is None:
        return None
    # By symmetry, the product takes this many operations, and has no more entries.
    operations = np.diff(lower.indptr).astype(float) @ np.diff(step.indptr)
    if min(operations, topology.n**2) * 30 > memory_limit():
        return None
    return lower @ step


def analyse(topology: Topology, power: int) -> Symbolic | None:
    """The symbolic factorisation of L^power, or None if even its pattern is too large."""
    pattern = topology.shared(_powers, power)
    if pattern is None:
        return None
    if power == 1:
        return Symbolic(pattern, fill_reducing_order(topology.adjacency))
    base = topology.shared(analyse, 1)
    assert base is not None
    order = widened_order(topology.adjacency, base, power)
    return Symbolic(pattern, order)


def factorable(topology: Topology) -> bool:
    """Whether a solve with L + sI costs no more than some hundreds of products."""
    symbolic = topology.shared(analyse, 1) if topology.shared(may_have_separators) else None
    return symbolic is not None and symbolic.size < 40 * (topology.adjacency.nnz + topology.n)


class Pattern:
    """The entries of L⁰ … L^power, with one *anchor* node of each component cut out."""

    def __init__(self, topology: Topology, kind: LaplacianKind, power: int) -> None:
        symbolic = topology.shared(analyse, power)
        assert symbolic is not None
        self.topology, self.symbolic, self.power = topology, symbolic, power
        self.laplacian: Sparse = topology.shared(Topology.laplacian, kind)
        self.null: Array = topology.shared(Topology.null_vectors, kind)
        self.unit = topology.typical_degree if kind == "combinatorial" else 1.0
        """The size of an ordinary eigenvalue."""
        if kind == "normalized":  # an island's level is its null vector, like any other's
            self.laplacian = self.laplacian - sparse.diags_array(1.0 * (topology.degrees == 0))

        # The best connected node is the best ground.
        best = np.zeros(len(topology.sizes))
        np.maximum.at(best, topology.components, topology.degrees)
        eligible = np.flatnonzero(topology.degrees == best[topology.components])
        self.anchors = np.empty(len(best), np.intp)
        self.anchors[topology.components[eligible]] = eligible

        self.signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), topology.n)
        """A fixed probe."""
        self.diagonal = symbolic.diagonal_entries
        self._terms = np.empty((power, symbolic.fronts.entry_start[-1]))
        self._couplings = np.empty((power, topology.n))
        coupling = np.bincount(self.anchors, minlength=topology.n).astype(float)
        cut = sparse.diags_array(1 - coupling, format="csr")
        left, right = cut, self.laplacian @ cut
        for j in range(power):
            left = left @ self.laplacian if j else left
            self._terms[j] = symbolic.entries_of(left, right)
            self._couplings[j] = coupling = self.laplacian @ coupling

    def expand(self, constant: float, slope: float) -> tuple[Array, Array]:
        """(constant + slope · L)^power without its constant term.

        Returns the entries away from the anchors, and the anchors' columns added together.
        """
        p = self.power
        weights = [math.comb(p, j) * constant ** (p - j) * slope**j for j in range(1, p + 1)]
        return np.dot(weights, self._terms), np.dot(weights, self._couplings)

    def halves(self, constant: float, slope: float, columns: Array) -> tuple[Array, Array]:
        """Two images of columns x, whose inner product is xᵀ (constant + slope · L)^power x."""
        left = right = columns
        for step in range(self.power):
            if step % 2:
                left = right
            else:
                right = constant * right + slope * (self.laplacian @ right)
        return left, right
