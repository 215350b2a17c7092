"""The surface under Gaussian noise, where the evidence is exact."""

import math
from dataclasses import replace

import numpy as np

from graphfield.arrays import Array
from graphfield.inference.linear import Linear
from graphfield.inference.sites import Sites
from graphfield.inference.surface import Component, Context, Point, Surface
from graphfield.priors.base import Prior

_SHARPEST = math.log(1e4)
"""An inferred noise is held softly above 1/10,000 of the amplitude, where arithmetic is safe."""

_GRID = np.arange(-10, 14.1, 0.6)
"""Standard deviations of the log scale. The trapezoid rule is exact at this spacing."""


class GaussianSurface(Surface):
    """Where the amplitude and the noise are both left to their defaults, only their ratio is a
    coordinate. Their common scale needs no new factorisation, so each point integrates over it.
    """

    def __init__(self, context: Context, prior: Prior, sites: Sites) -> None:
        super().__init__(context, prior, sites)
        self._direction = None
        self._scales: list[Array] = []
        if {"amplitude", "noise_sd"} <= self._defaults:
            self._direction = np.array(
                [name in ("amplitude", "noise_sd") for name in self.hyperpriors]
            )
            self._noise, self.start = self.start[-1], self.start[:-1]

    def values(self, u: Array, log_scale: Array) -> dict[str, Array]:
        if self._direction is not None:
            u = np.column_stack([u, np.full(len(u), self._noise)])
            u += np.outer(log_scale, self._direction)
        return super().values(u, log_scale)

    def scale_slope(self, centre: Array, root: Array) -> Array:
        if not self._scales:
            return super().scale_slope(centre, root)
        seen = np.array(self._scales)
        offsets = np.linalg.solve(root, (seen[:, :-1] - centre).T).T
        weights = 1 / (1 + np.sum(offsets**2, axis=1, keepdims=True))
        design = weights * np.column_stack([offsets, np.ones(len(seen))])
        slope = np.linalg.lstsq(design, weights[:, 0] * seen[:, -1])[0][:-1]
        return np.asarray(np.linalg.solve(root.T, slope))

    def _coordinates(self, u: Array) -> Array:
        return u if self._direction is None else np.append(u, self._noise)

    def _point(self, u: Array) -> Point:
        coordinates, linear = self._coordinates(u), self._condition(u, self.sites)
        kernel, likelihood = self._model(coordinates)
        if self._direction is None:
            evidence, scale, error = float(linear.log_evidence()), 1.0, 0.0
            density = evidence + float(self._log_prior(coordinates))
        else:
            density, scale, error = self._over_scales(linear, coordinates)
            evidence = float(linear.log_evidence(scale))
        if "noise_sd" in self._defaults:
            size = coordinates[-2] if self._direction is not None else math.log(self.problem.spread)
            density -= self.problem.rows * max(size - coordinates[-1] - _SHARPEST, 0) ** 2
        if self._direction is not None:
            self._scales.append(np.append(u, math.log(scale)))
            square = scale**2
            kernel = replace(
                kernel, variance=square * kernel.variance, independent=square * kernel.independent
            )
            likelihood = likelihood.at({"noise_sd": scale * math.exp(self._noise)})
        return Point(u, density, evidence, Component(kernel, likelihood, self.sites), scale, error)

    def _over_scales(self, linear: Linear, coordinates: Array) -> tuple[float, float, float]:
        """The log density with the scale integrated out, its root mean square, and its error."""
        assert self._direction is not None
        problem = self.problem
        count = problem.outputs * max(problem.rows - problem.design.shape[1], 1)
        centre, sd = math.log(max(float(linear.misfit()), 1e-20) / count) / 2, (2 * count) ** -0.5
        for _ in range(8):
            logs = centre + sd * _GRID
            moved = [
                x + logs if on else x for x, on in zip(coordinates, self._direction, strict=True)
            ]
            densities = linear.log_evidence(np.exp(logs)) + self._log_prior(moved)
            top = int(densities.argmax())
            if abs(_GRID[top]) < 4:
                break
            centre = logs[top]
        weights = np.exp(densities - densities[top])
        density = densities[top] + math.log(weights.sum() * (logs[1] - logs[0]))
        weights /= weights.sum()
        mean = weights @ logs
        error = math.sqrt(weights @ (logs - mean) ** 2)
        # Empirical Bayes takes the peak, and a mixture over scales has this variance.
        scale = math.exp(mean - error**2 if self.context.empirical else mean + error**2)
        return float(density), scale, error
