"""Counts at a rate per unit of exposure."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import betainc, betaln, gammaincc, gammaln

from graphfield.arrays import Array
from graphfield.hyperpriors import HalfNormal, Hyperprior, Parameter, check_parameter
from graphfield.likelihoods.base import Linked

_LARGEST_LOG = 300.0
"""Exponents are cut here, so that their squares do not overflow."""


def _exp(exponent: Array) -> Array:
    return np.exp(np.minimum(exponent, _LARGEST_LOG))


@dataclass(frozen=True)
class Poisson(Linked):
    """y ~ Poisson(exposure · exp(η))."""

    size_name: ClassVar[str | None] = "exposure"

    def log_density(self, y: Array, size: Array, eta: Array) -> Array:
        # Centred on the count, so that large counts lose no digits to cancellation.
        count = np.maximum(y, 1)
        excess = np.minimum(eta + np.log(size / count), _LARGEST_LOG)
        constant = y * np.log(count) - count - gammaln(y + 1)
        return np.asarray(constant + (y * excess - count * np.expm1(excess)))

    def cdf(self, y: Array, size: Array, eta: Array) -> Array:
        return np.asarray(gammaincc(y + 1, size * _exp(eta)))

    def response(self, eta: Array) -> Array:
        return _exp(eta)

    def latent(self, response: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(np.maximum(response, 0)))

    def guess(self, y: Array, size: Array) -> tuple[Array, Array]:
        # Half a count is added at the overall rate, so that a tiny exposure implies no huge rate.
        overall = (y.sum() + 0.5) / (size.sum() or 1.0)
        rate = (y + 0.5) / (size + 0.5 / overall)
        return np.log(rate), rate * size

    def response_moments(self, mean: Array, variance: Array) -> tuple[Array, Array]:
        first = _exp(mean + variance / 2)
        return first, first * np.sqrt(np.expm1(np.minimum(variance, _LARGEST_LOG)))


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """Poisson counts whose mean μ varies by a gamma factor: var y = μ + (dispersion · μ)²."""

    dispersion: Parameter = None

    def __post_init__(self) -> None:
        check_parameter("dispersion", self.dispersion)

    def defaults(self, spread: float) -> dict[str, Hyperprior]:
        return {"dispersion": HalfNormal(1.0)}

    def log_density(self, y: Array, size: Array, eta: Array) -> Array:
        shape = self.dispersion**-2
        odds = eta + np.log(size / shape)
        ways = -np.log(y + shape) - betaln(shape, y + 1)
        return np.asarray(ways + y * odds - (y + shape) * np.logaddexp(0, odds))

    def cdf(self, y: Array, size: Array, eta: Array) -> Array:
        shape = self.dispersion**-2
        return np.asarray(betainc(shape, y + 1, shape / (shape + size * _exp(eta))))

    def __str__(self) -> str:
        return "Negative binomial"
