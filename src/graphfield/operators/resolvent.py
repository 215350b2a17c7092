"""Whole powers of the resolvent (a + bL)⁻¹, from sparse factors of the first power alone."""

from functools import partial

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg.blocks import by_blocks
from graphfield.operators.base import FEW, Recent
from graphfield.operators.grounded import Grounded
from graphfield.operators.ladder import Ladder, precise_ladder, search_ladder
from graphfield.operators.modes import SparseOperator
from graphfield.operators.pattern import MAX_POWER, Pattern
from graphfield.priors.spectra import Resolvent, Spectrum

_LARGE = 10_000
"""From so many nodes, columns are taken a block at a time, which then stays in the cache."""


def whole_power(g: Spectrum | None) -> int:
    """The degree of g's precision as a polynomial in L, or 0 if it is none that can be used."""
    if isinstance(g, Resolvent) and g.power == int(g.power) <= MAX_POWER:
        return int(g.power)
    return 0


class ResolventOperator(SparseOperator):
    """Products are exact. Normalisations are good to 1e-8 if `precise`, and otherwise to 1e-3."""

    def __init__(
        self, topology: Topology, kind: LaplacianKind, observed: Indices, precise: bool
    ) -> None:
        super().__init__(topology, kind, observed)
        self._pattern, self.precise = topology.shared(Pattern, kind, 1), precise
        self._factors, self._diagonals, self._blocks = Recent(1), Recent(3), Recent(3)
        self._summaries = Recent(64)

    def logdet(self, g: Spectrum) -> float:
        """The log-determinant of the precision, levels aside."""

        def compute() -> float:
            assert isinstance(g, Resolvent)
            ladder = None if self.precise else self._ladder(g, False)
            found = None if ladder is None else ladder.logdet(g.constant / g.slope)
            if found is None:
                return float(self._factor(g).log_terms.sum())
            return found + (self.topology.n - len(self.topology.sizes)) * float(np.log(g.slope))

        return whole_power(g) * self._summaries.get(("logdet", g), compute)

    def traces(self, g: Spectrum) -> Array:
        def compute() -> Array:
            assert isinstance(g, Resolvent)
            ladder = self._ladder(g, self.precise)
            if ladder is None:
                return self.topology.total(self.diagonal(g))
            return np.asarray(g(np.zeros(1)) * ladder.traces(g.constant / g.slope, whole_power(g)))

        return self._summaries.get(("traces", g), compute)

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        if nodes is self.observed and len(nodes) <= FEW:
            return self.block(g).diagonal()
        diagonal = self._diagonal(g, self.precise)
        return diagonal if nodes is None else diagonal[nodes]

    def exact_diagonal(self, g: Spectrum) -> Array:
        return self._diagonal(g, True)

    def block(self, g: Spectrum, tolerance: float = 0.0) -> Array:
        compute = super().block
        return self._blocks.get(g, lambda: compute(g))

    def apply(self, g: Spectrum, levels: Array, columns: Array, tolerance: float) -> Array:
        whole, n = partial(super().apply, g, levels, tolerance=tolerance), self.topology.n
        if n < _LARGE:
            return whole(columns)
        self._factor(g)  # on all cores, before they take a block each
        return by_blocks(whole, columns, None if len(columns) == n else self.observed, n)

    def draw(
        self, g: Spectrum, levels: Array, noise: Array, tolerance: float, rng: np.random.Generator
    ) -> Array:
        power, factor = whole_power(g), self._factor(g)
        draws = factor.draw(noise.shape[1], rng) if power % 2 else noise
        for _ in range(power // 2):
            draws = factor.solve(draws)
        return draws + self.along_levels(np.sqrt(levels), noise)

    def _apply(self, g: Spectrum, columns: Array) -> Array:
        for _ in range(whole_power(g)):
            columns = self._factor(g).solve(columns)
        return columns

    def _factor(self, g: Spectrum) -> Grounded:
        assert isinstance(g, Resolvent)
        return self._factors.get(g, lambda: Grounded(self._pattern, g.constant, g.slope))

    def _diagonal(self, g: Spectrum, precise: bool) -> Array:
        def compute() -> Array:
            assert isinstance(g, Resolvent)
            ladder = self._ladder(g, precise)
            if ladder is None:
                return self._factor(g).variances().clip(0)
            found = ladder.diagonal(g.constant / g.slope, whole_power(g))
            return np.asarray(g(np.zeros(1)) * found)

        return self._diagonals.get((g, precise), compute)

    def _ladder(self, g: Resolvent, precise: bool) -> Ladder | None:
        """None where the factor of g itself is the answer."""
        if g.constant == 0 or (precise and g.power == 1):
            return None
        if precise:
            return precise_ladder(self._pattern, g.constant / g.slope, whole_power(g))
        return self.topology.shared(search_ladder, self.kind)
