"""Whole powers of the resolvent (a + bL)⁻¹, from sparse factors of a + bL alone.

Factorising the power itself would raise the condition number to that power. Its trace and its
diagonal are derivatives in a instead, of the log-determinant and of the resolvent's diagonal.
"""

import math
from collections.abc import Callable

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.operators.base import Operator, Recent
from graphfield.operators.grounded import Grounded
from graphfield.operators.modes import slow_modes
from graphfield.operators.pattern import MAX_POWER, Pattern
from graphfield.priors.spectra import Resolvent, Root, Spectrum


def whole_power(g: Spectrum | None) -> int:
    """The degree of g's precision as a polynomial in L, or 0 if it is none that can be used."""
    if isinstance(g, Resolvent) and g.power == int(g.power) <= MAX_POWER:
        return int(g.power)
    return 0


class ResolventOperator(Operator):
    """Exact but for its differences: about 1e-8 if `precise`, and otherwise 1e-4."""

    def __init__(
        self, topology: Topology, kind: LaplacianKind, observed: Indices, precise: bool
    ) -> None:
        super().__init__(topology, kind, observed)
        self._pattern = topology.shared(Pattern, kind, 1)
        self._extra = 2 if precise else 0
        self._factors, self._diagonals, self._blocks = Recent(1), Recent(3), Recent(3)
        self._summaries = Recent(64)

    def logdet(self, g: Spectrum) -> float:
        """The log-determinant of the precision, levels aside."""
        return self._summaries.get(
            ("logdet", g), lambda: whole_power(g) * float(self._factor(g).log_terms.sum())
        )

    def traces(self, g: Spectrum) -> Array:
        def compute() -> Array:
            power = whole_power(g)
            if power == 1:
                return self.topology.total(self.diagonal(g))
            centre = self._factor(g).log_terms
            change = self._derivative(g, power, lambda factor: factor.log_terms - centre)
            return (
                self.topology.total(change) * -((-1) ** power) / math.factorial(power - 1)
            ).clip(0)

        return self._summaries.get(("traces", g), compute)

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        def compute() -> Array:
            order = whole_power(g) - 1
            change = self._derivative(g, order, Grounded.variances)
            return np.asarray(change * (-1) ** order / math.factorial(order)).clip(0)

        diagonal = self._diagonals.get(g, compute)
        return diagonal if nodes is None else diagonal[nodes]

    def block(self, g: Spectrum) -> Array:
        compute = super().block
        return self._blocks.get(g, lambda: compute(g))

    def draw(
        self, g: Spectrum, levels: Array, noise: Array, tolerance: float, rng: np.random.Generator
    ) -> Array:
        power, factor = whole_power(g), self._factor(g)
        draws = factor.draw(noise.shape[1], rng) if power % 2 else noise
        for _ in range(power // 2):
            draws = factor.solve(draws)
        return draws + self.along_levels(np.sqrt(levels), noise)

    def modes(self, count: int) -> tuple[Array, Array]:
        return slow_modes(self.topology, self.kind, count)

    def _apply(self, g: Spectrum, columns: Array) -> Array:
        for _ in range(whole_power(g)):
            columns = self._factor(g).solve(columns)
        return columns

    def _factor(self, g: Spectrum) -> Grounded:
        assert isinstance(g, Resolvent)
        return self._factors.get(g, lambda: Grounded(self._pattern, g.constant, g.slope))

    def _derivative(self, g: Spectrum, order: int, quantity: Callable[[Grounded], Array]) -> Array:
        """A derivative in the constant, by central differences."""
        assert isinstance(g, Resolvent)
        centre = self._factor(g)
        if order == 0 or centre.softness == 0:
            return quantity(centre) if order == 0 else np.zeros(self.topology.n)
        points = order + 1 + 2 * self._extra
        # This step balances rounding against truncation, and keeps every matrix definite.
        rounding = 1e-16 * (100 + 10 * math.sqrt(self.topology.n) + centre.condition)
        step = min(rounding ** (1 / (points + 1)), 1 / points) / centre.softness
        offsets = np.arange(points) - (points - 1) / 2
        powers = np.vander(offsets, increasing=True).T
        weights = np.linalg.solve(powers, np.eye(points)[order]) * math.factorial(order)
        terms = (
            weight
            * quantity(
                Grounded(self._pattern, g.constant + step * offset, g.slope) if offset else centre
            )
            for offset, weight in zip(offsets, weights, strict=True)
        )
        return np.asarray(sum(terms) / step**order)
