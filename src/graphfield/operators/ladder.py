"""Traces and diagonals of (shift + L)^−p, from factors of s + L at a ladder of other shifts s.

Factorising the power would raise the condition number to that power. But with t = shift / (shift +
λ), the function t^p is very nearly a weighted sum of a few of the functions 1 / (s + λ), and also
of the functions log(s + λ). The same sums of the rungs' variances and log-determinants are then the
diagonal and the traces. The weights are a least-squares fit in one variable, whose residual bounds
the error on any graph. A rung is factorised once, and serves every power and lengthscale near it.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import solve_triangular

from graphfield.arrays import Array
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg.threads import spread
from graphfield.operators.base import Recent
from graphfield.operators.grounded import Grounded
from graphfield.operators.pattern import Pattern

_T = np.concatenate([np.geomspace(1e-3, 0.1, 16), np.linspace(0.12, 1, 45)])
_FLOOR = 0.01
_WIDEST = 0.5
_MOST_RUNGS = 18
_NATS = 0.02


@dataclass(frozen=True)
class _Fit:
    rungs: list[int]
    weights: Array
    error: float


class Ladder:
    """The shifts origin · exp(spacing · j). Results are scaled by shift^p, and omit the levels."""

    def __init__(self, pattern: Pattern, origin: float, spacing: float, tolerance: float) -> None:
        self._pattern, self._origin, self._spacing = pattern, origin, spacing
        self._tolerance = tolerance
        self._logdets: dict[int, Array] = {}
        self._variances: dict[int, Array] = {}
        self._traces = Recent(64)

    def traces(self, shift: float, power: int) -> Array:
        """The trace on each component."""
        fit = partial(self._fit, shift, power, True, self._tolerance)
        return self._traces.get((shift, power), lambda: self._sum(fit(), self._logdets).clip(0))

    def diagonal(self, shift: float, power: int) -> Array:
        """The diagonal."""
        fit = self._fit(shift, power, False, self._tolerance)
        return np.asarray(shift * self._sum(fit, self._variances).clip(0))

    def logdet(self, shift: float) -> float | None:
        """log det(shift + L), or None unless the rungs give it to within a fiftieth of a nat."""
        allowed = _NATS / (1 + self.traces(shift, 2).sum())
        fit = self._fit(shift, 0, True, allowed, most=10)
        return float(self._sum(fit, self._logdets).sum()) if fit.error <= allowed else None

    def _fit(
        self, shift: float, power: int, logs: bool, tolerance: float, most: int = _MOST_RUNGS
    ) -> _Fit:
        """The fewest rungs whose sum is t^power, or for the power 0 is log(shift + λ)."""
        place = math.log(shift / self._origin) / self._spacing
        rungs = np.arange(-most, most + 1) + round(place)
        rungs = rungs[np.argsort(np.abs(rungs - place), kind="stable")[:most]]
        t, x = _T[:, None], np.expm1(self._spacing * (rungs - place))
        # Most eigenvalues have a small t, so the error must fade there as t^power does.
        allowance = t * np.maximum(t, _FLOOR) if power != 1 else t
        basis = (np.log1p(x * t) if logs else t / (1 + x * t)) / allowance
        target = (t**power / allowance)[:, 0] * (power > 0)
        # Every log holds log(shift + λ), so their weights add up to 0, or for the power 0 to 1.
        if logs:
            target -= basis[:, 0] * (power == 0)
            basis = basis[:, 1:] - basis[:, :1]
        weights, error = _shortest_fit(basis, target, tolerance, _rounding(self._pattern, shift))
        if logs:
            weights = np.append((power == 0) - weights.sum(), weights)
        return _Fit(rungs[: len(weights)].tolist(), weights, error)

    def _sum(self, fit: _Fit, known: dict[int, Array]) -> Array:
        """The weighted sum of one quantity over the rungs, of which each thread takes one."""

        def measure(rung: int) -> None:
            factor = Grounded(self._pattern, self._origin * math.exp(self._spacing * rung), 1.0)
            self._logdets[rung] = self._pattern.topology.total(factor.log_terms)
            if known is self._variances:
                known[rung] = factor.variances()

        spread(measure, [rung for rung in fit.rungs if rung not in known])
        return np.asarray(sum(w * known[j] for j, w in zip(fit.rungs, fit.weights, strict=True)))


def _shortest_fit(
    basis: Array, target: Array, tolerance: float, noise: float
) -> tuple[Array, float]:
    """Least squares on the fewest leading columns that meet the tolerance, and the largest error.

    The columns will stand for quantities with so much noise, which large weights would magnify.
    """
    count = basis.shape[1]
    system = np.vstack([np.column_stack([basis, target]), noise * np.eye(count, count + 1)])
    triangle = np.asarray(np.linalg.qr(system, mode="r"))[:count]
    sides = np.triu(np.repeat(triangle[:, count:], count, axis=1))
    weights = solve_triangular(triangle[:, :count], sides, check_finite=False)
    errors = np.abs(basis @ weights - target[:, None]).max(axis=0)
    enough = errors <= np.maximum(tolerance, noise * np.linalg.norm(weights, axis=0))
    last = int(enough.argmax()) if enough.any() else count - 1
    return weights[: last + 1, last], float(errors[last])


def search_ladder(topology: Topology, kind: LaplacianKind) -> Ladder:
    """One ladder for all lengthscales, good to about 1e-3."""
    pattern = topology.shared(Pattern, kind, 1)
    return Ladder(pattern, pattern.unit, _WIDEST, 3e-3)


def precise_ladder(pattern: Pattern, shift: float, power: int) -> Ladder:
    """A ladder around one shift, good to about 1e-8, with rungs as close as rounding allows."""
    spacing = 0.025 * power * (_rounding(pattern, shift) / 1e-14) ** (1 / 6)
    return Ladder(pattern, shift, min(spacing, _WIDEST), 1e-8)


def _rounding(pattern: Pattern, shift: float) -> float:
    """The relative error of a rung: its shift is added to a much larger diagonal."""
    return 1e-16 * (100 + min(pattern.unit / shift, float(pattern.topology.n) ** 2))
