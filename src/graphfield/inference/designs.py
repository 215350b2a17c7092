"""Weighted points that stand for the posterior of the hyperparameters."""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import TypeAlias

import numpy as np
from scipy.special import logsumexp, ndtri

from graphfield.arrays import Array
from graphfield.inference.search import Mode
from graphfield.inference.surface import Point, Surface

Visitor: TypeAlias = Callable[[Point, float], object]
"""Sees a point of a small design, and its rough weight, while the model is conditioned there."""

_SPACINGS = 0.25, 1.7
"""The finest and coarsest lattice, in standard deviations. The trapezoid rule integrates a normal
density to 0.3% even at the coarsest."""

_OMITTED = 1e-4
"""The share of the weight that is not worth its variances."""

_PRIMES = np.array([2, 3, 5, 7, 11, 13, 17, 19, 23, 29])


@dataclass(frozen=True, eq=False)
class Design:
    """Points, their weights, and the integral of the surface."""

    points: list[Point]
    weights: Array
    log_mass: float
    root: Array
    """A factor of the covariance of the coordinates."""
    blur: float
    """The share of that covariance which lies between the points."""

    @property
    def centre(self) -> Array:
        """The mean of the coordinates."""
        return np.asarray(self.weights @ np.array([point.u for point in self.points]))

    def cloud(self, size: int, tilt: Array) -> tuple[Array, Array]:
        """Evenly spread draws of the coordinates and of the log scale, whose slope is `tilt`."""
        d, quantiles = len(self.root), (np.arange(size) + 0.5) / size
        at = np.searchsorted(np.cumsum(self.weights), quantiles).clip(max=len(self.points) - 1)
        u, scale, error = (
            np.array([getattr(point, name) for point in self.points])[at]
            for name in ("u", "scale", "scale_error")
        )
        normal = ndtri(scattered(size, d + 1))
        move = (math.sqrt(1 - self.blur) - 1) * (u - self.centre)
        move += math.sqrt(self.blur) * normal[:, :d] @ self.root.T
        return u + move, np.log(scale) - error**2 + move @ tilt + error * normal[:, d]


@lru_cache(8)
def scattered(size: int, d: int) -> Array:
    """Points that fill the unit cube evenly: multiples of the primes' square roots."""
    return np.outer(np.arange(1, size + 1), np.sqrt(_PRIMES[:d])) % 1


def latin(size: int) -> Array:
    """Points of the unit square, one to a strip either way. Any run of them is spread out."""
    return np.asarray((scattered(size, 2).argsort(axis=0).argsort(axis=0) + 0.5) / size)


def peak(mode: Mode) -> Design:
    """The mode alone."""
    return Design([mode.point], np.ones(1), mode.log_mass, mode.root, 1.0)


