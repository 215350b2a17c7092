"""The density that chains sample, for one prior."""

import math
from dataclasses import dataclass

import numpy as np

from graphfield.arrays import Array
from graphfield.engines.protocol import EngineChoice
from graphfield.errors import ConvergenceError
from graphfield.inference.candidates import Candidate
from graphfield.inference.mcmc.whitening import Whitened
from graphfield.inference.sites import Sites
from graphfield.inference.surface import REACH, Component, engine_for
from graphfield.likelihoods import Linked

_SPACING = 1.5
"""Sites are fitted this many standard deviations apart, along each axis of the hyperparameters."""

_STENCIL = np.array([[0.0], [-1e-3], [1e-3]])


@dataclass(frozen=True, eq=False)
class Model:
    """One value of the hyperparameters."""

    u: Array
    component: Component
    whitened: Whitened
    log_density: float
    """log p(θ) + log Z(θ), on the coordinates u."""

    def remainder(self, x: Array) -> tuple[float, Array]:
        """log R, and its gradient in the rows' η.

        A gradient only steers proposals, so differences are as good as a formula.
        """
        sites, likelihood = self.component.sites, self.component.likelihood
        if not isinstance(likelihood, Linked):
            return 0.0, np.zeros(len(sites.w))
        problem, steps = sites.problem, _STENCIL / np.sqrt(1 + sites.w)
        eta = problem.centre + self.whitened.rows_of(x)
        at, below, above = likelihood.log_density(problem.y[:, 0], problem.size, eta + steps)
        gap = eta - sites.target[:, 0]
        pull = sites.w * gap
        constant = len(gap) * math.log(2 * math.pi) - sites.pooled.log_precision
        return float(at.sum() + (pull @ gap + constant) / 2), (above - below) / steps[2] / 2 + pull


class Target:
    """A fitted prior, with a coordinate for every hyperparameter that is not fixed."""

    def __init__(self, candidate: Candidate, exact: EngineChoice) -> None:
        surface, mode = candidate.surface, candidate.mode
        self.prior, self.hyperpriors = surface.prior, surface.hyperpriors
        self._problem, self._setting = surface.problem, surface.context.setting
        self._start = np.array([law.start for law in self.hyperpriors.values()])
        self.engine = surface.engine
        if self.engine is not None and self.engine.name == "krylov":
            self.engine = engine_for(exact, self._problem, surface.kernel)

        points, self._centre = [mode.point], mode.point.u
        self._inverse_root = np.linalg.inv(mode.root)
        if isinstance(self._problem.likelihood, Linked):
            moves = (_SPACING * times * axis for axis in mode.root.T for times in (1, 2, -1, -2))
            points += filter(None, (surface.point(self._centre + move) for move in moves))
            surface.release()
        self._places = np.array([self._standardised(point.u) for point in points])
        self._sites = [point.component.sites for point in points]
        self._naturals = np.array([(s.w, s.w * s.target[:, 0]) for s in self._sites])

    def at(self, u: Array) -> Model | None:
        """The model at these coordinates, or None where it cannot be computed accurately."""
        if np.abs(u - self._start).max(initial=0) > REACH:
            return None
        laws = list(zip(self.hyperpriors.items(), u, strict=True))
        log_prior = sum(float(law.log_density(x)) for (_, law), x in laws)
        values = {name: float(law.value(x)) for (name, law), x in laws}
        of_prior = {name: values.pop(name) for name in self.prior.parameters() if name in values}
        kernel = self.prior.at(of_prior).kernel(self._setting)
        component = Component(kernel, self._problem.likelihood.at(values), self._sites_at(u))
        try:
            whitened = Whitened(self.engine, component)
        except (np.linalg.LinAlgError, ConvergenceError):
            return None
        return Model(u, component, whitened, log_prior + float(whitened.log_evidence()))

    def _standardised(self, u: Array) -> Array:
        return np.asarray(self._inverse_root @ (u - self._centre))

    def _sites_at(self, u: Array) -> Sites:
        """A smooth blend of the nearest fitted sites. It depends on u alone, as exactness needs."""
        if len(self._sites) == 1:
            return self._sites[0]
        distances = np.sum((self._places - self._standardised(u)) ** 2, axis=1) / _SPACING**2
        weights = np.exp(2 * (distances.min() - distances))
        w, shift = np.einsum("k,kij->ij", weights / weights.sum(), self._naturals)
        return Sites(self._problem, w, (shift / w)[:, None])
