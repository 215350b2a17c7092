"""Any smooth function of a Laplacian as a Chebyshev series, from products or solves alone."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.errors import ConvergenceError
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg import chebyshev
from graphfield.linalg.blocks import add_along, by_blocks, inner_products, width, zero_block
from graphfield.linalg.threads import spread
from graphfield.operators.base import FEW, Operator, Recent
from graphfield.operators.grounded import Grounded
from graphfield.operators.modes import slow_modes, spectral_bounds
from graphfield.operators.pattern import Pattern, analyse
from graphfield.operators.probing import interpolated, probes
from graphfield.priors.spectra import Resolvent, Root, Spectrum

_TRACE_PROBES = 64
DIAGONAL_PROBES = {False: 2048, True: 8192}
"""For a search and for a precise answer. They give a prior variance to 3% and 1.5% at worst."""

_SINGLE_DIGITS = 1e-6
_MOMENT_BYTES = 1e9


@dataclass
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
        return (1 / (self._centre + self._radius * x) - self.shift).clip(self.low, self.high)

    def step(
        self, factor: float, current: Array, older: Array, weight: float, source: Array
    ) -> None:
        image = self.topology.shared(_resolvent, self.kind, self.shift).solve(current)
        image -= self._centre * current
        older[:] = factor / self._radius * image - older + weight * source


def _resolvent(topology: Topology, kind: LaplacianKind, shift: float) -> Grounded:
    return Grounded(topology.shared(Pattern, kind, 1), shift, 1.0)


class PolynomialOperator(Operator):
    """Products and blocks to a tolerance; traces and diagonals from probes."""

    def __init__(
        self,
        topology: Topology,
        kind: LaplacianKind,
        observed: Indices,
        factorable: bool,
        precise: bool,
    ) -> None:
        super().__init__(topology, kind, observed)
        self.exact = bool(topology.sizes.max() <= DIAGONAL_PROBES[precise])
        self._factorable = factorable
        low, high = topology.shared(spectral_bounds, kind, factorable)
        laplacian = topology.shared(Topology.laplacian, kind)
        self._bases: list[chebyshev.Basis] = [chebyshev.Shifted(laplacian, low, high)]
        self._costs = [float(laplacian.nnz + 4 * topology.n)]
        if factorable and (symbolic := topology.shared(analyse, 1)) is not None:
            for shift in high * 0.1 ** np.arange(1, np.log10(high / low)):
                self._bases.append(_Inverted(topology, kind, shift, low, high))
                self._costs.append(2.0 * symbolic.size + 200 * topology.n)
        self._series, self._diagonals, self._blocks = Recent(16), Recent(8), Recent(2)
        self._moments = topology.shared(_moment_store, kind, factorable)
        self.precise = precise

    def cost(self, g: Spectrum, relative: float) -> float:
        """The cache lines that a product with one block touches."""
        index, coefficients = self._expand(g, np.inf, relative)
        return self._costs[index] * len(coefficients)

    def traces(self, g: Spectrum) -> Array:
        if self.precise and self.exact:
            return super().traces(g)
        return self._probed_traces(g)

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        if nodes is self.observed and len(nodes) <= FEW:
            return self._observed_entries(g, 1e-4 * self._typical(g), "jii->ji")
        if isinstance(g, Resolvent) and g.constant > 0 and not (self.precise or self.exact):
            diagonal = interpolated(g, self._probed_diagonal)
        else:
            diagonal = self._probed_diagonal(g)
        return diagonal if nodes is None else diagonal[nodes]

    def block(self, g: Spectrum, tolerance: float = 0.0) -> Array:
        return self._observed_entries(g, min(tolerance, 1e-4 * self._typical(g)), "jik->jik")

    def apply(self, g: Spectrum, levels: Array, columns: Array, tolerance: float) -> Array:
        index, coefficients = self._expand(g, tolerance, 1e-3)
        component, dtype = self.topology.components, columns.dtype

        def run(block: Array) -> Array:
            along = self._deflate(block)
            result = chebyshev.apply_series(self._bases[index], coefficients, block)
            stray = inner_products(self.null, component, len(levels), result)
            add_along(self.null, component, (levels[:, None] * along - stray).astype(dtype), result)
            return result

        rows = None if len(columns) == self.topology.n else self.observed
        return by_blocks(run, columns, rows, self.topology.n)

    def single_peak(self, g: Spectrum) -> float:
        return float(np.abs(self._expand(g, np.inf, 1e-3)[1]).sum())

    def modes(self, count: int) -> tuple[Array, Array] | None:
        return slow_modes(self.topology, self.kind, count) if self._factorable else None

    def _expand(self, g: Spectrum, absolute: float, relative: float) -> tuple[int, Array]:
        """The basis in which g is cheapest to apply, and g's coefficients in it."""

        def compute() -> tuple[int, Array]:
            found = [chebyshev.series(g, basis, absolute, relative) for basis in self._bases]
            options = [(index, series) for index, series in enumerate(found) if series is not None]
            if not options:
                raise ConvergenceError(
                    "The prior's function of L is too sharp to be approximated by a polynomial on "
                    "this graph. Use a smooth function or a shorter lengthscale, or engine='dense'."
                )
            return min(options, key=lambda option: self._costs[option[0]] * len(option[1]))

        return self._series.get((g, absolute, relative), compute)

    def _deflate(self, block: Array) -> Array:
        """Remove the levels from a block, and return them."""
        component = self.topology.components
        along: Array = inner_products(self.null, component, len(self.topology.sizes), block)
        add_along(self.null, component, -along, block)
        return along

    def _typical(self, g: Spectrum) -> float:
        """The mean of the diagonal, or zero where every digit is wanted."""
        return 0.0 if self.precise else float(self._probed_traces(g).sum()) / self.topology.n

    def _probed_traces(self, g: Spectrum) -> Array:
        index, coefficients = self._expand(g, np.inf, 1e-9)
        colours = _TRACE_PROBES * (4 if self.precise else 1)
        moments = self._stored(self._trace_moments, index, len(coefficients), colours)
        return np.asarray(coefficients @ moments).clip(0)

    def _observed_entries(self, g: Spectrum, tolerance: float, which: str) -> Array:
        """The block or its diagonal, as Σ c_j μ_j for the moments μ_j = T_j[X, X]."""
        index, coefficients = self._expand(g, tolerance, 1e-3)
        m, length = len(self.observed), len(coefficients)
        dtype = np.float32 if tolerance > _SINGLE_DIGITS * np.abs(coefficients).sum() else float
        if m == 0 or length * m * m * np.dtype(dtype).itemsize > _MOMENT_BYTES:
            block = self._blocks.get((g, tolerance), lambda: Operator.block(self, g, tolerance))
            return np.asarray(np.einsum(which, block[None])[0])
        moments = self._stored(self._block_moments, index, length, dtype, self.observed.tobytes())
        return np.tensordot(coefficients.astype(dtype), np.einsum(which, moments), 1).astype(float)

    def _stored(
        self,
        measure: Callable[..., Array],
        index: int,
        length: int,
        option: Hashable,
        of: bytes = b"",
    ) -> Array:
        """Moments of T_j, which are measured once and serve every g."""
        key = measure.__name__, index, option
        known = self._moments.get(key)
        if known is None or known[0] != of or len(known[1]) < length:
            spare = 0 if self.precise else length // 2
            known = self._moments[key] = of, measure(self._bases[index], length + spare, option)
        return known[1][:length]

    def _block_moments(self, basis: chebyshev.Basis, length: int, dtype: type) -> Array:
        m, step = len(self.observed), width(dtype)
        moments: Array = np.empty((length, m, m), dtype)

        def run(start: int) -> None:
            nodes, block = self.observed[start : start + step], zero_block(self.topology.n, dtype)
            block[nodes, np.arange(len(nodes))] = 1
            for j, term in enumerate(self._terms(basis, block, length)):
                moments[j, start : start + step] = term[self.observed, : len(nodes)].T

        spread(run, range(0, m, step))
        return moments

    def _trace_moments(self, basis: chebyshev.Basis, length: int, colours: int) -> Array:
        def run(first: int) -> Array:
            block, rows, columns = probes(self.topology, first, colours, float)
            signs, component = block[rows, columns], self.topology.components[rows]
            count, terms = len(self.topology.sizes), self._terms(basis, block, length)
            return np.array(
                [np.bincount(component, signs * t[rows, columns], count) for t in terms]
            )

        return np.asarray(sum(spread(run, range(0, colours, width(float)))))

    def _terms(self, basis: chebyshev.Basis, block: Array, length: int) -> Iterator[Array]:
        """T_j P times a block.

        The levels lie outside the basis's interval, where T_j grows exponentially. So what rounding
        puts back along them is taken out again, from both terms that the recurrence holds.
        """
        for j, term in enumerate(islice(chebyshev.terms(basis, block), length)):
            if j == 0 or j % 8 >= 6:
                self._deflate(term)
            yield term

    def _probed_diagonal(self, g: Spectrum) -> Array:
        """The squared rows of √g(L) P times the probes, which cannot be negative."""
        n, colours = self.topology.n, min(DIAGONAL_PROBES[self.precise], self.topology.sizes.max())
        dtype, relative = (float, 1e-9) if self.exact else (np.float32, 1e-3)
        step = width(dtype)

        def run(lane: int) -> Array:
            index, coefficients = self._expand(Root(g), allowed, relative)
            total = np.zeros(n)
            for first in range(lane * step, colours, 4 * step):
                block = probes(self.topology, first, colours, dtype)[0]
                self._deflate(block)
                block = chebyshev.apply_series(self._bases[index], coefficients, block)
                self._deflate(block)
                total += np.einsum("ij,ij->i", block, block)
            return total

        allowed = 0.01 * (self._probed_traces(g).sum() / n) ** 0.5
        return self._diagonals.get(g, lambda: np.asarray(sum(spread(run, range(4)))))


def _moment_store(topology: Topology, *key: object) -> dict[Hashable, tuple[bytes, Array]]:
    return {}
