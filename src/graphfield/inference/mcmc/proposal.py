"""Where the hyperparameters are proposed: a Student t for each prior, refitted in the warm-up."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from graphfield.arrays import Array
from graphfield.inference import designs
from graphfield.inference.candidates import Candidate
from graphfield.inference.surface import REACH

_FREEDOM = 4
"""Tails heavier than the posterior's, which are exponential at worst, keep chains from sticking."""

_CONVICTION = 20
"""A refit counts the present proposal as so many draws."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """One prior's part of the proposal, which has the probability `weight`."""

    weight: float
    centre: Array
    root: Array

    @classmethod
    def at_mode(cls, candidate: Candidate, weight: float) -> Self:
        """From the search's normal approximation, with any scale that it integrated out."""
        surface, design = candidate.surface, designs.peak(candidate.mode)
        if not surface.hyperpriors:
            return cls(weight, np.empty(0), np.empty((0, 0)))
        cloud = design.cloud(500, surface.scale_slope(design.centre, design.root))
        values, columns = surface.values(*cloud), []
        for name, law in surface.hyperpriors.items():
            grid = law.start + np.linspace(-REACH, REACH, 8001)
            columns.append(np.interp(values[name], law.value(grid), grid))
        covariance = np.atleast_2d(np.cov(columns)) + 1e-8 * np.eye(len(columns))
        return cls(weight, np.mean(columns, axis=1), np.linalg.cholesky(covariance))

    def refitted(self, draws: Array, total: int) -> Self:
        """Move towards the draws that this prior had, of a total for all priors."""
        mass = len(draws) + _CONVICTION
        centre = (draws.sum(axis=0) + _CONVICTION * self.centre) / mass
        gaps = np.vstack([draws - centre, math.sqrt(_CONVICTION) * self.root.T])
        weight = (self.weight + len(draws) / total) / 2
        return type(self)(weight, centre, np.linalg.cholesky(gaps.T @ gaps / mass))

    def draw(self, rng: np.random.Generator) -> Array:
        """Coordinates from the t distribution."""
        stretch = math.sqrt(_FREEDOM / rng.chisquare(_FREEDOM))
        return np.asarray(self.centre + stretch * self.step(rng))

    def step(self, rng: np.random.Generator) -> Array:
        """A symmetric move of about the posterior's size."""
        return np.asarray(self.root @ rng.standard_normal(len(self.centre)))

    def log_density(self, u: Array) -> float:
        """Of choosing this prior and drawing u, up to a constant that depends on len(u) alone."""
        gap = np.linalg.solve(self.root, u - self.centre)
        tail = (_FREEDOM + len(u)) / 2 * math.log1p(gap @ gap / _FREEDOM)
        return math.log(self.weight) - float(np.log(self.root.diagonal()).sum()) - tail
