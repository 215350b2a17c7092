"""The surface under a link, where the evidence is that of expectation propagation."""

import math

from graphfield.arrays import Array
from graphfield.inference.propagation import Cavities, propagate
from graphfield.inference.sites import Sites
from graphfield.inference.surface import Component, Context, Point, Surface
from graphfield.likelihoods import Likelihood
from graphfield.priors.base import Prior

ROUGH_EFFORT = 0.15
"""Sites are insensitive to the variances, so an estimate of them may take fewer draws."""


class LatentSurface(Surface):
    """The evidence is stationary in the sites. So a search may hold them still while it takes
    slopes, and pays for one factorisation a call.
    """

    def __init__(self, context: Context, prior: Prior, sites: Sites) -> None:
        super().__init__(context, prior, sites)
        self._held: tuple[Cavities, Likelihood, float] | None = None
        self._latest: Point | None = None
        stochastic = self.engine is not None and self.engine.stochastic
        self._tolerance = 0.2 if stochastic else 0.05 if len(self.start) else 0.002

    def __call__(self, u: Array) -> float:
        density = self._guarded(self._with_sites_held, u)
        return -math.inf if density is None else float(density)

    def settle(self, u: Array) -> None:
        self.point(u)

    @property
    def point_seconds(self) -> float:
        return 3 * (3 * self.seconds + 1e-6 * self.problem.rows)

    def _with_sites_held(self, u: Array) -> float:
        if self._held is None:
            return -math.inf
        (cavities, held, correction), likelihood = self._held, self._model(u)[1]
        if likelihood != held:
            correction = cavities.correction(cavities.tilted(likelihood))
        evidence = self._condition(u, cavities.sites).log_evidence()
        return float(evidence + correction + self._log_prior(u))

    def _point(self, u: Array) -> Point:
        if self._latest is not None and (self._latest.u == u).all():
            return self._latest
        kernel, likelihood = self._model(u)
        cavities, tilted = propagate(
            lambda sites: self._condition(u, sites),
            likelihood,
            self.sites,
            self._tolerance,
            ROUGH_EFFORT,
        )
        self.sites, self._held = cavities.sites, (cavities, likelihood, cavities.correction(tilted))
        density = self._with_sites_held(u)
        evidence = density - float(self._log_prior(u))
        self._latest = Point(u, density, evidence, Component(kernel, likelihood, self.sites))
        return self._latest