def pair(surface: Surface, mode: Mode, turn: int, visit: Visitor) -> Design:
    """Two opposite points. Over many turns their directions give the covariance on average."""
    d = len(mode.root)
    way = np.linalg.qr(ndtri(scattered(d * (turn // d + 1), d)[-d:]))[0][:, turn % d]
    places = mode.point.u + math.sqrt(d) * np.outer([1, -1], mode.root @ way)
    points = _visited(surface, places, np.full(2, 0.5), visit)
    if None in points or heights(points).max() < mode.point.log_density - 2 * d:
        return peak(mode)  # the normal density is no guide here
    return _weighted(points, heights(points), mode.log_mass, mode.root, 1.0)


def explore(surface: Surface, mode: Mode, allowance: float, visit: Visitor) -> Design:
    """The finest design of about so many points, and at least a star."""
    d = len(mode.precision)
    depth = 5 + d / 2
    ball = (2 * math.pi * depth) ** (d / 2) / math.gamma(d / 2 + 1)
    # Skewed tails and the border about double the points of a normal density.
    spacing = max((2 * ball / allowance) ** (1 / d), _SPACINGS[0] * d**1.3)
    if spacing > _SPACINGS[1]:
        return _star(surface, mode, visit)
    return _lattice(surface, mode, spacing, depth + 4 * (d == 1), int(4 * allowance))


def thinned(surface: Surface, design: Design, allowance: float, visit: Visitor) -> Design:
    """A design with the same mean and covariance, if this one has too many points."""
    d = len(design.root)
    if len(design.points) <= max(allowance, 2 * d + 1):
        return design
    offsets, weights = _rays(design.root)
    points = _visited(surface, design.centre + offsets, weights, visit)
    return _weighted(points, np.log(weights), design.log_mass, design.root, 1.0)


def _rays(root: Array) -> tuple[Array, Array]:
    """The centre and both ends of each axis, weighted to integrate any cubic against a normal."""
    d = len(root)
    ends = math.sqrt(d + 1) * root.T[::-1]
    return np.vstack([np.zeros(d), ends, -ends]), np.append(2.0, np.ones(2 * d)) / (2 * d + 2)


def _visited(surface: Surface, places: Array, weights: Array, visit: Visitor) -> list[Point | None]:
    points = []
    for u, weight in zip(places, weights, strict=True):
        points.append(point := surface.point(u))
        if point is not None:
            visit(point, weight)
    return points


def _star(surface: Surface, mode: Mode, visit: Visitor) -> Design:
    """Rays, reweighted by how far the surface is from the normal density at their ends."""
    offsets, weights = _rays(mode.root)
    visit(mode.point, weights[0])
    points = [mode.point, *_visited(surface, mode.point.u + offsets[1:], weights[1:], visit)]
    logs = np.log(weights) + heights(points) - mode.point.log_density
    logs[1:] += (len(mode.root) + 1) / 2
    return _weighted(points, logs, mode.log_mass + float(logsumexp(logs)), mode.root, 1.0)


def _lattice(surface: Surface, mode: Mode, spacing: float, depth: float, most: int) -> Design:
    """Flood a lattice from the mode, highest ground first, down to `depth` below the top."""
    d = len(mode.root)
    # A flat top says little of how quickly the sides fall.
    cell = mode.root * np.minimum(spacing, 1.2 * spacing / np.linalg.norm(mode.root, axis=0))
    found: dict[tuple[int, ...], Point | None] = {(0,) * d: mode.point}
    top, order = mode.point.log_density, count()
    shore = [(-top, next(order), (0,) * d)]
    while shore and len(found) < most:
        height, _, place = heapq.heappop(shore)
        for axis in reversed(range(d)):
            for sign in (1, -1):
                beyond, behind = (
                    (*place[:axis], place[axis] + way, *place[axis + 1 :]) for way in (sign, -sign)
                )
                # The fall so far, carried on, shows most of the border without a visit.
                last = found.get(behind)
                fall = 0.0 if last is None else max(last.log_density + height, 0.0)
                if beyond in found or -height - fall < top - depth:
                    continue
                point = found[beyond] = surface.point(mode.point.u + cell @ beyond)
                if point is not None:
                    top = max(top, point.log_density)
                    heapq.heappush(shore, (-point.log_density, next(order), beyond))
    points = [found[place] for place in sorted(found)]
    logs = heights(points)
    log_mass = float(logsumexp(logs) + np.log(cell.diagonal()).sum())
    u = np.array([mode.point.u if point is None else point.u for point in points])
    covariance = np.cov(u.T, aweights=np.exp(logs - top), ddof=0) + 1e-3 * cell @ cell.T
    root = np.linalg.cholesky(covariance)
    return _weighted(points, logs, log_mass, root, spacing**2 / 6)


def heights(points: Sequence[Point | None]) -> Array:
    """The points' log densities."""
    return np.array([-np.inf if point is None else point.log_density for point in points])


def _weighted(
    points: list[Point | None], logs: Array, log_mass: float, root: Array, blur: float
) -> Design:
    """Normalise the weights, without the points that failed or do not matter."""
    weights = np.exp(logs - logs.max()) * [point is not None for point in points]
    rising = np.sort(weights)
    least = rising[np.searchsorted(np.cumsum(rising), _OMITTED * rising.sum())]
    kept = [
        point for point, weight in zip(points, weights, strict=True) if point and weight >= least
    ]
    weights = weights[weights >= least]
    return Design(kept, weights / weights.sum(), log_mass, root, blur)
