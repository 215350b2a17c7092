"""The three questions of planning, with their arguments checked."""

import math
from numbers import Real
from typing import Any

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.engines.choice import Chooser
from graphfield.errors import InputError
from graphfield.graph.phrases import counted, shown
from graphfield.inference.result import Result
from graphfield.linalg.threads import serial_blas
from graphfield.planning import greedy
from graphfield.planning.curve import Curve
from graphfield.planning.outlook import Outlook
from graphfield.planning.simulation import Simulation

MOST_EXTRA = 10**15
MOST_NEEDED = 10**9
"""An error that so many observations do not reach counts as out of reach."""


class Planner:
    """Plans for one fit. It remembers the points of the learning curve that it has simulated."""

    def __init__(self, result: Result, choice: Chooser) -> None:
        self._outlook, self._seed = Outlook.of(result, choice), choice.seed
        self._curve = Curve(Simulation(self._outlook, choice.seed), self._outlook.problem.rows)
        self._now = float(self._outlook.variance.mean())

    def suggest(self, k: int, among: Indices) -> Indices:
        """As `Posterior.suggest`, in the problem's numbering."""
        problem = self._outlook.problem
        free = np.zeros(problem.topology.n, bool)
        free[among] = True
        holder = "the graph" if free.all() else "among"
        free[problem.observed] = False
        if k > (count := int(free.sum())):
            remedy = f"Ask for at most {count:,}." if count else "Use forecast for repeated visits."
            raise InputError(
                f"Cannot suggest {counted(k, 'node')}: {holder} has "
                f"{counted(count, 'unobserved node')}. {remedy}"
            )
        with serial_blas():
            return greedy.suggest(self._outlook, free, k, np.random.default_rng(self._seed))

    def forecast(self, extra: Any) -> Array:
        """As `Posterior.forecast`."""
        try:
            numbers = np.atleast_1d(np.asarray(extra, dtype=float))
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"extra is {shown(extra)}. Give numbers of observations, such as [0, 10, 100]."
            ) from None
        valid = (numbers >= 0) & (numbers <= MOST_EXTRA)
        if not valid.all():
            raise InputError(
                f"extra holds {numbers[~valid][0]:g}, but a number of observations lies from 0 "
                "to 10^15."
            )
        with serial_blas():
            shares = [self._curve(number) for number in numbers.ravel().tolist()]
        return np.asarray(self._now * np.reshape(shares, numbers.shape))

    def needed(self, error: Any) -> int | None:
        """As `Posterior.needed`."""
        if not isinstance(error, Real) or not float(error) >= 0:
            raise InputError(
                f"error is {shown(error)}, but it is a standard deviation: give a positive number."
            )
        if float(error) >= math.sqrt(self._now):
            return 0
        with serial_blas():
            share = float(error) ** 2 / self._now
            return self._curve.first_below(share, MOST_NEEDED) if share else None
