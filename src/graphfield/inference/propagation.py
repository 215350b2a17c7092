"""Expectation propagation: choose each site so that its row's η has the right mean and variance.

Unlike a Laplace approximation, it is unbiased for labels and for counts near zero. All sites move
at once, so a sweep costs one factorisation and the variances of the observed nodes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphfield.arrays import Array
from graphfield.inference.linear import Linear, Normal, leave_out
from graphfield.inference.problem import Problem
from graphfield.inference.sites import Sites
from graphfield.likelihoods import Likelihood, Linked
from graphfield.likelihoods.quadrature import Tilted, tilt

_MOST_SWEEPS = 200

_FARTHEST = 100.0
"""A site with a slope but no curvature would have its target at infinity. It stays this near."""


def first_sites(problem: Problem) -> Sites:
    """The sites of Gaussian rows, which are exact, or a start for any others."""
    if not isinstance(problem.likelihood, Linked) or not problem.rows:
        return Sites(problem, problem.size**-2.0, problem.y)
    eta, w = problem.likelihood.guess(problem.y[:, 0], problem.size)
    return Sites(problem, w, eta[:, None])


@dataclass(frozen=True, eq=False)
class Cavities:
    """Each row's marginal with its site, and without."""

    sites: Sites
    rows: Normal

    @property
    def cavity(self) -> Normal:
        """The leave-one-out marginals."""
        return leave_out(self.rows, self.sites.w, self.sites.target)

    def tilted(self, likelihood: Likelihood) -> Tilted:
        """The cavities times the true likelihood. Their masses are the leave-one-out densities."""
        assert isinstance(likelihood, Linked)
        problem, cavity = self.sites.problem, self.cavity
        return tilt(
            lambda rows, eta: likelihood.log_density(problem.y[rows, 0], problem.size[rows], eta),
            (cavity.mean[:, 0], cavity.variance),
            (self.rows.mean[:, 0], self.rows.variance),
        )

    def site_log_densities(self, noise: float = 1.0) -> Array:
        """The leave-one-out log density of each site's target."""
        w, target = self.sites.w / noise**2, self.sites.target
        cavity = leave_out(self.rows, w, target)
        variance, misfit = cavity.variance + 1 / w, np.sum((target - cavity.mean) ** 2, axis=1)
        outputs = self.sites.problem.outputs
        return np.asarray(-0.5 * (outputs * np.log(2 * np.pi * variance) + misfit / variance))

    def correction(self, tilted: Tilted) -> float:
        """What turns the log evidence of the sites into that of the data."""
        return float(np.sum(tilted.log_mass - self.site_log_densities()))

    def mismatch(self, tilted: Tilted) -> Array:
        """How far each marginal is from its tilted distribution, in standard deviations."""
        shift = np.abs(tilted.mean - self.rows.mean[:, 0]) / np.sqrt(self.rows.variance)
        return np.asarray(shift + np.abs(np.log(tilted.variance / self.rows.variance)) / 2)

    def updated(self, tilted: Tilted, step: float) -> Sites:
        """Move the sites this share of the way to those that match the tilted moments."""
        old, cavity = self.sites, self.cavity
        slope = (tilted.mean - cavity.mean[:, 0]) / cavity.variance
        least = np.maximum(np.abs(slope) / _FARTHEST, 1e-9 * old.w.mean())
        w = np.maximum(1 / tilted.variance - 1 / cavity.variance, least)
        shift = step * (w * tilted.mean + slope) + (1 - step) * old.w * old.target[:, 0]
        w = step * w + (1 - step) * old.w
        return Sites(old.problem, w, (shift / w)[:, None])


def propagate(
    condition: Callable[[Sites], Linear],
    likelihood: Likelihood,
    sites: Sites,
    tolerance: float,
    effort: float,
) -> tuple[Cavities, Tilted]:
    """Sweep until no row's mismatch exceeds the tolerance.

    Rows that share their η move it together, so their mismatches are also added up.
    """
    step, previous = 1.0, np.inf
    for _ in range(_MOST_SWEEPS):
        cavities = Cavities(sites, condition(sites).at_rows(effort))
        tilted = cavities.tilted(likelihood)
        leverage = float(sites.w @ cavities.rows.variance)
        mismatch = cavities.mismatch(tilted)
        together = np.sqrt(mismatch @ mismatch / leverage * len(mismatch) / max(leverage, 1.0))
        error = max(float(np.quantile(mismatch, 0.999, method="higher")), float(together))
        if error < tolerance:
            return cavities, tilted
        step = max(step * 0.6, 0.1) if error > 0.9 * previous else min(step * 1.1, 1.0)
        sites, previous = cavities.updated(tilted, step), error
    raise np.linalg.LinAlgError("Expectation propagation did not converge.")
