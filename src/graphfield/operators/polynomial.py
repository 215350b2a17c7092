"""Any smooth function of a Laplacian as a Chebyshev series, from products or solves alone."""

import math
from typing import Any

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.errors import ConvergenceError
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg import chebyshev
from graphfield.linalg.blocks import by_blocks, row_dots, width
from graphfield.linalg.threads import spread
from graphfield.operators.base import FEW, Recent
from graphfield.operators.bases import Bases, Expansion
from graphfield.operators.modes import SparseOperator, spectral_bounds
from graphfield.operators.moments import BlockMoments, TraceMoments
from graphfield.operators.probing import interpolated, probes
from graphfield.priors.spectra import Resolvent, Root, Spectrum

DIAGONAL_PROBES = {False: 1024, True: 4096}
"""For a search and for a precise answer. They give a prior's sd to 2% and 1% at worst."""

_TRACE_ENTRIES = 2_000_000
"""Nodes times probes: the larger a graph, the more a single probe averages over."""

_GROWTH = 1.25
_SINGLE_DIGITS = 3e-7
_DIGITS = 1e-13
_MOMENT_BYTES = 5e8


class PolynomialOperator(SparseOperator):
    """Products and blocks to a tolerance; traces and diagonals from probes."""

    def __init__(
        self, topology: Topology, kind: LaplacianKind, observed: Indices, precise: bool
    ) -> None:
        super().__init__(topology, kind, observed)
        self.precise = precise
        self.exact = bool(topology.sizes.max() <= DIAGONAL_PROBES[precise] // 2)
        self._bases = topology.shared(Bases, kind)
        self._diagonals, self._blocks = topology.shared(_recent, kind, precise), Recent(3)

    def cost(self, g: Spectrum, relative: float) -> float:
        """The cache lines that a product with one block touches."""
        return self._bases.expand(g, np.inf, relative).cost

    def traces(self, g: Spectrum) -> Array:
        if self.precise and self.exact:
            return super().traces(g)
        colours = 16 * int(np.clip(_TRACE_ENTRIES // (16 * self.topology.n), 1, 4))
        return self._probed_traces(g, colours * (4 if self.precise else 1), 1e-2)

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        few = len(self.observed) <= FEW
        if few and nodes is self.observed:
            return self._observed_diagonal(g)
        if isinstance(g, Resolvent) and g.constant > 0 and not (few or self.precise or self.exact):
            diagonal = interpolated(g, self._probed_diagonal)
        else:
            diagonal = self._probed_diagonal(g)
        return diagonal if nodes is None else diagonal[nodes]

    def block(self, g: Spectrum, tolerance: float = 0.0) -> Array:
        tolerance = min(tolerance, self._fine(g))
        return self._blocks.get((g, tolerance), lambda: self._block(g, tolerance))

    def apply(self, g: Spectrum, levels: Array, columns: Array, tolerance: float) -> Array:
        expansion, n = self._bases.expand(g, tolerance, 1e-3), self.topology.n
        rows = None if len(columns) == n else self.observed
        return by_blocks(lambda x: self._bases.apply(expansion, x, levels), columns, rows, n)

    def extremes(self, g: Spectrum) -> tuple[float, float]:
        values = g(np.geomspace(*self.topology.shared(spectral_bounds, self.kind), 200))
        return float(values.min()), float(values.max())

    def _block(self, g: Spectrum, tolerance: float) -> Array:
        expansion, m = self._bases.expand(g, tolerance, 1e-3), len(self.observed)
        # The length moves in few, large steps, so that a search seldom meets one.
        length = math.ceil(_GROWTH ** math.ceil(math.log(len(expansion.coefficients), _GROWTH)))
        # Rounding spreads over all nodes, so the few that are observed see little of it.
        basis, dtype = expansion.basis, _enough(expansion, tolerance * (1 if self.precise else 50))
        if m == 0 or length * m * m * dtype.itemsize > 2 * _MOMENT_BYTES:
            return super().block(g, tolerance)
        moments = self.topology.shared(_recent, "blocks").get(
            (basis, dtype, self.observed.tobytes()),
            lambda: BlockMoments(self.topology, self.kind, basis, dtype, self.observed),
        )
        packed = np.concatenate(moments.weighted(chebyshev.leading(g, basis, length)))
        block, lower = np.empty((m, m)), np.tri(m, dtype=bool)
        block[lower] = block.T[lower] = packed
        return block

    def _observed_diagonal(self, g: Spectrum) -> Array:
        """The series is lengthened until its error is small beside the least of the variances."""
        levels, tolerance = self._levels(g)[self.observed], self._fine(g)
        share, floor = 0.01 if self.precise else 0.3, _DIGITS * self.extremes(g)[1]
        while True:
            diagonal = self.block(g, tolerance).diagonal()
            least = float((diagonal + levels).min(initial=np.inf))
            if max(tolerance, floor) <= share * least:
                return diagonal
            if tolerance <= floor:
                raise ConvergenceError(
                    "The prior's variances differ too widely between nodes to be normalised by "
                    "the Krylov engine. Use normalize='component', or a shorter lengthscale."
                )
            tolerance = max(share * least / 3, tolerance / 1000)

    def _levels(self, g: Spectrum) -> Array:
        """What the levels add to the variances, under a prior that has any."""
        intrinsic = isinstance(g, Resolvent) and g.constant == 0
        levels = self.null**2 * (0.0 if intrinsic else g(np.zeros(1))[0])
        return np.where(self.topology.degrees > 0, levels, np.inf)

    def _fine(self, g: Spectrum) -> float:
        """An error in g that is nothing beside a prior variance."""
        return (
            0.0 if self.precise and self.exact else (1e-3 if self.precise else 3e-2) * self._mean(g)
        )

    def _mean(self, g: Spectrum) -> float:
        """The mean of the diagonal, roughly."""
        return float(self._probed_traces(g, 16, 0.3).sum()) / self.topology.n

    def _probed_traces(self, g: Spectrum, colours: int, share: float) -> Array:
        """The series is lengthened until its error is this share of the mean that it gives."""
        for relative in 10.0 ** -np.arange(2, 14):
            basis, coefficients, _ = expansion = self._bases.expand(g, np.inf, relative)
            error = relative * expansion.peak
            store = TraceMoments, self.kind, basis, _enough(expansion, error), colours
            traces = np.sum(self.topology.shared(*store).weighted(coefficients), axis=0)
            if error <= share * traces.sum() / self.topology.n:
                break
        return np.asarray(traces.clip(0))

    def _probed_diagonal(self, g: Spectrum) -> Array:
        """The squared rows of √g(L) P times the probes, which cannot be negative."""
        topology = self.topology
        colours = min(DIAGONAL_PROBES[self.precise], topology.sizes.max())

        def within(allowed: float) -> Array:
            root = self._bases.expand(Root(g), allowed, 0.01)
            dtype = _enough(root, allowed)

            def run(lane: int) -> Array:
                total = np.zeros(topology.n)
                for first in range(lane * width(dtype), colours, 4 * width(dtype)):
                    block = self._bases.apply(root, probes(topology, first, colours, dtype))
                    total += row_dots(block, block)
                return total

            return np.asarray(sum(spread(run, range(4))))

        def compute() -> Array:
            allowed = 0.0 if self.exact else 0.02 * self._mean(g) ** 0.5
            diagonal = within(allowed)
            # Uneven weights leave many nodes with far less than the mean.
            for _ in range(0 if self.exact else 3):
                small = np.quantile(diagonal + self._levels(g), 0.01, method="lower") ** 0.5
                if allowed <= 0.2 * small:
                    break
                diagonal = within(allowed := 0.05 * float(small))
            return diagonal

        return self._diagonals.get(g, compute)


def _enough(expansion: Expansion, tolerance: float) -> np.dtype[Any]:
    """The quickest precision that meets a tolerance."""
    return np.dtype(np.float32 if tolerance >= _SINGLE_DIGITS * expansion.peak else float)


def _recent(topology: Topology, *what: object) -> Recent:
    """A store that the operators on one graph share."""
    return Recent(6)
