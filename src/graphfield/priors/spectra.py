"""Functions g of a Laplacian's eigenvalues. They are hashable, so engines can cache by them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from graphfield.arrays import Array
from graphfield.errors import InputError

Spectrum: TypeAlias = Callable[[Array], Array]


@dataclass(frozen=True)
class Resolvent:
    """g(λ) = (constant + slope · λ)^−power. A whole power has a sparse precision.

    >>> Resolvent(1, 0.5, 2)(np.array([0.0, 2.0])).tolist()
    [1.0, 0.25]
    """

    constant: float
    slope: float
    power: float

    def __call__(self, eigenvalues: Array) -> Array:
        return np.asarray((self.constant + self.slope * eigenvalues) ** -self.power)


@dataclass(frozen=True)
class Heat:
    """g(λ) = exp(−time · λ)."""

    time: float

    def __call__(self, eigenvalues: Array) -> Array:
        return np.exp(-self.time * eigenvalues)


@dataclass(frozen=True)
class Walk:
    """g(λ) = (1 − λ/a)^p."""

    a: float
    p: float

    def __call__(self, eigenvalues: Array) -> Array:
        return np.asarray(np.maximum(1 - eigenvalues / self.a, 0) ** self.p)


@dataclass(frozen=True)
class Checked:
    """The user's own function, held to be finite and non-negative."""

    function: Spectrum

    def __call__(self, eigenvalues: Array) -> Array:
        with np.errstate(all="ignore"):
            values = np.broadcast_to(self.function(eigenvalues), eigenvalues.shape).astype(float)
        rounding = 1e-12 * np.abs(values[np.isfinite(values)]).max(initial=0)
        bad = np.flatnonzero(~np.isfinite(values) | (values < -rounding))
        if len(bad):
            raise InputError(
                f"The function of the Spectral prior gives {values.flat[bad[0]]:g} at "
                f"{eigenvalues.flat[bad[0]]:g}. It must be finite and non-negative from 0 to the "
                "Laplacian's largest eigenvalue."
            )
        return np.asarray(values.clip(0))


@dataclass(frozen=True)
class Root:
    """The square root of a spectrum: it turns white noise into a draw."""

    spectrum: Spectrum

    def __call__(self, eigenvalues: Array) -> Array:
        return np.sqrt(self.spectrum(eigenvalues))


@dataclass(frozen=True)
class _Stretched:
    spectrum: Spectrum
    factor: float

    def __call__(self, eigenvalues: Array) -> Array:
        return self.spectrum(self.factor * eigenvalues)


def stretched(g: Spectrum, factor: float) -> Spectrum:
    """λ ↦ g(factor · λ). A resolvent stays one."""
    return replace(g, slope=g.slope * factor) if isinstance(g, Resolvent) else _Stretched(g, factor)
