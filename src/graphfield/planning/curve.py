"""A decreasing curve through as few values of a costly, noisy function as its shape needs."""

import math
from collections.abc import Callable

import numpy as np

from graphfield.errors import ConvergenceError

_GROWTH = 16
"""The ratio of the numbers of observations at one outer knot and the next."""

_BEND = 0.06
"""A piece is straight if its middle is this near its chord, in logs. Its halves are then four
times nearer to theirs."""

_STEEP = math.log(4.3)
"""A half that falls faster than 1/n may hide a bend on either side of its chord."""


class Curve:
    """The share of the variance left after `extra` observations on top of `rows`.

    It is piecewise a power of rows + extra. Knots lie on a fixed tree, each between its parents'
    values, so the curve never rises and does not depend on what was asked before.

    >>> curve = Curve(lambda extra: 10 / (10 + extra), rows=10)
    >>> round(curve(90), 6), curve.first_below(0.0501, most=10**6)
    (0.1, 190)
    """

    def __init__(self, share: Callable[[int], float], rows: int) -> None:
        self._share, self._offset = share, max(rows, 1)
        self._logs = {0: 0.0}
        self._outer = [0]
        self._beyond_reach = False

    def __call__(self, extra: float) -> float:
        if not extra:
            return 1.0
        while self._outer[-1] < extra:
            self._extend()
        place = int(np.searchsorted(self._outer, extra))
        low, high = self._outer[place - 1 : place + 1]
        while high - low > 1 and extra != high:
            middle = round(math.sqrt((low + self._offset) * (high + self._offset))) - self._offset
            middle = min(max(middle, low + 1), high - 1)
            bend = abs(self._knot(middle, low, high) - self._chord(middle, low, high))
            low, high = (low, middle) if extra <= middle else (middle, high)
            if bend < _BEND and self._logs[low] - self._logs[high] < _STEEP:
                break
        return math.exp(self._chord(extra, low, high))

    def first_below(self, share: float, most: int) -> int | None:
        """The least number that leaves at most this share, or None if `most` leaves more."""
        low, high = -1, 0
        while self(high) > share:
            if high == most:
                return None
            low, high = high, min(self._after(high), most)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self(middle) > share else (low, middle)
        return high

    def _after(self, knot: int) -> int:
        return (knot + self._offset) * _GROWTH - self._offset

    def _extend(self) -> None:
        """Add an outer knot. Beyond the engine's reach, the last piece's power carries on."""
        last, new = self._outer[-1], self._after(self._outer[-1])
        value = None if self._beyond_reach else self._measure(new, must=not last)
        if value is None:
            self._beyond_reach = True
            fall = self._logs[self._outer[-2]] - self._logs[last]
            value = self._logs[last] - min(fall, math.log(_GROWTH))
        self._logs[new] = min(value, self._logs[last])
        self._outer.append(new)

    def _knot(self, extra: int, low: int, high: int) -> float:
        if extra not in self._logs:
            value = self._measure(extra, must=False)
            value = self._chord(extra, low, high) if value is None else value
            self._logs[extra] = min(max(value, self._logs[high]), self._logs[low])
        return self._logs[extra]

    def _measure(self, extra: int, must: bool) -> float | None:
        try:
            return math.log(max(self._share(extra), 1e-300))
        except (np.linalg.LinAlgError, ConvergenceError) as error:
            if must:
                raise ConvergenceError(
                    "The forecast cannot be computed accurately: the prior's variance is too "
                    "large beside the noise. Fit with a larger noise_sd."
                ) from error
            return None

    def _chord(self, extra: float, low: int, high: int) -> float:
        start = low + self._offset
        along = math.log1p((extra - low) / start) / math.log1p((high - low) / start)
        value = self._logs[low] + along * (self._logs[high] - self._logs[low])
        return max(value, self._logs[high])
