"""The dimension of a graph, from the growth of its Laplacian's eigenvalues.

On a graph of dimension r the low eigenvalues grow like λ_i ∝ (i/n)^(2/r), so the slope of log λ_i
against log(i/n) is 2/r (Kirichenko and van Zanten).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

import numpy as np

from graphfield.arrays import Array, Indices, Sparse
from graphfield.errors import InputError
from graphfield.graph.phrases import counted
from graphfield.graph.topology import Topology
from graphfield.io.graphs import as_graph
from graphfield.linalg.threads import threaded_blas

_FRACTION, _SKIP = 0.35, 3
_FEWEST_POINTS, _FEWEST_LOW_POINTS = 3, 20

_EXACT_NODES = 2_500
"""Up to this size every eigenvalue is computed, in about a second."""

_EXACT_IF_UNSETTLED = 6_000
_DEGREES = 64, 128, 256, 512, 1024, 2048, 4096
_SETTLED_SLOPE, _SETTLED_LOG = 0.005, 0.05
"""How far twice as many moments may move the slope, relatively, and the log of an eigenvalue."""

_LEAST_R_SQUARED, _LEAST_LOW_SLOPE = 0.95, 0.8
"""A line is straight, and keeps this share of its slope at the low end, where a gap flattens it."""

_PRIOR_RANGE = 1.0, 10.0
_PLOTTED = 400


@dataclass(frozen=True)
class Dimension:
    """The least-squares line of log λ_i against log(i/n), and the dimension that it implies.

    Attributes:
        slope: The slope of the line, 2/r.
        intercept: Its height at i = n.
        r_squared: The share of the variance of log λ_i that the line explains.
        low_slope: The slope of the lowest fifth of the points.
        n_nodes: The size n of the largest component.
        fitted: The ranks i that were fitted.
        ranks: The ranks to draw: a sample, even on a log scale, of those that are resolved.
        eigenvalues: λ_i at those ranks.
        exact: Whether the eigenvalues were computed, and not read off the spectral density.
        settled: False if the density was too blurred to fix the slope.
    """

    slope: float
    intercept: float
    r_squared: float
    low_slope: float
    n_nodes: int
    fitted: range
    ranks: Indices = field(repr=False, compare=False)
    eigenvalues: Array = field(repr=False, compare=False)
    exact: bool = True
    settled: bool = True

    @property
    def r(self) -> float:
        """The dimension, 2/slope. It is infinite if the eigenvalues do not grow at all."""
        return 2 / self.slope if self.slope > 0 else math.inf

    @property
    def on_a_line(self) -> bool:
        """Whether the eigenvalues follow a power law well enough for r to be a dimension."""
        return (
            self.r_squared >= _LEAST_R_SQUARED and self.low_slope >= _LEAST_LOW_SLOPE * self.slope
        )

    def plot(self, ax: Any = None) -> Any:
        """Draw the eigenvalues and the line on log scales, and return the Matplotlib axes."""
        from graphfield.plots.geometry import plot_dimension

        return plot_dimension(self, ax)

    def __str__(self) -> str:
        source = "computed exactly" if self.exact else "estimated from the spectral density"
        lines = [
            f"Dimension r = {self.r:.2f} (slope {self.slope:.3f}, R² {self.r_squared:.3f}).",
            f"Fitted to eigenvalues {self.fitted[0]:,} to {self.fitted[-1]:,} of the largest "
            f"component ({self.n_nodes:,} nodes), {source}.",
        ]
        if not self.settled:
            lines.append(
                "The estimate has not settled: the weights span too many orders of magnitude to "
                "resolve the low eigenvalues. Read the graph without weights, or compress them."
            )
        if not self.on_a_line:
            lines.append(
                "The points are not on a line, as happens on expanders, so no one "
                "dimension describes this graph. Prefer a prior that needs none, such as 'auto'."
            )
        return "\n".join(lines)


def dimension(graph: Any, fraction: float = _FRACTION, skip: int = _SKIP) -> Dimension:
    """Estimate the dimension r of a graph's largest component.

    The line is fitted to log λ_i against log(i/n) for i = skip … ⌊fraction · n⌋ − 1, where
    0 = λ_0 < λ_1 ≤ … are the eigenvalues of the combinatorial Laplacian, and r = 2/slope. Above
    2,500 nodes they are read off the spectral density, which needs only products with L and gives
    r to about 1%. It is a diagnostic: a large cubic grid gives 3.5.

    Args:
        graph: A `Graph`, a path, or anything that `Graph` takes.
        fraction: The share of the spectrum to fit, from its low end.
        skip: The number of lowest eigenvalues to leave out, λ_0 included.

    >>> from graphfield import graphs
    >>> print(dimension(graphs.grid(20, 20)))
    Dimension r = 1.98 (slope 1.010, R² 0.995).
    Fitted to eigenvalues 3 to 139 of the largest component (400 nodes), computed exactly.
    """
    if not (isinstance(fraction, Real) and 0 < fraction <= 1):
        raise InputError(f"fraction must be above 0 and at most 1, not {fraction!r}.")
    if not (isinstance(skip, Integral) and skip >= 1):
        raise InputError(f"skip must be a whole number of at least 1, as λ_0 = 0, not {skip!r}.")
    topology = as_graph(graph).topology
    fitted = _fitted_ranks(topology, fraction, skip)
    if len(fitted) < _FEWEST_POINTS:
        raise InputError(
            f"The largest component has {counted(int(topology.sizes.max()), 'node')}, too few for "
            f"a dimension: fraction={fraction} and skip={skip} need "
            f"{math.ceil((skip + _FEWEST_POINTS) / fraction):,}. Raise fraction, or lower skip."
        )
    return topology.shared(_measure, fitted)


def dimension_of(topology: Topology) -> float:
    """The r for a prior: that of `dimension`, held between 1 and 10, and 1 on a tiny graph."""
    fitted = _fitted_ranks(topology, _FRACTION, _SKIP)
    if len(fitted) < _FEWEST_POINTS:
        return 1.0
    return float(np.clip(topology.shared(_measure, fitted).r, *_PRIOR_RANGE))


def _fitted_ranks(topology: Topology, fraction: float, skip: int) -> range:
    # In floating point 0.35 · 180 falls just short of 63.
    return range(skip, math.floor(round(fraction * topology.sizes.max(), 6)))


def _measure(topology: Topology, fitted: range) -> Dimension:
    largest = topology.components == topology.sizes.argmax()
    n = int(topology.sizes.max())
    if n > _EXACT_NODES:
        order = topology.local_order
        estimate = _from_density(topology.induced(order[largest[order]]), fitted)
        if estimate.settled or n > _EXACT_IF_UNSETTLED:
            return estimate
    with threaded_blas():
        values = np.linalg.eigvalsh(topology.induced(np.flatnonzero(largest)).laplacian().toarray())
    return _line(values.clip(np.finfo(float).eps * values[-1]).take, n, fitted)


def _from_density(component: Topology, fitted: range) -> Dimension:
    """The line from ever more moments of the spectral density, until its slope stops moving."""
    from graphfield.linalg.density import SpectralDensity  # a small graph needs no Numba

    matrix = _without_hubs(component)
    density = SpectralDensity(matrix, _spectral_bound(matrix), np.random.default_rng(0))
    lines = (_line(partial(density.eigenvalues, degree=d), component.n, fitted) for d in _DEGREES)
    for coarse, line in pairwise(lines):
        # Blur alone has a steady slope of 2, so the height of the line must stand still as well.
        settled = (
            abs(line.slope - coarse.slope) <= _SETTLED_SLOPE * line.slope
            and abs(line.intercept - coarse.intercept) <= _SETTLED_LOG
        )
        sharp = np.abs(np.log(line.eigenvalues / coarse.eigenvalues)) <= _SETTLED_LOG
        if settled:
            break
    sharp &= line.ranks < matrix.shape[0]
    ranks, eigenvalues = line.ranks[sharp], line.eigenvalues[sharp]
    return replace(line, ranks=ranks, eigenvalues=eigenvalues, exact=False, settled=settled)


def _without_hubs(component: Topology) -> Sparse:
    """The Laplacian without the rows and columns of a few nodes of outlying degree.

    They stretch the spectrum, which blurs its low end. By Cauchy's interlacing theorem, leaving
    out h of them moves no eigenvalue by more than h ranks, and h is at most n/1000.
    """
    laplacian, degrees = component.laplacian(), component.degrees
    kept = degrees <= 2 * np.quantile(degrees, 0.999)
    return laplacian if kept.all() else laplacian[kept][:, kept]


def _spectral_bound(matrix: Sparse) -> float:
    """Gershgorin's bound after scaling by the diagonal, which nearly halves it at a hub."""
    diagonal = matrix.diagonal()
    return float((abs(matrix) @ diagonal / diagonal).max())


def _line(eigenvalues_at: Callable[[Indices], Array], n: int, fitted: range) -> Dimension:
    ranks = np.arange(fitted.start, fitted.stop)
    x, y = np.log(ranks / n), np.log(eigenvalues_at(ranks))
    slope, r_squared = _regress(x, y)
    intercept = float(y.mean() - slope * x.mean())
    low = slice(max(len(ranks) // 5, _FEWEST_LOW_POINTS))
    low_slope, _ = _regress(x[low], y[low])
    drawn = np.unique(np.geomspace(1, n - 1, _PLOTTED).round().astype(int))
    points = drawn, eigenvalues_at(drawn)
    return Dimension(slope, intercept, r_squared, low_slope, n, fitted, *points)


def _regress(x: Array, y: Array) -> tuple[float, float]:
    """The least-squares slope, and R²."""
    if np.ptp(y) < 1e-9:  # the eigenvalues of a star or a clique differ by rounding alone
        return 0.0, 0.0
    (xx, xy), (_, yy) = np.cov(x, y)
    return float(xy / xx), float(xy**2 / (xx * yy))
