"""Priors at their best hyperparameters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphfield.inference.averaging import temperature
from graphfield.inference.gaussian import GaussianSurface
from graphfield.inference.latent import LatentSurface
from graphfield.inference.propagation import first_sites
from graphfield.inference.search import Mode, climb
from graphfield.inference.sites import Sites
from graphfield.inference.surface import Context, Surface
from graphfield.inference.surrogate import SurrogateSurface
from graphfield.likelihoods import Categorical, Linked
from graphfield.priors.base import Prior, Setting
from graphfield.priors.spectra import Resolvent


@dataclass(frozen=True, eq=False)
class Candidate:
    """One prior, fitted."""

    surface: Surface
    mode: Mode
    information: float
    """log det(I + K W) at the mode: a few times the number of parameters that the data fix."""
    toll: float = 0.0
    """The nats that it must gain to be worth its time."""

    @property
    def cooling(self) -> float:
        """The power on the evidences of this prior and its rivals."""
        return temperature(self.information, self.surface.problem.rows)

    @property
    def score(self) -> float:
        """The log evidence, less the toll."""
        empirical = self.surface.context.empirical
        return (self.mode.point.log_density if empirical else self.mode.log_mass) - self.toll


def surface_for(context: Context, prior: Prior, sites: Sites | None = None) -> Surface:
    """The surface that suits the likelihood. Sites of the same rows are a good start."""
    problem = context.problem
    if sites is None or len(sites.w) != problem.rows:
        sites = first_sites(problem)
    elif sites.problem is not problem:
        sites = Sites(problem, sites.w, sites.target)
    if isinstance(problem.likelihood, Categorical):
        return SurrogateSurface(context, prior, sites)
    linked = isinstance(problem.likelihood, Linked) and problem.rows
    return (LatentSurface if linked else GaussianSurface)(context, prior, sites)


def fitted(surface: Surface, mode: Mode, toll: float = 0.0) -> Candidate:
    """A candidate from a finished search."""
    return Candidate(surface, mode, surface.linear(mode.point).field.logdet, toll)


def fit_afresh(context: Context, prior: Prior) -> Candidate:
    """Search from the middle of the hyperpriors."""
    surface = surface_for(context, prior)
    return fitted(surface, climb(surface, surface.start))


def power_of(prior: Prior, setting: Setting) -> float:
    """The degree of the precision as a polynomial in L, or 0 if it has none."""
    starts = {name: law.value(law.start) for name, law in prior.hyperpriors(setting).items()}
    spectrum = prior.at(starts).kernel(setting).spectrum
    return spectrum.power if isinstance(spectrum, Resolvent) else 0


def usual(variants: Sequence[Prior], setting: Setting) -> int:
    """The variant to try first: the second power is smooth, and still cheap."""
    return int(np.argmin([abs(power_of(prior, setting) - 2) for prior in variants]))
