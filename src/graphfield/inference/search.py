"""Find the peak of a surface in few evaluations: Newton's method on differences.

Differences are taken along the posterior's own axes, a fraction of a standard deviation long, so
that they are as accurate along a ridge as across it.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from graphfield.arrays import Array
from graphfield.errors import ConvergenceError
from graphfield.inference.surface import Point, Surface
from graphfield.priors.spectra import Resolvent

_MOST_STEPS, _TRUSTED_STEPS = 60, 5
_WIDEST = 2.5
"""No direction has a larger standard deviation: the hyperpriors see to that."""

_RADIUS = 1.5
_LONGEST_DIFFERENCE = 0.3
_HOPE = 4
"""A climb may yet gain this many times as much as a step that went as foreseen."""

_QUICK = 0.03
_LEAPS = np.array([0.15, 0.3, 0.5, 0.75, 1.1, 1.6, 2.3, 3.2, 4.2, 5.4, 7, 9])


@dataclass(frozen=True, eq=False)
class Mode:
    """A peak, and the normal distribution that touches it."""

    point: Point
    precision: Array

    @property
    def root(self) -> Array:
        """The covariance's lower triangular factor: only its first column moves the first
        coordinate, which is the dearest to change."""
        return _root(self.precision)

    @property
    def log_mass(self) -> float:
        """Laplace's approximation of the integral."""
        volume = np.log(math.sqrt(2 * math.pi) * self.root.diagonal()).sum()
        return self.point.log_density + float(volume)


def climb(
    surface: Surface,
    u: Array,
    precision: Array | None = None,
    trusted: bool = False,
    tolerance: float | None = None,
    floor: float = -math.inf,
) -> Mode:
    """Step uphill until less than `tolerance` nats seem to be left, or `floor` seems out of reach.

    The `precision` of a like surface sets the first differences. If it is `trusted`, it spares the
    second differences for as long as it predicts well.
    """
    tolerance = tolerance or (0.2 if surface.seconds < _QUICK else 1.0)
    mode = _ascend(surface, u, precision, trusted, tolerance, floor)
    while (start := _rival(surface, mode, trusted)) is not None and surface.point(start):
        found = _ascend(surface, start, None, False, tolerance, floor)
        if found.point.log_density <= mode.point.log_density + tolerance:
            break
        mode = found
    return mode


def _rival(surface: Surface, mode: Mode, trusted: bool) -> Array | None:
    """A place from which a higher peak may be reached."""
    if not surface.prior.hyperpriors(surface.context.setting):
        return None
    if "amplitude" in surface.hyperpriors:
        return _far_lengthscale(surface, mode.point.u)
    return _higher_step(surface, mode.point, trusted)


def _higher_step(surface: Surface, peak: Point, trusted: bool) -> Array | None:
    """Without a free amplitude, the evidence rises in steps as eigenvectors come into play.

    A smooth field that the data have switched off is the lowest, and a pilot may not see past it.
    """
    u = peak.u
    off = u[0] < surface.start[0]
    if trusted and not off:
        return None
    leaps = _LEAPS if surface.seconds < _QUICK else _LEAPS[3 : None if off else 8 : 2]
    places = u + np.outer([*leaps, *-leaps[: 4 if off else None]], np.eye(len(u))[0])
    heights = np.array([surface(place) for place in places])
    if heights.max() > peak.log_density + 0.5:
        return np.asarray(places[heights.argmax()])
    return np.append(surface.start[0] + 2, u[1:] - 1) if off and len(u) > 1 else None


def _far_lengthscale(surface: Surface, u: Array) -> Array | None:
    """A rough field looks alike at all long lengthscales, which leaves these free to say how much
    the components' levels differ."""
    names = list(surface.hyperpriors)
    spectrum, topology = surface.kernel.spectrum, surface.problem.topology
    rough = isinstance(spectrum, Resolvent) and spectrum.power <= 1
    if rough and names[0] == "lengthscale" and len(topology.sizes) > 1 and surface.seconds < _QUICK:
        far = surface.start[0] + math.log(topology.n) / 2
        if u[0] < far - 1:
            return np.append(far, u[1:] + [name == "amplitude" for name in names[1 : len(u)]])
    return None


