"""Distributions of hyperparameters, each on an unbounded coordinate u that searches move in.

They are written out here because importing ``scipy.stats`` takes longer than a small fit.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from scipy.special import expit, log_expit, logit

from graphfield.errors import InputError

Parameter: TypeAlias = Any
"""A number fixes a parameter. ``None`` infers it, and a frozen SciPy distribution is its prior."""

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


class Hyperprior(ABC):
    """The prior of one positive number. Its methods take numbers or arrays."""

    @property
    @abstractmethod
    def start(self) -> float:
        """A coordinate in the bulk of the distribution."""

    @abstractmethod
    def log_density(self, u: Any) -> Any:
        """The log density of the coordinate."""

    def value(self, u: Any) -> Any:
        """The parameter at a coordinate."""
        return np.exp(u)


@dataclass(frozen=True)
class LogNormal(Hyperprior):
    """The log of the excess over `floor` is normal, with standard deviation `spread`."""

    excess: float
    spread: float
    floor: float = 0.0

    @property
    def start(self) -> float:
        return math.log(self.excess)

    def log_density(self, u: Any) -> Any:
        z = (u - self.start) / self.spread
        return -0.5 * z * z - math.log(self.spread) - _LOG_ROOT_TWO_PI

    def value(self, u: Any) -> Any:
        return self.floor + np.exp(u)

    def __str__(self) -> str:
        law = f"log-normal(median {self.excess:.3g}, log-sd {self.spread:.2g})"
        return f"{self.floor:.3g} + {law}" if self.floor else law


@dataclass(frozen=True)
class Exponential(Hyperprior):
    """The exponential distribution: it shrinks towards zero, and lets the data pull far away."""

    mean: float

    @property
    def start(self) -> float:
        return math.log(0.7 * self.mean)

    def log_density(self, u: Any) -> Any:
        return u - math.log(self.mean) - np.exp(u) / self.mean

    def __str__(self) -> str:
        return f"exponential(mean {self.mean:.3g})"


@dataclass(frozen=True)
class HalfNormal(Hyperprior):
    """The size of a normal variable: a light tail, for amplitudes under a link."""

    scale: float

    @property
    def start(self) -> float:
        return math.log(0.7 * self.scale)

    def log_density(self, u: Any) -> Any:
        z = np.exp(u) / self.scale
        return u - 0.5 * z * z + math.log(2 / self.scale) - _LOG_ROOT_TWO_PI

    def __str__(self) -> str:
        return f"half-normal(scale {self.scale:.3g})"


@dataclass(frozen=True)
class Arcsine(Hyperprior):
    """Beta(½, ½), for a share."""

    @property
    def start(self) -> float:
        return 1.0

    def log_density(self, u: Any) -> Any:
        return 0.5 * (log_expit(u) + log_expit(-u)) - math.log(math.pi)

    def value(self, u: Any) -> Any:
        return expit(u)

    def __str__(self) -> str:
        return "beta(0.5, 0.5)"


class Chosen(Hyperprior):
    """The user's frozen SciPy distribution."""

    def __init__(self, distribution: Any) -> None:
        self._distribution = distribution
        self._low, high = map(float, distribution.support())
        self._width = high - self._low

    @property
    def start(self) -> float:
        excess = self._distribution.median() - self._low
        return float(np.log(excess) if math.isinf(self._width) else logit(excess / self._width))

    def log_density(self, u: Any) -> Any:
        stretch = u
        if not math.isinf(self._width):
            stretch = math.log(self._width) + log_expit(u) + log_expit(-u)
        with np.errstate(all="ignore"):
            density = self._distribution.logpdf(self.value(u)) + stretch
        return np.where(np.isfinite(density), density, -np.inf)[()]

    def value(self, u: Any) -> Any:
        return self._low + (np.exp(u) if math.isinf(self._width) else self._width * expit(u))

    def __str__(self) -> str:
        frozen = self._distribution
        keywords = (f"{name}={value:.3g}" for name, value in frozen.kwds.items())
        return f"{frozen.dist.name}({', '.join([*(f'{x:.3g}' for x in frozen.args), *keywords])})"


def is_number(parameter: Parameter) -> bool:
    """Whether a parameter is fixed."""
    return isinstance(parameter, (float, Real))  # the abstract class alone is slow to test


def hyperprior_of(parameter: Parameter, default: Hyperprior) -> Hyperprior:
    """The distribution of a parameter that is not fixed."""
    if parameter is None:
        return default
    return parameter if isinstance(parameter, Hyperprior) else Chosen(parameter)


def check_parameter(
    name: str, parameter: Parameter, least: float | None = None, most: float = np.finfo(float).max
) -> None:
    """Refuse a parameter outside its range: from `least` to `most`, or by default positive."""
    if is_number(parameter):
        if (parameter > 0 if least is None else parameter >= least) and parameter <= most:
            return
        given = f"is {parameter:g}"
    elif parameter is None or isinstance(parameter, Hyperprior):
        return
    elif hasattr(parameter, "logpdf") and hasattr(parameter, "dist"):
        low, high = parameter.support()
        if low >= (least or 0) and (high <= most or most > 1e300):
            return
        given = f"has a distribution on ({low:g}, {high:g})"
    else:
        raise InputError(
            f"{name} is {parameter!r}. Give a number, None to infer it, or a frozen continuous "
            "SciPy distribution such as scipy.stats.expon(scale=1)."
        )
    valid = "positive and finite" if least is None else f"at least {least:g}"
    valid += f" and at most {most:g}" if most < 1e300 else ""
    raise InputError(f"{name} {given}, but it must be {valid}.")
