"""Priors at their best hyperparameters, and a greedy walk through families of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from graphfield.errors import ConvergenceError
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


def power_of(prior: Prior, setting: Setting) -> float:
    """The degree of the precision as a polynomial in L, or 0 if it has none."""
    starts = {name: law.value(law.start) for name, law in prior.hyperpriors(setting).items()}
    spectrum = prior.at(starts).kernel(setting).spectrum
    return spectrum.power if isinstance(spectrum, Resolvent) else 0


def usual(variants: Sequence[Prior], setting: Setting) -> int:
    """The variant to try first: the second power is smooth, and still cheap."""
    return int(np.argmin([abs(power_of(prior, setting) - 2) for prior in variants]))


def screen(
    context: Context,
    families: Sequence[Sequence[Prior]],
    toll: Callable[[Prior], float],
    margin: float,
    known: Candidate | None = None,
) -> list[Candidate]:
    """Fit each family's usual variant. From those within `margin` nats of the best, walk towards
    rougher and smoother variants for as long as they stay within it. The best come first.
    """
    found = [] if known is None else [known]

    def best() -> Candidate:
        return max(found, key=lambda candidate: candidate.score)

    def visit(prior: Prior, like: Candidate | None) -> Candidate | None:
        if known is not None and prior is known.surface.prior:
            return known
        price = toll(prior) if found else 0.0
        if found and price > margin + best().information / 4:  # more than any prior could gain
            return None
        surface = surface_for(context, prior, like.mode.point.component.sites if like else None)
        start, precision, trusted = surface.start, None, False
        if like is not None and like.surface.hyperpriors.keys() == surface.hyperpriors.keys():
            start, precision = start + like.mode.point.u - like.surface.start, like.mode.precision
            # Tempered weights forgive the error of a borrowed curvature.
            trusted = "amplitude" in surface.hyperpriors and like.cooling < 0.5
        try:
            found.append(fitted(surface, climb(surface, start, precision, trusted), price))
        except ConvergenceError:
            if found:
                return None
            raise
        if len(families) > 1 or len(families[0]) > 1:
            surface.release()
        return found[-1]

    middles = [usual(variants, context.setting) for variants in families]
    firsts = [
        visit(variants[middle], best() if found else None)
        for variants, middle in zip(families, middles, strict=True)
    ]
    walks = [walk for walk in zip(firsts, families, middles, strict=True) if walk[0] is not None]
    # Families are compared at one smoothness, as the others may all gain alike from another.
    level = best().score - margin
    for first, variants, middle in sorted(walks, key=lambda walk: -walk[0].score):  # type: ignore[union-attr]
        if first is None or first.score < level:
            break
        peak = first.score
        for way in variants[:middle][::-1], variants[middle + 1 :]:
            last: Candidate | None = first
            for prior in way:
                if last is None or last.score < peak - margin / 2:
                    break
                last = visit(prior, last)
                peak = peak if last is None else max(peak, last.score)
    return sorted(found, key=lambda candidate: -candidate.score)
