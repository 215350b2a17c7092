"""The laws of counts, such as a node's degree or its number of observations."""

import math

import numpy as np
from numpy.random import Generator
from scipy.special import gammaln, xlog1py, xlogy

from graphfield.arrays import Array, Indices

NEGLIGIBLE = 1e-14
"""The probability that `poisson_law` and `binomial_law` may leave out of the upper tail."""


def poisson_law(mean: float) -> Array:
    """Return the probabilities of 0, 1, 2, … up to a negligible tail.

    >>> poisson_law(1)[:3].round(4).tolist()
    [0.3679, 0.3679, 0.1839]
    """
    k = np.arange(_beyond_tail(mean))
    return _trimmed(xlogy(k, mean) - gammaln(k + 1))


def binomial_law(trials: int, chance: float) -> Array:
    """Return the probabilities of 0, 1, 2, … successes up to a negligible tail.

    >>> binomial_law(2, 0.5).round(12).tolist()
    [0.25, 0.5, 0.25]
    """
    k = np.arange(min(trials + 1, _beyond_tail(trials * chance)))
    # ln(trials! / (trials − k)!) as a sum, since a difference of ln Γ cancels for many trials.
    falling = np.concatenate([[0.0], np.log(trials - k[:-1]).cumsum()])
    return _trimmed(falling - gammaln(k + 1) + xlogy(k, chance) + xlog1py(trials - k, -chance))


def stratified(law: Array, size: int, rng: Generator) -> Indices:
    """Draw counts from `law`, one from each of `size` equally likely strata, in random order.

    Each draw has the given law, while their histogram has almost no sampling noise.

    >>> np.bincount(stratified(np.array([0.25, 0.75]), 8, np.random.default_rng(0))).tolist()
    [2, 6]
    """
    quantiles = (rng.permutation(size) + rng.random(size)) / size
    return np.searchsorted(law.cumsum()[:-1], quantiles, side="right")


def arrivals(size: int, densities: Array, rng: Generator) -> Indices:
    """Draw nodes with replacement. Row i counts the draws at each on the way to `densities[i]`.

    >>> arrivals(5, np.array([0.4, 2]), np.random.default_rng(0)).sum(axis=1).tolist()
    [2, 8]
    """
    totals = np.rint(densities * size).astype(np.int64)
    return rng.multinomial(np.diff(totals, prepend=0), np.full(size, 1 / size))


def remaining_variance(
    variances: Array, density: float, noise_variance: complex, size: int | None = None
) -> Array:
    """Return the mean of v / (1 + m v / σ²) over the `variances` v and over m observations.

    The count m is Poisson(density), or Binomial(round(density · size), 1/size) given a size.
    """
    law = poisson_law(density) if size is None else binomial_law(round(density * size), 1 / size)
    counts = np.flatnonzero(law[1:] > NEGLIGIBLE**2) + 1
    kept = noise_variance / (noise_variance + np.outer(variances, counts))
    return np.asarray(np.mean(variances * (law[0] + kept @ law[counts])))


def _beyond_tail(mean: float) -> int:
    """Return a count that, by Bernstein's inequality, either law all but never reaches."""
    return math.ceil(mean + 10 * math.sqrt(mean) + 40)


def _trimmed(log_weights: Array) -> Array:
    weights = np.exp(log_weights - log_weights.max())
    weights = weights[weights[::-1].cumsum()[::-1] > NEGLIGIBLE * weights.sum()]
    return np.asarray(weights / weights.sum())
