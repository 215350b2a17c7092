"""The Gaussian model in which further observations are valued."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.engines.protocol import EngineChoice
from graphfield.inference.linear import Linear
from graphfield.inference.moments import noise_of
from graphfield.inference.problem import Problem
from graphfield.inference.result import Result
from graphfield.inference.sites import Sites
from graphfield.inference.surface import Component
from graphfield.likelihoods import Linked
from graphfield.likelihoods.quadrature import expectation

_STEP = 0.02
_BATCH = 64


@dataclass(frozen=True, eq=False)
class Outlook:
    """A posterior at its most probable hyperparameters, and what one more row would add to it."""

    component: Component
    choice: EngineChoice
    precision: Array
    """Of a new observation at each node."""
    variance: Array
    """The current variance at each node, with the hyperparameters integrated over."""

    @classmethod
    def of(cls, result: Result, choice: EngineChoice) -> Self:
        """New observations have the median size of those so far, or size 1."""
        component, moments = result.components[int(result.weights.argmax())], result.moments
        problem, likelihood = component.sites.problem, component.likelihood
        size = float(np.quantile(problem.size, 0.5, method="lower")) if problem.rows else 1.0
        variance = moments.variance.mean(axis=1)
        if isinstance(likelihood, Linked):
            fisher = partial(information, likelihood, size)
            precision = expectation(fisher, moments.mean[:, 0], variance)
        else:
            precision = np.full(len(variance), (noise_of(likelihood) * size) ** -2)
        return cls(component, choice, precision, variance)

    @property
    def problem(self) -> Problem:
        """The rows so far."""
        return self.component.sites.problem

    def condition(self) -> Linear:
        """The posterior as it is."""
        return self.component.condition(self.choice)

    def observing(self, counts: Array) -> Component:
        """The model with so many more rows at each node. Their values do not affect variances."""
        old, sites, new = self.problem, self.component.sites, np.flatnonzero(counts)
        design = np.broadcast_to(old.node_design, (len(counts), old.design.shape[1]))[new]
        zeros = np.zeros((old.rows + len(new), 1))
        problem = replace(
            old,
            nodes=np.append(old.nodes, new),
            y=zeros,
            size=np.ones(len(zeros)),
            design=np.vstack([old.design, design]),
            centre=np.zeros(1),
        )
        w = (counts * self.precision)[new] * noise_of(self.component.likelihood) ** 2
        return replace(self.component, sites=Sites(problem, np.append(sites.w, w), zeros))


def information(likelihood: Linked, size: float, eta: Array) -> Array:
    """Fisher's information about η in one row.

    The curvature of the log density is linear in the count, so its mean is its value at the mean
    count, which lies between those at the two nearest whole numbers.

    >>> from graphfield.likelihoods import Poisson
    >>> information(Poisson(), 2.5, np.zeros(1)).round(3).tolist()
    [2.5]
    """
    sizes, expected = np.array(size), size * likelihood.response(eta)

    def curvature(y: Array) -> Array:
        below, at, above = (likelihood.log_density(y, sizes, eta + h) for h in (-_STEP, 0, _STEP))
        return np.asarray((2 * at - below - above) / _STEP**2)

    share = expected % 1
    mean = (1 - share) * curvature(np.floor(expected)) + share * curvature(np.ceil(expected))
    return np.asarray(np.maximum(mean, 1e-12 * min(size, 1.0)))


def covariance_columns(linear: Linear, n: int, nodes: Indices) -> Array:
    """The columns of the posterior covariance at these nodes, each contiguous in memory."""
    columns = np.empty((n, len(nodes)), order="F")
    for start in range(0, len(nodes), _BATCH):
        batch = nodes[start : start + _BATCH]
        units = np.zeros((n, len(batch)))
        units[batch, np.arange(len(batch))] = 1
        columns[:, start : start + _BATCH] = linear.covariance_times(units)
    return columns
