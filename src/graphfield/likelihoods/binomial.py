"""Successes out of trials, and labels of two classes."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from scipy.special import betainc, betaln

from graphfield.arrays import Array
from graphfield.hyperpriors import HalfNormal, Hyperprior
from graphfield.likelihoods.base import Linked
from graphfield.likelihoods.links import Link, Logistic


@dataclass(frozen=True)
class Binomial(Linked):
    """y ~ Binomial(trials, Ψ(η))."""

    link: Link = field(default_factory=Logistic)
    size_name: ClassVar[str | None] = "trials"

    def amplitude(self, spread: float) -> Hyperprior:
        return HalfNormal(1.5)

    def log_density(self, y: Array, size: Array, eta: Array) -> Array:
        ways = -np.log1p(size) - betaln(y + 1, size - y + 1)
        successes, failures = self.link.log_probability(eta), self.link.log_complement(eta)
        return np.asarray(ways + y * successes + (size - y) * failures)

    def cdf(self, y: Array, size: Array, eta: Array) -> Array:
        below = betainc(np.maximum(size - y, 1), y + 1, np.exp(self.link.log_complement(eta)))
        return np.where(y < size, below, 1.0)

    def response(self, eta: Array) -> Array:
        return np.exp(self.link.log_probability(eta))

    def latent(self, response: Array) -> Array:
        return self.link.latent(np.clip(response, 0, 1))

    def guess(self, y: Array, size: Array) -> tuple[Array, Array]:
        p = (y + 0.5) / (size + 1)
        eta, step = self.latent(p), 1e-3 * p * (1 - p)
        slope = step / (self.latent(p + step) - eta)
        return eta, size * slope**2 / (p * (1 - p))

    def __str__(self) -> str:
        return f"{type(self).__name__} with the {type(self.link).__name__.lower()} link"


@dataclass(frozen=True)
class Bernoulli(Binomial):
    """The class that sorts last has the probability Ψ(η)."""

    size_name: ClassVar[str | None] = None

    def amplitude(self, spread: float) -> Hyperprior:
        # Labels are often all but certain within a community, which takes a large field.
        return HalfNormal(5.0)

    def log_density(self, y: Array, size: Array, eta: Array) -> Array:
        return np.where(y > 0, self.link.log_probability(eta), self.link.log_complement(eta))
