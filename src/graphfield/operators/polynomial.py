"""Any smooth function of a Laplacian as a Chebyshev series, from products or solves alone."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.errors import ConvergenceError
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg import chebyshev
from graphfield.linalg.lanes import by_blocks, empty_block, width
from graphfield.linalg.projection import add_along, inner_products
from graphfield.linalg.threads import spread
from graphfield.operators.base import Operator, Recent
from graphfield.operators.grounded import Grounded
from graphfield.operators.modes import slow_modes, spectral_bounds
from graphfield.operators.pattern import Pattern, analyse
from graphfield.priors.spectra import Root, Spectrum

_TRACE_PROBES = 64
DIAGONAL_PROBES = 2048
"""They give a prior variance to 3% at worst, and exactly in components of up to this size."""

_MOMENT_TOLERANCE = 1e-9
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
    """Products and blocks to a tolerance; traces and diagonals from probes.

    A probe has a random sign at every node of one colour, and nodes close together have different
    colours. The probes never change, so that every estimate is a smooth function of g.
    """

    def __init__(
        self,
        topology: Topology,
        kind: LaplacianKind,
        observed: Indices,
        factorable: bool,
        precise: bool,
    ) -> None:
        super().__init__(topology, kind, observed)
        self.exact = bool(topology.sizes.max() <= DIAGONAL_PROBES)
        self.single, self._factorable = True, factorable
        low, high = topology.shared(spectral_bounds, kind, factorable)
        laplacian = topology.shared(Topology.laplacian, kind)
        self._bases: list[chebyshev.Basis] = [chebyshev.Shifted(laplacian, low, high)]
        self._costs = [float(laplacian.nnz + 4 * topology.n)]
        if factorable and (symbolic := topology.shared(analyse, 1)) is not None:
            for shift in high * 0.1 ** np.arange(1, np.log10(high / low)):
                self._bases.append(_Inverted(topology, kind, shift, low, high))
                self._costs.append(2.0 * symbolic.size + 200 * topology.n)
        self._series, self._diagonals, self._blocks = Recent(16), Recent(3), Recent(3)
        self._moments = topology.shared(_moment_store, kind, factorable)
        self._precise = precise

    def cost(self, g: Spectrum, relative: float) -> float:
        """The cache lines that a product with one block touches."""
        index, coefficients = self._expand(g, np.inf, relative)
        return self._costs[index] * len(coefficients)

    def traces(self, g: Spectrum) -> Array:
        if self._precise or self.exact:
            return super().traces(g)
        return self._from_moments(g, "traces", self._trace_moments).clip(0)

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        if nodes is self.observed and len(nodes) <= DIAGONAL_PROBES // 2:
            return self.block(g).diagonal()
        diagonal = self._diagonals.get(g, lambda: self._probed_diagonal(g))
        return diagonal if nodes is None else diagonal[nodes]

    def block(self, g: Spectrum) -> Array:
        def compute() -> Array:
            m, degree = len(self.observed), len(self._expand(g, np.inf, _MOMENT_TOLERANCE)[1])
            if m == 0 or 12 * degree * m * m > _MOMENT_BYTES:
                return Operator.block(self, g)
            return self._from_moments(g, self.observed.tobytes(), self._block_moments)

        return self._blocks.get(g, compute)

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

    def _from_moments(
        self, g: Spectrum, what: object, measure: Callable[[chebyshev.Basis, int], Array]
    ) -> Array:
        """Σ c_j μ_j, for moments μ_j of T_j that are measured once and serve every g."""
        index, coefficients = self._expand(g, np.inf, _MOMENT_TOLERANCE)
        key, length = (measure.__name__, index), len(coefficients)
        known = self._moments.get(key)
        if known is None or known[0] != what or len(known[1]) < length:
            known = self._moments[key] = what, measure(self._bases[index], 3 * length // 2)
        return np.tensordot(coefficients, known[1][:length], 1)

    def _block_moments(self, basis: chebyshev.Basis, length: int) -> Array:
        m, step = len(self.observed), width(float)
        moments = np.empty((length, m, m))

        def run(start: int) -> None:
            nodes, block = self.observed[start : start + step], empty_block(self.topology.n, float)
            block.fill(0)
            block[nodes, np.arange(len(nodes))] = 1
            self._deflate(block)
            for j, term in enumerate(islice(chebyshev.terms(basis, block), length)):
                moments[j, start : start + step] = term[self.observed, : len(nodes)].T

        spread(run, range(0, m, step))
        return moments

    def _trace_moments(self, basis: chebyshev.Basis, length: int) -> Array:
        def run(first: int) -> Array:
            block = self._probes(first, _TRACE_PROBES, float)
            rows, columns = np.nonzero(block)
            signs, component = block[rows, columns], self.topology.components[rows]
            self._deflate(block)
            count, terms = len(self.topology.sizes), islice(chebyshev.terms(basis, block), length)
            return np.array(
                [np.bincount(component, signs * t[rows, columns], count) for t in terms]
            )

        return np.asarray(sum(spread(run, range(0, _TRACE_PROBES, width(float)))))

    def _probed_diagonal(self, g: Spectrum) -> Array:
        """The squared rows of √g(L) P times the probes, which cannot be negative."""
        colours = min(DIAGONAL_PROBES, int(self.topology.sizes.max()))
        dtype, relative = (float, 1e-9) if self.exact else (np.float32, 3e-4)
        index, coefficients = self._expand(Root(g), np.inf, relative)

        def run(lane: int) -> Array:
            total = np.zeros(self.topology.n)
            for first in range(lane * width(dtype), colours, 4 * width(dtype)):
                block = self._probes(first, colours, dtype)
                self._deflate(block)
                block = chebyshev.apply_series(self._bases[index], coefficients, block)
                self._deflate(block)
                total += np.einsum("ij,ij->i", block, block)
            return total

        return np.asarray(sum(spread(run, range(4))))

    def _probes(self, first: int, colours: int, dtype: type) -> Array:
        """The block of probes from colour `first` on."""
        order, signs = self.topology.shared(_colouring)
        block = empty_block(self.topology.n, dtype)
        block.fill(0)
        for colour in range(first, min(first + width(dtype), colours)):
            block[order[colour::colours], colour - first] = signs[colour::colours]
        return block


def _colouring(topology: Topology) -> tuple[Indices, Array]:
    """The order in which colours are dealt, and a sign for each node."""
    return topology.local_order, np.random.default_rng(0).choice([-1.0, 1.0], topology.n)


def _moment_store(topology: Topology, *key: object) -> dict[tuple[str, int], tuple[object, Array]]:
    return {}
