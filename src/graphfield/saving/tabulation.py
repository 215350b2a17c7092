"""The user's function of the eigenvalues as plain numbers: Chebyshev series on adaptive pieces."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial import chebyshev

from graphfield.arrays import Array
from graphfield.errors import InputError
from graphfield.priors.spectra import Spectrum

_POINTS = chebyshev.chebpts1(17)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_POINTS, len(_POINTS) - 1))
_CHECKS = np.linspace(-1, 1, 65)

_TOLERANCE = 1e-11
_NEGLIGIBLE = 1e-15
"""Errors are relative to a piece's own values, until they are this share of the typical value."""

_ROUNDING = 1e-14
"""Where a function is steep, the rounding of its argument limits its accuracy."""

_FIRST_PIECES, _MOST_PIECES = 64, 20_000
_HALVINGS = 42
"""A jump or a pole is cornered in a piece about as narrow as the eigenvalues' rounding."""


@dataclass(frozen=True, eq=False)
class Tabulated:
    """Piece i runs from ``breaks[i]`` to ``breaks[i + 1]``, and has the series ``series[i]``.

    >>> g = Tabulated.of(lambda x: (x < 1) / (0.001 + x), top=2.0)
    >>> g(np.array([0.0, 0.999, 1.001])).round(9).tolist()
    [1000.0, 1.0, 0.0]
    """

    breaks: Array
    series: Array
    at_zero: float
    """It sets each component's level, and is often defined apart."""

    @classmethod
    def of(cls, function: Spectrum, top: float) -> Self:
        """Halve the pieces of (0, top) until each series agrees with the function."""
        width = top / _FIRST_PIECES
        starts = width * np.arange(_FIRST_PIECES)
        floor = _NEGLIGIBLE * _values(function, starts, width, _POINTS).mean()
        kept_starts, kept_series = [], []
        for halving in range(_HALVINGS + 1):
            series = _values(function, starts, width, _POINTS) @ _TO_SERIES.T
            checks = _values(function, starts, width, _CHECKS)
            error = np.abs(chebyshev.chebval(_CHECKS, series.T) - checks).max(axis=1)
            rounding = _ROUNDING * starts / width * np.ptp(checks, axis=1)
            allowed = _TOLERANCE * checks.max(axis=1) + floor + rounding
            good = (error <= allowed) | (halving == _HALVINGS)
            kept_starts.append(starts[good])
            kept_series.append(series[good])
            width /= 2
            starts = np.append(starts[~good], starts[~good] + width)
            if not len(starts):
                break
            if len(starts) > _MOST_PIECES:
                raise InputError(
                    "Cannot save the function of this prior: a saved file holds its values, and "
                    "they are too rough to tabulate. Compute it in double precision, or use pickle."
                )
        breaks = np.concatenate(kept_starts)
        order, at_zero = breaks.argsort(), _values(function, np.zeros(1), 0, np.zeros(1)).item()
        return cls(np.append(breaks[order], top), np.vstack(kept_series)[order], at_zero)

    def __call__(self, eigenvalues: Array) -> Array:
        x = np.clip(eigenvalues, 0, self.breaks[-1])
        piece = np.searchsorted(self.breaks[1:-1], x, side="right")
        start, end = self.breaks[piece], self.breaks[piece + 1]
        along = 2 * (x - start) / (end - start) - 1
        values = chebyshev.chebval(along, np.moveaxis(self.series[piece], -1, 0), tensor=False)
        return np.where(x > 0, np.maximum(values, 0), self.at_zero)


def _values(function: Spectrum, starts: Array, width: float, points: Array) -> Array:
    """By piece and point. Where a function is undefined, past the eigenvalues, it is 0."""
    x = np.add.outer(starts, width * (points + 1) / 2)
    with np.errstate(all="ignore"):
        values = np.broadcast_to(function(x.ravel()), x.size).astype(float).reshape(x.shape)
    return np.where(np.isfinite(values) & (values > 0), values, 0.0)
