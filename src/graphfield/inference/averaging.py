"""Average the posterior over hyperparameters and over priors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy.special import logsumexp, softmax

from graphfield.arrays import Array
from graphfield.inference import designs
from graphfield.inference.candidates import Candidate
from graphfield.inference.designs import Design
from graphfield.inference.moments import Moments, mixture
from graphfield.inference.result import Method, Result
from graphfield.inference.search import climb
from graphfield.inference.selection import Selection
from graphfield.inference.surface import Surface
from graphfield.likelihoods import Categorical

_SECONDS = 0.3
"""The predicted time that integration may take beyond the least design, and again its variances."""

_DRAWS = 4_000

_PINNED_FREEDOM = 100
_PINNED_ERROR = 0.14
"""A scale whose logarithm is this uncertain changes a standard deviation by 2%."""

_SHARED = ("amplitude", "mixing", "noise_sd", "dispersion")
"""These mean the same under every prior. The others are reported for the heaviest alone."""


@dataclass(frozen=True, eq=False)
class _Part:
    """One prior's posterior."""

    surface: Surface
    design: Design
    moments: Moments
    draws: dict[str, Array]
    method: Method
    errors: tuple[float, float]


def average(selection: Selection, always_integrate: bool) -> Result:
    """Integrate each candidate, and mix them by their evidence."""
    kept = selection.kept
    shares = softmax([candidate.score for candidate in kept])
    parts = [_integrate(*pair, always_integrate) for pair in zip(kept, shares, strict=True)]
    masses = np.array([part.design.log_mass for part in parts])
    order = np.argsort(-masses, kind="stable")
    parts, weights = [parts[at] for at in order], softmax(masses[order])
    pairs, leader = list(zip(weights, parts, strict=True)), parts[0].surface
    weighed = {str(part.surface.prior): float(weight) for weight, part in pairs}
    methods = {part.method for part in parts}
    return Result(
        moments=mixture((weight, part.moments) for weight, part in pairs),
        components=[point.component for part in parts for point in part.design.points],
        weights=np.concatenate([weight * part.design.weights for weight, part in pairs]),
        hyperparameters={**_fixed(leader), **_pooled(pairs)},
        hyperpriors={name: str(law) for name, law in leader.hyperpriors.items()},
        priors={**weighed, **dict.fromkeys(map(str, selection.dropped), 0.0)},
        log_evidence=float(logsumexp(masses)) - math.log(len(kept) + len(selection.dropped)),
        method=methods.pop() if len(methods) == 1 else "hierarchical",
        engine="dense" if leader.engine is None else leader.engine.name,
        sd_error=max(part.errors[0] for part in parts),
        evidence_error=max(part.errors[1] for part in parts),
    )


def log_evidence(candidate: Candidate) -> float:
    """The evidence alone, which needs no variances."""
    surface, mode = candidate.surface, candidate.mode
    if not len(surface.start) or surface.context.empirical:
        return candidate.score
    return designs.explore(surface, mode, _SECONDS / surface.point_seconds).log_mass


def _integrate(candidate: Candidate, share: float, always: bool) -> _Part:
    surface, mode = candidate.surface, candidate.mode
    problem, d = surface.problem, len(surface.start)
    variance_seconds = 3 * surface.seconds + 8e-6 * problem.topology.n
    if surface.context.empirical and surface.seconds < 0.05:
        mode = climb(surface, mode.point.u, mode.precision, tolerance=1e-4)
    design, moments, errors = designs.peak(mode), None, [0.0, 0.0]

    def each(design: Design) -> Iterator[tuple[float, Moments]]:
        for point, weight in zip(design.points, design.weights, strict=True):
            # Errors of independent draws average out, so light points need few.
            yield weight, surface.moments(point, min(share * weight, 1.0))
            field = surface.linear(point).field
            errors[:] = max(errors[0], field.sd_error), max(errors[1], field.logdet_error)

    method: Method = "hierarchical"
    if not d:
        method = "fixed"
    elif surface.context.empirical:
        method = "empirical"
        design = Design(design.points, design.weights, mode.point.log_evidence, mode.root, 1.0)
    elif not always and isinstance(problem.likelihood, Categorical):
        method = "mode"
    draws = _draws(surface, design, method)
    if (
        method == "hierarchical"
        and not always
        and _may_be_pinned(candidate, draws, variance_seconds)
    ):
        moments = mixture(each(design))
        method = "mode" if _pinned(moments, draws) else method
    if method == "hierarchical":
        design = designs.explore(surface, mode, share * _SECONDS / surface.point_seconds)
        draws = _draws(surface, design, method)
        design, moments = (
            designs.thinned(surface, design, share * _SECONDS / variance_seconds),
            None,
        )
    moments = moments or mixture(each(design))
    surface.release()
    return _Part(surface, design, moments, draws, method, (errors[0], errors[1]))


def _draws(surface: Surface, design: Design, method: Method) -> dict[str, Array]:
    if method in ("fixed", "empirical"):
        point = design.points[0]
        return surface.values(point.u[None], np.log([point.scale]))
    return surface.values(*design.cloud(_DRAWS, surface.scale_slope(design.centre, design.root)))


def _may_be_pinned(candidate: Candidate, draws: dict[str, Array], seconds: float) -> bool:
    """Whether to try the mode alone: not where integrating is quick, or plainly needed."""
    return (
        seconds > _SECONDS / 20
        and candidate.information > _PINNED_FREEDOM
        and not _uncertain(draws, "noise_sd")
    )


def _pinned(moments: Moments, draws: dict[str, Array]) -> bool:
    """Whether integrating would change no standard deviation by more than about 2%.

    The smoothing is as well known as there are parameters that it governs. The amplitude need be
    known only if the data leave some node with a good part of its prior variance.
    """
    far = "amplitude" in draws and moments.variance.max() > 0.3 * np.median(draws["amplitude"]) ** 2
    return moments.freedom > _PINNED_FREEDOM and not (far and _uncertain(draws, "amplitude"))


def _uncertain(draws: dict[str, Array], name: str) -> bool:
    return name in draws and bool(np.log(draws[name]).std() > _PINNED_ERROR)


def _fixed(surface: Surface) -> dict[str, Array]:
    given = {**surface.prior.parameters(), **vars(surface.problem.likelihood)}
    return {name: np.array([float(x)]) for name, x in given.items() if isinstance(x, Real)}


def _pooled(pairs: list[tuple[float, _Part]]) -> dict[str, Array]:
    """The heaviest prior's draws, with the others' mixed in where the names mean the same."""
    draws = dict(pairs[0][1].draws)
    for name in set(_SHARED).intersection(draws) if len(draws.get("amplitude", ())) > 1 else ():
        picks = [
            part.draws[name][np.linspace(0, _DRAWS - 1, round(weight * _DRAWS)).astype(np.intp)]
            for weight, part in pairs
        ]
        draws[name] = np.concatenate(picks)
    return draws
