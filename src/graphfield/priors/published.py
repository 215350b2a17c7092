"""The two priors of Kirichenko and van Zanten."""

import math
from dataclasses import dataclass
from typing import Self

from graphfield import hyperpriors
from graphfield.errors import InputError
from graphfield.hyperpriors import Hyperprior, LogNormal, Parameter, check_parameter, is_number
from graphfield.priors.base import Prior, Setting
from graphfield.priors.kernel import Kernel
from graphfield.priors.spectra import Heat, Resolvent

_PUBLISHED_C = hyperpriors.Exponential(1.0)


def _check(prior: Prior) -> None:
    for name, value in prior.parameters().items():
        check_parameter(name, value)
        if name == "r" and not (value is None or is_number(value)):
            raise InputError("r is a property of the graph: give a number, or None to estimate it.")


def _settled(prior: Prior, setting: Setting) -> Prior:
    """The prior with r from the graph and the scale from the data, where they are not given."""
    given = prior.parameters()
    r = setting.dimension() if given["r"] is None else given["r"]
    return prior.at({"r": r, "scale": setting.spread if given["scale"] is None else given["scale"]})


def _defaults(setting: Setting) -> dict[str, Hyperprior]:
    """c is about the number of eigenvectors in play, which may be anything up to n and beyond."""
    return {"c": LogNormal(setting.topology.n ** (1 / 3), 3), "scale": setting.amplitude}


@dataclass(frozen=True)
class Power(Prior):
    """The covariance scale² ((n/c)^(2/r) (L + n⁻²))^−(α + r/2).

    ``alpha=None`` averages over the three least values that make α + r/2 whole.
    """

    alpha: Parameter = None
    r: float | None = None
    c: Parameter = None
    scale: Parameter = None

    def __post_init__(self) -> None:
        _check(self)

    @classmethod
    def published(cls, alpha: float = 1, r: float | None = None) -> Self:
        """The prior of the paper, with c ~ Exp(1) and scale 1. Fit it with ``intercept=False``."""
        return cls(alpha, r, _PUBLISHED_C, 1.0)

    def variants(self, setting: Setting) -> list[Prior]:
        prior = _settled(self, setting)
        if self.alpha is not None:
            return [prior]
        half = prior.parameters()["r"] / 2
        powers = [math.floor(half) + step for step in (1, 2, 3)]
        return [prior.at({"alpha": p - half}) for p in powers]

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        return {"alpha": LogNormal(1, 1), **_defaults(setting)}

    def kernel(self, setting: Setting) -> Kernel:
        assert self.r is not None
        n, power = setting.topology.n, round(self.alpha + self.r / 2, 12)
        at_zero = ((n / self.c) ** (2 / self.r) / n**2) ** -power
        spectrum = Resolvent(1.0, n**2 / setting.topology.mean_weight, power)
        return Kernel(spectrum, self.scale**2 * at_zero, normalize="unscaled")


@dataclass(frozen=True)
class Exponential(Prior):
    """The covariance scale² n exp(−(n/c)^(2/r) L)."""

    r: float | None = None
    c: Parameter = None
    scale: Parameter = None

    def __post_init__(self) -> None:
        _check(self)

    @classmethod
    def published(cls, r: float | None = None) -> Self:
        """The prior of the paper, with c ~ Exp(1) and scale 1. Fit it with ``intercept=False``."""
        return cls(r, _PUBLISHED_C, 1.0)

    def variants(self, setting: Setting) -> list[Prior]:
        return [_settled(self, setting)]

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        return _defaults(setting)

    def kernel(self, setting: Setting) -> Kernel:
        assert self.r is not None
        n = setting.topology.n
        time = (n / self.c) ** (2 / self.r) / setting.topology.mean_weight
        return Kernel(Heat(time), self.scale**2 * n, normalize="unscaled")
