"""The mean posterior variance after observations at random nodes, by simulating where they fall.

Closed forms such as the eigenvalue approximation are too low by a third and more in the middle of
a learning curve, which is where plans are made.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import bdtr

from graphfield.arrays import Array
from graphfield.inference.surface import Component, engine_for
from graphfield.planning.outlook import Outlook, covariance_columns

_ERROR = 0.01
"""The relative standard error that is aimed at."""

_SECONDS = 1.5
"""The predicted time that the replicates of one value may take."""

_ENOUGH = 2_000
"""Replicates place at least so many observations before their spread is believed."""

_CROWDED = 50
"""From so many observations a node, the chance that a node has few is negligible."""

_POOL, _POOL_NUMBERS = 512, 2**25


class Simulation:
    """Call it with a number of further observations. The same number gives the same answer."""

    def __init__(self, outlook: Outlook, seed: int) -> None:
        self._outlook, self._seed, self._n = outlook, seed, len(outlook.precision)
        self._pool_size = min(self._n, _POOL, max(_POOL // 8, _POOL_NUMBERS // self._n))

    def __call__(self, extra: int) -> float:
        """The share of the current mean variance that is left."""
        rng, (start, start_error) = np.random.default_rng([self._seed, extra]), self._start
        # On a tiny graph, one node's count is not independent of the others', as a refit assumes.
        if extra <= max(self._pool_size // 2, _POOL // self._n):
            seconds = 2e-4 + 2e-10 * min(extra, self._n) ** 3
            left = self._mean(lambda: (start - self._explained(extra, rng), seconds), extra)
            if left > max(10 * start_error, 1e-9) * start:  # else the difference is mostly error
                return left / start
        return self._mean(lambda: self._refit(extra, rng), extra) / start

    @cached_property
    def _start(self) -> tuple[float, float]:
        """The mean variance now, and the relative error of the engine's standard deviations."""
        linear = self._outlook.condition()
        variance = linear.marginals(_effort(self._outlook.component)).nodes.variance
        return float(variance.mean()), linear.field.sd_error

    def _mean(self, replicate: Callable[[], tuple[float, float]], extra: int) -> float:
        """Average a function that returns a value and its predicted time."""
        values, spent = [], 0.0
        while spent < _SECONDS:
            value, seconds = replicate()
            values.append(value)
            spent += seconds
            enough = len(values) * min(extra, self._n) >= _ENOUGH / max(1, 64 // extra)
            if enough and np.std(values) <= _ERROR * abs(np.mean(values)) * math.sqrt(len(values)):
                break
        return float(np.mean(values))

    @cached_property
    def _pool(self) -> tuple[Array, Array, Array]:
        """At some random nodes: Σ, Σ²/n, and the noise variance of a new observation."""
        nodes = np.random.default_rng(self._seed).choice(self._n, self._pool_size, replace=False)
        columns = covariance_columns(self._outlook.condition(), self._n, nodes)
        return columns[nodes], columns.T @ columns / self._n, 1 / self._outlook.precision[nodes]

    def _explained(self, extra: int, rng: np.random.Generator) -> float:
        """The variance that one random set explains. Any nodes will do for it, so the pool's do."""
        covariance, square, noise = self._pool
        counts = np.unique(rng.integers(self._n, size=extra), return_counts=True)[1]
        at = rng.choice(len(noise), len(counts), replace=False)
        block = np.ix_(at, at)
        factor = cho_factor(covariance[block] + np.diag(noise[at] / counts), check_finite=False)
        return float(cho_solve(factor, square[block], check_finite=False).trace())

    def _refit(self, extra: int, rng: np.random.Generator) -> tuple[float, float]:
        """The mean variance given one random set, and the predicted time that it took."""
        outlook, n = self._outlook, self._n
        counts = rng.multinomial(extra, np.full(n, 1 / n))
        model = outlook.observing(counts)
        variance = model.condition(outlook.choice).marginals(_effort(model)).nodes.variance
        engine = engine_for(outlook.choice, model.sites.problem, model.kernel)
        seconds = 1e-3 + (1e-6 * n if engine is None else 4 * engine.seconds)
        if extra > _CROWDED * n:
            return float(variance.mean()), seconds
        # The rare node that is missed can hold most of the error. So each node's own count is
        # taken out again, and averaged over exactly.
        rest = np.maximum(1 - counts * outlook.precision * variance, 1e-15)
        cavity = np.minimum(variance / rest, np.maximum(4 * outlook.variance, variance))
        most = min(extra, int(extra / n + 6 * math.sqrt(extra / n) + 3))
        chances = np.diff(bdtr(np.arange(most + 1), extra, 1 / n), prepend=0)
        gain = outlook.precision * cavity
        means = [np.mean(cavity / (1 + count * gain)) for count in range(most + 1)]
        return float(chances @ means), seconds


def _effort(model: Component) -> float:
    """The more nodes are observed, the more errors of estimated variances cancel in their mean."""
    return min(1.0, 200 / (1 + len(model.sites.problem.observed)))
