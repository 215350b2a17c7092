"""Links between a latent value and a probability."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import special

from graphfield.arrays import Array


class Link(ABC):
    """A distribution function Ψ. Both Ψ and 1 − Ψ must be log-concave."""

    @abstractmethod
    def log_probability(self, eta: Array) -> Array:
        """log Ψ(η)."""

    @abstractmethod
    def latent(self, probability: Array) -> Array:
        """The inverse of Ψ."""

    def log_complement(self, eta: Array) -> Array:
        """log(1 − Ψ(η)). A link that is not symmetric overrides this."""
        return self.log_probability(-eta)


@dataclass(frozen=True)
class Logistic(Link):
    """Ψ(η) = 1 / (1 + exp(−η))."""

    def log_probability(self, eta: Array) -> Array:
        return np.asarray(np.minimum(eta, 0) - np.log1p(np.exp(-np.abs(eta))))

    def latent(self, probability: Array) -> Array:
        return np.asarray(special.logit(probability))


@dataclass(frozen=True)
class Probit(Link):
    """Ψ is the standard normal distribution function."""

    def log_probability(self, eta: Array) -> Array:
        return np.asarray(special.log_ndtr(eta))

    def latent(self, probability: Array) -> Array:
        return np.asarray(special.ndtri(probability))
