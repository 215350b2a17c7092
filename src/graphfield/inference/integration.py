"""Integrate over the hyperparameters of priors whose modes have been found."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from graphfield.arrays import Array
from graphfield.inference import designs
from graphfield.inference.averaging import DRAWS, Part, mix
from graphfield.inference.candidates import Candidate
from graphfield.inference.designs import Design
from graphfield.inference.moments import Moments, mixture
from graphfield.inference.result import Method, Result
from graphfield.inference.search import climb
from graphfield.inference.selection import Selection
from graphfield.inference.surface import Point, Surface
from graphfield.likelihoods import Categorical
from graphfield.linalg.threads import spread

_SECONDS = 0.3
"""The predicted time that integration may take beyond the least design, and again its variances."""

_THOROUGH = 15
"""How many times as long it may take where the user has asked for it."""

_LIGHT = 0.2
"""A prior of less weight may leave part of its hyperparameters' spread to the others."""

_PINNED_FREEDOM = 100
_PINNED_ERROR = 0.14
"""A scale whose logarithm is this uncertain changes a standard deviation by 2%."""


def average(selection: Selection, always_integrate: bool) -> Result:
    """Integrate each candidate, and mix them."""
    kept = selection.kept
    cooling = kept[0].cooling
    shares = softmax([cooling * candidate.score for candidate in kept])
    # The compiled engines use all cores themselves.
    plain = all(c.surface.engine is None or c.surface.engine.name == "dense" for c in kept)
    parts = spread(
        lambda at: _integrate(kept[at], shares[at], always_integrate, at),
        range(len(kept)),
        work=math.inf if plain and kept[0].surface.seconds > 1e-3 else 0,
    )
    return mix(parts, selection.dropped, cooling)


def log_evidence(candidate: Candidate) -> float:
    """The evidence alone, which needs no variances."""
    surface, mode, d = candidate.surface, candidate.mode, len(candidate.surface.start)
    if not d or surface.context.empirical:
        return mode.point.log_evidence
    design = designs.explore(
        surface, mode, min(_SECONDS / surface.point_seconds, 30 * d**2), lambda *_: None
    )
    return surface.evidence(design.log_mass, mode.point)


def _integrate(candidate: Candidate, share: float, always: bool, rank: int) -> Part:
    surface, mode = candidate.surface, candidate.mode
    problem, d = surface.problem, len(surface.start)
    if surface.context.empirical and surface.seconds < 0.05:
        mode = climb(surface, mode.point.u, mode.precision, tolerance=1e-4)
    design, errors = designs.peak(mode), [0.0, 0.0]
    known: dict[Point, Moments] = {}

    def moments_at(point: Point, weight: float) -> Moments:
        if point in known:
            return known.pop(point)
        # Errors of independent draws average out, so light points need few.
        moments = surface.moments(point, min(share * weight, 1.0))
        field = surface.linear(point).field
        errors[:] = max(errors[0], field.sd_error), max(errors[1], field.logdet_error)
        return moments

    def visit(point: Point, weight: float) -> None:
        known[point] = moments_at(point, weight)

    method: Method = "hierarchical"
    if not d:
        method = "fixed"
    elif surface.context.empirical:
        method = "empirical"
        design = Design(design.points, design.weights, mode.point.log_evidence, mode.root, 1.0)
    elif not always and isinstance(problem.likelihood, Categorical) and not surface.ample:
        method = "mode"  # the probabilities of classes do not use the variances
    seconds = share * _SECONDS * (_THOROUGH if always else 1)
    draws, allowance = _sampler(surface, design, method), seconds / surface.variance_seconds
    optional = method == "hierarchical" and not always
    light = optional and share < _LIGHT and allowance < 2 * d + 1
    if light:
        design = designs.pair(surface, mode, rank, visit)
    elif optional and surface.variance_seconds > _SECONDS / 20:
        cloud = draws(DRAWS)
        if candidate.information > _PINNED_FREEDOM and not _uncertain(cloud, "noise_sd"):
            visit(mode.point, 1.0)
            method = "mode" if _pinned(known[mode.point], cloud) else method
    if method == "hierarchical" and not light:
        design = designs.explore(surface, mode, seconds / surface.point_seconds, visit)
        draws = _sampler(surface, design, method)
        design = designs.thinned(surface, design, allowance, visit)
    pairs = zip(design.weights, design.points, strict=True)
    moments = mixture((weight, moments_at(point, weight)) for weight, point in pairs)
    surface.release()
    return Part(surface, design, moments, draws, method, *errors)


def _sampler(surface: Surface, design: Design, method: Method) -> Callable[[int], dict[str, Array]]:
    if method in ("fixed", "empirical"):
        point = design.points[0]
        return lambda size: surface.values(point.u[None], np.log([point.scale]))
    slope = surface.scale_slope(design.centre, design.root)
    return lambda size: surface.values(*design.cloud(size, slope))


def _pinned(moments: Moments, draws: dict[str, Array]) -> bool:
    """Whether integrating would change no standard deviation by more than about 2%.

    The smoothing is as well known as there are parameters that it governs. The amplitude need be
    known only if the data leave some node with a good part of its prior variance.
    """
    far = "amplitude" in draws and moments.variance.max() > 0.3 * np.median(draws["amplitude"]) ** 2
    return moments.freedom > _PINNED_FREEDOM and not (far and _uncertain(draws, "amplitude"))


def _uncertain(draws: dict[str, Array], name: str) -> bool:
    return name in draws and bool(np.log(draws[name]).std() > _PINNED_ERROR)
