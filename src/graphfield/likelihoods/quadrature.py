"""One-dimensional integrals against normal densities, for many rows at once."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from graphfield.arrays import Array, Indices

_CHUNK = 4096
"""Rows per step, so that the table of nodes by rows stays in cache."""

_MOST_MOVES = 60


@cache
def _hermite(count: int) -> tuple[Array, Array]:
    nodes, weights = hermegauss(count)
    return nodes, weights / weights.sum()


@cache
def _trapezoid(count: int) -> tuple[Array, Array]:
    nodes = np.linspace(-6, 6, count)
    weights = np.exp(-0.5 * nodes**2)
    return nodes, weights / weights.sum()


def _rule(sd: float) -> tuple[Array, Array]:
    """Standard normal nodes and weights that resolve features of unit width at this scale.

    Hermite's nodes close up only as the root of their number, so wide normals take even ones.
    """
    if sd < 1.2:
        return _hermite(8 if sd < 0.5 else 16)
    return _trapezoid(min(1 + 12 * int(1 + 1.25 * sd), 241))


def expectation(function: Callable[[Array], Array], mean: Array, variance: Array) -> Array:
    """E function(η) for η ~ N(mean, variance).

    >>> expectation(np.square, np.array([1.0]), np.array([4.0])).round(5).tolist()
    [5.0]
    """
    sd = np.sqrt(variance)
    nodes, weights = _rule(sd.max(initial=0))
    terms = (w * function(mean + z * sd) for z, w in zip(nodes, weights, strict=True))
    return np.asarray(sum(terms))


class Tilted(NamedTuple):
    """A normal density times a likelihood: the log of its mass, its mean and its variance."""

    log_mass: Array
    mean: Array
    variance: Array


def tilt(
    log_likelihood: Callable[[Indices, Array], Array],
    normal: tuple[Array, Array],
    guess: tuple[Array, Array],
) -> Tilted:
    """Integrate each row's likelihood against its normal, given as means and variances.

    The nodes are placed on a `guess` at the result, and moved for the rows where it was poor.
    ``log_likelihood(rows, eta)`` gets a column of η for each row.
    """
    log_mass, (mean, variance) = np.empty(len(guess[0])), (part.copy() for part in guess)
    by_width = np.argsort(variance) if len(mean) > _CHUNK else np.arange(len(mean))
    for start in range(0, len(mean), _CHUNK):
        rows = by_width[start : start + _CHUNK]
        for _ in range(_MOST_MOVES):
            sd, prior_variance = np.sqrt(variance[rows]), normal[1][rows]
            nodes, weights = _rule(sd.max())
            eta = mean[rows] + nodes[:, None] * sd
            terms = log_likelihood(rows, eta) - (eta - normal[0][rows]) ** 2 / (2 * prior_variance)
            terms += (np.log(weights) + nodes**2 / 2)[:, None]
            top = terms.max(axis=0)
            terms = np.exp(terms - top)
            mass = terms.sum(axis=0)
            shift = nodes @ terms / mass
            stretch = nodes**2 @ terms / mass - shift**2
            log_mass[rows] = top + np.log(mass * sd / np.sqrt(prior_variance))
            mean[rows] += shift * sd
            # Mass that piles up on the last node says which way to go, but nothing of the width.
            variance[rows] *= np.where(np.abs(shift) > 2.5, 1.5, stretch.clip(0.1))
            rows = rows[(np.abs(shift) > 0.7) | (stretch < 0.6) | (stretch > 1.5)]
            if not len(rows):
                break
    return Tilted(log_mass, mean, variance)