def _ascend(
    surface: Surface,
    u: Array,
    precision: Array | None,
    trusted: bool,
    tolerance: float,
    floor: float,
) -> Mode:
    radius = _RADIUS
    precision = 4 * np.eye(len(u)) if precision is None else precision
    u, previous = _feasible(surface, u), None
    for steps in range(_MOST_STEPS if len(u) else 0):
        surface.settle(u)
        here = surface(u)
        slope, precision = _differences(surface, u, here, precision, trusted)
        if trusted and previous is not None:
            precision = _secant_update(precision, u - previous[0], previous[1] - slope)
        previous = u, slope
        for _ in range(4):
            step = _step(slope, precision, radius)
            promised = slope @ step - step @ precision @ step / 2
            gained = surface(u + step) - here
            if gained > 0 or promised < tolerance:
                break
            radius = float(np.linalg.norm(step)) / 3
        # Far from the peak, Newton's steps fall short.
        while promised > 10 * tolerance and gained > 1.15 * promised:
            if np.linalg.norm(step) > radius or (further := surface(u + 2 * step) - here) <= gained:
                break
            step, gained = 2 * step, further
        if gained > -tolerance / 2:
            u = u + step
        at_edge = np.linalg.norm(step) > 0.99 * radius and gained > 0.5 * promised
        left = min(5 * promised, _left(float(slope @ step), gained)) if trusted else promised
        if (left < tolerance and not at_edge) or (gained <= 0 and not trusted):
            break
        foreseen = not at_edge and abs(gained - promised) < promised / 2
        if steps and foreseen and here + _HOPE * max(gained, promised) < floor:
            break
        trusted = trusted and gained > 0 and steps < _TRUSTED_STEPS
        radius = min(2 * radius, 2 * _RADIUS) if at_edge else radius
    point = surface.point(u) or (None if previous is None else surface.point(previous[0]))
    if point is None:
        raise _unreachable(surface)
    return Mode(point, precision)


def _left(rise: float, gained: float) -> float:
    """What a step leaves, if its slope alone would have gained `rise`.

    That is the rest of the parabola along it, and an allowance for its direction.
    """
    bend = rise - gained
    return (rise - 2 * bend) ** 2 / (4 * bend) + gained / 15 if min(bend, gained) > 0 else math.inf


def _feasible(surface: Surface, u: Array) -> Array:
    """The start, or failing that one with shorter lengthscales and a weaker field."""
    for trial in (u, *(surface.start - drop for drop in (0, 1, 3))) if len(u) else (u,):
        if surface.point(trial) is not None:
            return trial
    raise _unreachable(surface)


def _unreachable(surface: Surface) -> ConvergenceError:
    return ConvergenceError(
        f"The posterior under {surface.prior} cannot be computed accurately: the prior's variance "
        "is too large beside the noise. Use a smaller amplitude, a larger noise_sd or prior='auto'."
    )


def _root(precision: Array) -> Array:
    return np.linalg.cholesky(np.linalg.inv(precision))


def _differences(
    surface: Surface, u: Array, here: float, precision: Array, trusted: bool
) -> tuple[Array, Array]:
    """The slope, and the precision: measured and made definite, or if `trusted` as given."""
    noisy = surface.engine is not None and surface.engine.stochastic
    root = _root(precision)
    lengths = np.linalg.norm(root, axis=0)
    axes = root * np.minimum(0.8 if noisy else 0.3, _LONGEST_DIFFERENCE / lengths)
    inverse, directions = np.linalg.inv(axes), list(axes.T)

    def rise(step: Array) -> float:
        change = surface(u + step) - here
        return change if math.isfinite(change) else -1.0  # a wall

    ahead = np.array([rise(axis) for axis in reversed(directions)])[::-1]
    if trusted:
        return inverse.T @ (ahead + np.diag(axes.T @ precision @ axes) / 2), precision
    curvature = np.zeros_like(axes)
    for i, j in combinations(range(len(u)), 2):
        corner = rise(directions[i] + directions[j])
        curvature[i, j] = curvature[j, i] = ahead[i] + ahead[j] - corner
    behind = np.array([rise(-axis) for axis in reversed(directions)])[::-1]
    np.fill_diagonal(curvature, -ahead - behind)
    values, vectors = np.linalg.eigh(inverse.T @ curvature @ inverse)
    definite = vectors * np.maximum(np.abs(values), _WIDEST**-2) @ vectors.T
    return inverse.T @ (ahead - behind) / 2, definite


def _secant_update(precision: Array, step: Array, drop: Array) -> Array:
    """BFGS with Powell's damping, which keeps the matrix definite."""
    image = precision @ step
    expected, seen = step @ image, step @ drop
    if expected <= 0:
        return precision
    if seen < 0.2 * expected:
        share = 0.8 * expected / (expected - seen)
        drop = share * drop + (1 - share) * image
    return np.asarray(
        precision - np.outer(image, image) / expected + np.outer(drop, drop) / (step @ drop)
    )


def _step(slope: Array, precision: Array, radius: float) -> Array:
    """The best step of the quadratic model within a radius."""
    values, vectors = np.linalg.eigh(precision)
    along, damping = vectors.T @ slope, 0.0
    for _ in range(20):  # Newton's method on the reciprocal of the length, from below
        step = along / (values + damping)
        length = float(np.linalg.norm(step))
        if length <= 1.001 * radius:
            break
        damping += (length / radius - 1) * length**2 / float(step**2 @ (1 / (values + damping)))
    return np.asarray(vectors @ step)
