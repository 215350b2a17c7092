"""What a posterior reads from a mixture of Gaussian models."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.data.dataset import Dataset
from graphfield.engines.protocol import EngineChoice
from graphfield.inference.result import Result
from graphfield.posterior.scales import Columns, Scale, scale_of, z_score


class Rows(NamedTuple):
    """Nodes in the problem's numbering, and how far their design is moved from their own."""

    nodes: Indices
    change: Array | None = None


class Mixture:
    """Marginals are normal, with the mixture's mean and variance. Draws are the mixture's own."""

    def __init__(self, data: Dataset, result: Result, choice: EngineChoice) -> None:
        self._data, self._result, self._choice = data, result, choice

    def describe(self, rows: Rows, level: float) -> Columns:
        """The columns of `Posterior.to_frame`."""
        moments, (nodes, change) = self._result.moments, rows
        mean, variance = moments.mean[nodes], moments.variance[nodes]
        if change is not None:
            mean = mean + change @ moments.coefficients
            spread = np.einsum("ij,jkc->ikc", change, moments.coefficient_covariance)
            spread = spread + 2 * moments.cross[nodes]
            variance = (variance + np.einsum("ij,ijc->ic", change, spread)).clip(0)
        return self._scale.describe(mean, variance, z_score(level))

    def exceedance(self, nodes: Indices, threshold: Array) -> Array:
        """The probability that each of these nodes lies above its threshold."""
        moments = self._result.moments
        return self._scale.exceedance(moments.mean[nodes], moments.variance[nodes], threshold)

    def left_out(self) -> Columns:
        """The columns of `Posterior.loo`."""
        return self._scale.left_out()

    def coefficients(self) -> Columns:
        """The columns of `Posterior.coefficients`."""
        encoding, moments = self._data.encoding, self._result.moments
        matrix = encoding.to_units()
        mean = matrix @ moments.coefficients
        mean[: encoding.intercept] += self._data.problem.centre
        variance = np.einsum("ij,jkc,ik->ic", matrix, moments.coefficient_covariance, matrix)
        mean, sd = mean.ravel(), np.sqrt(np.broadcast_to(variance, mean.shape)).ravel()
        reach = z_score(0.95) * sd
        return {"mean": mean, "sd": sd, "lower": mean - reach, "upper": mean + reach}

    def sample(self, nodes: Indices, count: int, rng: np.random.Generator) -> Array:
        """Draws of η, by draw, node and column of y."""
        weights, components = self._result.weights, self._result.components
        picks = rng.choice(len(weights), count, p=weights / weights.sum())
        draws = np.empty((count, len(nodes), self._data.problem.y.shape[1]))
        for pick in np.unique(picks):
            own = np.flatnonzero(picks == pick)
            part = components[pick].condition(self._choice).sample(len(own), rng)
            draws[own] = part[nodes].transpose(2, 0, 1)
        return draws

    @cached_property
    def _scale(self) -> Scale:
        estimates = {name: float(x.mean()) for name, x in self._result.hyperparameters.items()}
        return scale_of(self._data, self._result.moments, estimates)
