"""What every likelihood provides.

A row has a value y and a *size*: its exposure, its trials, or the factor on its noise.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from graphfield.arrays import Array
from graphfield.hyperpriors import HalfNormal, Hyperprior, hyperprior_of, is_number
from graphfield.likelihoods.quadrature import expectation


@dataclass(frozen=True)
class Likelihood(ABC):
    """A frozen dataclass. Its parameters are fixed or inferred as a prior's are."""

    size_name: ClassVar[str | None] = None
    """The argument of `gf.fit` that gives the sizes."""

    @abstractmethod
    def amplitude(self, spread: float) -> Hyperprior:
        """The default prior of the field's amplitude."""

    def defaults(self, spread: float) -> dict[str, Hyperprior]:
        """The weak hyperprior of each parameter."""
        return {}

    def hyperpriors(self, spread: float) -> dict[str, Hyperprior]:
        """The distribution of each parameter that is not fixed."""
        return {
            name: hyperprior_of(getattr(self, name), default)
            for name, default in self.defaults(spread).items()
            if not is_number(getattr(self, name))
        }

    def at(self, values: Mapping[str, float]) -> Self:
        """This likelihood with some parameters fixed."""
        return replace(self, **values)

    def __str__(self) -> str:
        return type(self).__name__


@dataclass(frozen=True)
class Linked(Likelihood):
    """Counts whose expectation is size · response(η). The density must be log-concave in η."""

    def amplitude(self, spread: float) -> Hyperprior:
        # A heavier tail would make the posterior mean of a rate infinite.
        return HalfNormal(1.0)

    @abstractmethod
    def log_density(self, y: Array, size: Array, eta: Array) -> Array:
        """log p(y | η), constants included. The arguments broadcast."""

    @abstractmethod
    def cdf(self, y: Array, size: Array, eta: Array) -> Array:
        """P(Y ≤ y | η)."""

    @abstractmethod
    def response(self, eta: Array) -> Array:
        """The rate or the probability, which increases with η."""

    @abstractmethod
    def latent(self, response: Array) -> Array:
        """The inverse of `response`, with ±∞ beyond its range."""

    @abstractmethod
    def guess(self, y: Array, size: Array) -> tuple[Array, Array]:
        """A finite estimate of η from each row alone, and its rough precision."""

    def response_moments(self, mean: Array, variance: Array) -> tuple[Array, Array]:
        """The mean and standard deviation of the response where η is normal."""
        first = expectation(self.response, mean, variance)
        second = expectation(lambda eta: (self.response(eta) - first) ** 2, mean, variance)
        return first, np.sqrt(second)
