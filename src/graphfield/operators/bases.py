"""The matrices in which a function of the Laplacian is expanded, and the cheapest expansion."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphfield.arrays import Array
from graphfield.errors import ConvergenceError
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg import chebyshev
from graphfield.linalg.blocks import add_along, inner_products
from graphfield.operators.base import Recent
from graphfield.operators.grounded import Grounded
from graphfield.operators.modes import spectral_bounds
from graphfield.operators.pattern import Pattern, analyse, factorable
from graphfield.priors.spectra import Spectrum

_DECADES = 12
"""A shift further below the largest eigenvalue is blurred by the rounding of the diagonal."""


class Expansion(NamedTuple):
    """g(L) P ≈ Σ c_j T_j(X) P."""

    basis: chebyshev.Basis
    coefficients: Array
    cost: float
    """The cache lines that a product with one block touches."""

    @property
    def peak(self) -> float:
        """A bound on g."""
        return float(np.abs(self.coefficients).sum())


class Bases:
    """L itself, and where it factorises, (s + L)⁻¹ for a shift s in each decade of its spectrum."""

    def __init__(self, topology: Topology, kind: LaplacianKind) -> None:
        self._null: Array = topology.shared(Topology.null_vectors, kind)
        self._parts, self._count = topology.components, len(topology.sizes)
        low, high = topology.shared(spectral_bounds, kind)
        laplacian = topology.shared(Topology.laplacian, kind)
        self._costs: dict[chebyshev.Basis, float] = {
            chebyshev.Shifted(laplacian, low, high): laplacian.nnz + 4.0 * topology.n
        }
        if topology.shared(factorable) and (symbolic := topology.shared(analyse, 1)) is not None:
            for shift in high * 0.1 ** np.arange(1, min(np.log10(high / low), _DECADES)):
                inverted = _Inverted(topology, kind, shift, low, high)
                self._costs[inverted] = symbolic.size + 100.0 * topology.n
        self._expansions = Recent(16)
        self._span = np.geomspace(low, high, 20)
        self._blurred = low + np.array([0, np.finfo(float).eps * high])
        """The least eigenvalue, and where rounding may have moved it."""

    def expand(self, g: Spectrum, absolute: float, relative: float) -> Expansion:
        """The cheapest series whose error is within both tolerances."""

        def compute() -> Expansion:
            exact, blurred = g(self._blurred)
            if abs(exact - blurred) > 0.01 * g(self._span).max():
                raise ConvergenceError(
                    "The graph's weights are spread too widely for so long a lengthscale: the "
                    "weakest edges are lost in rounding. Drop them, or narrow the weights' range."
                )
            best = None
            for basis, cost in self._costs.items():
                longest = chebyshev.MAX_DEGREE if best is None else int(best.cost / cost)
                series = chebyshev.series(g, basis, absolute, relative, longest)
                best = best if series is None else Expansion(basis, series, cost * len(series))
            if best is None:
                raise ConvergenceError(
                    "The prior's function of L is too sharp to be approximated by a polynomial on "
                    "this graph. Use a smooth function or a shorter lengthscale, or engine='dense'."
                )
            return best

        return self._expansions.get((g, absolute, relative), compute)

    def apply(self, expansion: Expansion, block: Array, levels: Array | float = 0.0) -> Array:
        """(g(L) P + Σ level_c v_c v_cᵀ) times a block, which is overwritten."""
        along = np.reshape(levels, (-1, 1)) * self._set_levels(block)
        basis, coefficients, _ = expansion
        result = chebyshev.apply_series(basis, coefficients, block, self._set_levels)
        self._set_levels(result, along)
        return result

    def terms(self, basis: chebyshev.Basis, block: Array) -> Iterator[Array]:
        """T_j P times a block."""
        self._set_levels(block)
        return chebyshev.terms(basis, block, self._set_levels)

    def _set_levels(self, block: Array, amounts: Array | float = 0.0) -> Array:
        """Replace a block's parts along the levels, and return what they were."""
        along: Array = inner_products(self._null, self._parts, self._count, block)
        add_along(self._null, self._parts, (amounts - along).astype(block.dtype), block)
        return along


@dataclass(eq=False)
class _Inverted:
    """(shift + L)⁻¹, moved onto [−1, 1]. It stretches the low end of the spectrum, so that a long
    lengthscale needs a short series."""

    topology: Topology
    kind: LaplacianKind
    shift: float
    low: float
    high: float

    def __post_init__(self) -> None:
        top, bottom = 1 / (self.shift + self.low), 1 / (self.shift + self.high)
        self._centre, self._radius = (top + bottom) / 2, (top - bottom) / 2

    def eigenvalue(self, x: Array) -> Array:
        inverse = 1 / (self.shift + self.high) + self._radius * (1 + x)
        return np.asarray((1 / inverse - self.shift).clip(self.low, self.high))

    def step(
        self, factor: float, current: Array, older: Array, weight: float, source: Array
    ) -> None:
        image = self._inverse.solve(current)
        image -= self._centre * current
        older[:] = factor / self._radius * image - older + weight * source

    @cached_property
    def _inverse(self) -> Grounded:
        return Grounded(self.topology.shared(Pattern, self.kind, 1), self.shift, 1.0)
