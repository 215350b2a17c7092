"""Weigh priors on a small graph from tables of the evidence, without a search.

A `Sweeping` engine gives the evidence at every ratio of amplitude to noise for the price of one.
Tables over that ratio and a lattice of lengthscales say where the posterior lies. They take the
coefficients' prior to be flat, so points drawn from them are reweighted by the exact surface.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri, softmax

from graphfield.arrays import Array, Indices
from graphfield.engines.protocol import Sweeping
from graphfield.inference import designs
from graphfield.inference.averaging import DRAWS, Part, mix, temperature
from graphfield.inference.designs import Design
from graphfield.inference.gaussian import GaussianSurface
from graphfield.inference.moments import mixture
from graphfield.inference.problem import Problem
from graphfield.inference.propagation import first_sites
from graphfield.inference.result import Result
from graphfield.inference.sites import Sites
from graphfield.inference.surface import Context
from graphfield.likelihoods import Gaussian
from graphfield.priors.base import Prior

_STEP = 1 / 6
_LOG_RATIOS = np.arange(-7, 9.3, _STEP)
_VARIANCE_RATIOS = tuple(np.exp(2 * _LOG_RATIOS).tolist())

_SPACINGS = 1.25, 0.625, 0.3125
"""Of the lengthscale's coordinate. It is halved for as long as one lengthscale has most weight."""

_DEPTH = 3.5
"""The lattice ends this many nats below its top."""

_MOST_COEFFICIENTS = 20


def suits(problem: Problem) -> bool:
    """Whether the rows have one unknown noise, are equally many at each node, and enough."""
    repeats, coefficients = np.bincount(problem.slots), problem.design.shape[1]
    return (
        problem.likelihood == Gaussian()
        and coefficients <= min(_MOST_COEFFICIENTS, len(repeats) - 4)
        and repeats.min() == repeats.max()
    )


def tabulated_average(context: Context, priors: Sequence[Prior]) -> Result:
    """Average priors whose lengthscale and amplitude have their default hyperpriors."""
    sites, tables = first_sites(context.problem), list[_Table]()
    for prior in (variant for family in priors for variant in family.variants(context.setting)):
        start = max(tables, key=lambda table: table.log_mass).peak if tables else 0.0
        tables.append(_Table(context, prior, sites, start))
    best = max(tables, key=lambda table: table.log_mass)
    cooling = temperature(best.information, context.problem.rows)
    # Few rows leave the hyperparameters vague, and their points are cheap.
    budget = np.clip(6_000 / context.problem.rows, 24, 240)

    def counts() -> Indices:
        weights = softmax([cooling * table.log_mass for table in tables])
        return np.asarray(np.rint(budget * weights), np.intp)

    for table, count in zip(tables, counts(), strict=True):
        if count:
            table.refine()
    sizes = counts()
    # The priors share one evenly spread set of levels, so that their errors cancel.
    levels = np.split(designs.latin(int(sizes.sum())), np.cumsum(sizes)[:-1])
    parts = [table.part(own) for table, own in zip(tables, levels, strict=True) if len(own)]
    return mix(parts, [tables[at].prior for at in np.flatnonzero(sizes == 0)], cooling)


def tabulated_baseline(context: Context, prior: Prior) -> float:
    """The log evidence with an independent effect in place of the field."""
    table = _Table(context, prior, first_sites(context.problem), 0.0)
    return table.part(designs.latin(2)).design.log_mass


