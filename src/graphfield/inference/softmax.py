"""Class probabilities from the regression on class indicators."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax

from graphfield.arrays import Array
from graphfield.inference.moments import Moments
from graphfield.inference.problem import Problem


@dataclass(frozen=True)
class Softmax:
    sharpness: float

    @classmethod
    def tuned(cls, problem: Problem, moments: Moments) -> Self:
        grid = np.geomspace(1, 100, 60)
        scores = [np.sum(problem.y * log_softmax(t * moments.loo_mean, axis=1)) for t in grid]
        return cls(float(grid[np.argmax(scores)]))

    def log_probabilities(self, mean: Array, variance: Array) -> Array:
        return np.asarray(log_softmax(self.sharpness * mean, axis=1))