class _Table(GaussianSurface):
    """One prior's log density, up to a constant that all priors share, by lengthscale and ratio."""

    def __init__(self, context: Context, prior: Prior, sites: Sites, start: float) -> None:
        super().__init__(context, prior, sites)
        engine = self.engine or context.choice(
            self.problem.topology, self.problem.observed, self.kernel
        )
        assert isinstance(engine, Sweeping)
        self._sweeper = engine
        self._rows: dict[float, tuple[float, Array]] = {}
        self._flood(start, _SPACINGS[0] if len(self.start) > 1 else 1.0)

    @property
    def peak(self) -> float:
        """The best place on the lattice."""
        return max(self._places, key=self._height)

    @property
    def information(self) -> float:
        """log det(I + K W) at the peak."""
        densities, _, logdets = self._rows[self.peak][1]
        return float(logdets[densities.argmax()])

    def refine(self) -> None:
        """Make the lattice as fine as the lengthscale's posterior needs."""
        for spacing in _SPACINGS[1:]:
            if self._height(self.peak) + math.log(self._spacing) > self.log_mass + math.log(0.6):
                self._flood(self.peak, spacing)

    def part(self, levels: Array) -> Part:
        """The posterior under this prior, from a point at each row of quantile levels."""
        u, densities, _ = self._cells(levels)
        points, moments = [], []
        for place in u:
            points.append(self._point(place))
            moments.append(self.moments(points[-1]))
        logs = designs.heights(points) - densities
        total = float(np.logaddexp.reduce(logs))
        weights, log_mass = np.exp(logs - total), self.log_mass + total + math.log(_STEP / len(u))
        design = Design(points, weights, log_mass, np.eye(len(self.start)), 0.0)
        mixed = mixture(zip(weights, moments, strict=True))
        return Part(self, design, mixed, self._draws, "hierarchical")

    def _draws(self, size: int) -> dict[str, Array]:
        levels = designs.scattered(DRAWS, 5)[:size]
        u, _, log_scale = self._cells(levels)
        u += (levels[:, 2:4] - 0.5) * [self._spacing, _STEP]
        return self.values(u, log_scale + ndtri(levels[:, 4]) / math.sqrt(2 * self._freedom))

    @property
    def _freedom(self) -> int:
        return self.problem.rows - int(self.problem.design.shape[1])

    def _cells(self, levels: Array) -> tuple[Array, Array, Array]:
        """The coordinates, log densities and log scales at quantiles of the lengthscale, and of
        the ratio given the lengthscale."""
        densities, log_scales, _ = np.array([self._rows[x][1] for x in self._places]).swapaxes(0, 1)
        cumulative = np.append(0, np.cumsum(np.exp(densities - self.log_mass)))
        ends = cumulative[:: len(_LOG_RATIOS)]
        rows = np.searchsorted(ends, ends[-1] * levels[:, 0]) - 1
        targets = ends[rows] + np.diff(ends)[rows] * levels[:, 1]
        rows, columns = np.divmod(np.searchsorted(cumulative, targets) - 1, len(_LOG_RATIOS))
        lengths = self.start[:-1] + np.array(self._places)[rows, None]
        u = np.column_stack([lengths, self._noise + _LOG_RATIOS[columns]])
        return u, densities[rows, columns], log_scales[rows, columns]

    def _flood(self, start: float, spacing: float) -> None:
        places, top = [start], self._height(start)
        for step in (spacing, -spacing) if len(self.start) > 1 else ():
            place, fall = start, 0.0
            # The fall so far, carried on, shows the end without a visit.
            while (height := self._height(place)) - fall > top - _DEPTH:
                places.append(place := place + step)
                top, fall = max(top, self._height(place)), max(height - self._height(place), 0)
        self._places, self._spacing = sorted(places), spacing
        self.log_mass = float(np.logaddexp.reduce([*map(self._height, places)])) + math.log(spacing)

    def _height(self, place: float) -> float:
        """The log density of a lengthscale, summed over the ratios."""
        if place not in self._rows:
            row = self._tabulate(self.start[:-1] + place)
            top = float(row[0].max())
            self._rows[place] = top + math.log(np.exp(row[0] - top).sum()), row
        return self._rows[place][0]

    def _tabulate(self, length: Array) -> Array:
        """At each ratio: the log density, the log scale at its best, and log det(I + K W)."""
        pooled, kernel = self.sites.pooled, self._kernel(np.array([*length, 0.0]))
        w = float(pooled.w[0])
        ratios = _VARIANCE_RATIOS if w == 1 else tuple(w * t for t in _VARIANCE_RATIOS)
        logdets, grams = self._sweeper.sweep(kernel, pooled.columns, ratios)
        grams = w * grams + pooled.within
        coefficients, misfit = _eliminated(grams)
        noise = np.log(misfit / self._freedom) / 2
        densities = self._log_prior([*length, noise + _LOG_RATIOS, noise])
        densities -= (logdets + coefficients) / 2 + self._freedom * (noise - self._noise)
        return np.array([densities, noise - self._noise, logdets])


def _eliminated(grams: Array) -> tuple[Array, Array]:
    """From Gram matrices of y and the design: the design's log-determinant, and y's residual."""
    logdets, least = np.zeros(len(grams)), 1e-15 * grams[:, 0, 0]
    while grams.shape[1] > 1:
        pivot, column = np.abs(grams[:, -1, -1]), grams[:, :-1, -1]
        logdets += np.log(pivot)
        grams = grams[:, :-1, :-1] - column[:, :, None] * (column / pivot[:, None])[:, None]
    return logdets, np.maximum(grams[:, 0, 0], least)
