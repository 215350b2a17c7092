"""The posterior density of one prior's hyperparameters, on unbounded coordinates."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from graphfield.arrays import Array
from graphfield.engines.protocol import Engine, EngineChoice
from graphfield.errors import ConvergenceError
from graphfield.hyperpriors import Hyperprior
from graphfield.inference.linear import Linear
from graphfield.inference.moments import Moments, noise_of
from graphfield.inference.problem import Problem
from graphfield.inference.sites import Sites
from graphfield.likelihoods import Likelihood
from graphfield.priors.base import Prior, Setting
from graphfield.priors.kernel import Kernel

T = TypeVar("T")

_LAST = ("mixing", "amplitude", "scale")
"""These leave the function of L alone. They vary fastest, so that engines reuse their work."""

_TEMPER = 0.02
"""What is left of a default hyperprior under empirical Bayes: enough to keep a maximum finite."""

REACH = 40.0
"""Coordinates stay this near their start, which leaves out no mass that a float can show."""


@dataclass(frozen=True, eq=False)
class Component:
    """The model at one value of the hyperparameters: all that is needed to condition it again."""

    kernel: Kernel
    likelihood: Likelihood
    sites: Sites

    def condition(self, choice: EngineChoice) -> Linear:
        """The posterior of η."""
        engine = engine_for(choice, self.sites.problem, self.kernel)
        return Linear(engine, self.kernel, self.sites, noise_of(self.likelihood))


def engine_for(choice: EngineChoice, problem: Problem, kernel: Kernel) -> Engine | None:
    """The engine for a kernel's family, or None if it has no field."""
    return None if kernel.spectrum is None else choice(problem.topology, problem.observed, kernel)


@dataclass(frozen=True, eq=False)
class Point:
    """A component, where it lies, and how likely it is."""

    u: Array
    log_density: float
    log_evidence: float
    component: Component
    scale: float = 1.0
    """The factor on the field and the noise that was found after conditioning."""
    scale_error: float = 0.0
    """The posterior standard deviation of its logarithm."""


class _Conditioned(NamedTuple):
    """The latest posterior, with the coordinates and the model that it answers for."""

    place: tuple[bytes, Sites]
    model: tuple[Kernel, Sites, float]
    linear: Linear


def _silent(stage: str) -> None:
    """Report no progress."""


@dataclass(frozen=True)
class Context:
    """What the surfaces of one fit share."""

    problem: Problem
    setting: Setting
    choice: EngineChoice
    empirical: bool = False
    progress: Callable[[str], None] = _silent
    adapt: Callable[[Kernel], Kernel] | None = None
    """Carries a kernel from the setting's graph to the problem's, where they differ."""

    def on(self, problem: Problem, **changes: Any) -> "Context":
        """The same fit on other data."""
        return replace(self, problem=problem, **changes)


class Surface(ABC):
    """Call it for a cheap log density to search on, and ask `point` for the true one."""

    def __init__(self, context: Context, prior: Prior, sites: Sites) -> None:
        self.context, self.prior, self.problem = context, prior, context.problem
        self.sites = sites
        of_prior = prior.hyperpriors(context.setting)
        self._own = sorted(of_prior, key=lambda name: name in _LAST)
        self.hyperpriors: dict[str, Hyperprior] = {
            **{name: of_prior[name] for name in self._own},
            **self.problem.likelihood.hyperpriors(self.problem.spread),
        }
        given = {**prior.parameters(), **vars(self.problem.likelihood)}
        self._defaults = {name for name in self.hyperpriors if given[name] is None}
        self.start: Array = np.array([law.start for law in self.hyperpriors.values()])
        self.kernel = self._kernel(self.start)
        """A typical kernel of the family."""
        self.engine = engine_for(context.choice, self.problem, self.kernel)
        self._last: _Conditioned | None = None

    def __call__(self, u: Array) -> float:
        point = self.point(u)
        return -math.inf if point is None else point.log_density

    def point(self, u: Array) -> Point | None:
        """The model at these coordinates, or None where it cannot be computed accurately."""
        return self._guarded(self._point, u)

    def settle(self, u: Array) -> None:  # noqa: B027  (an exact surface has nothing to do)
        """Make the cheap density agree with the true one, and its slope too, at this place."""

    def moments(self, point: Point, effort: float = 1.0) -> Moments:
        """The posterior at one point."""
        self.context.progress("Computing the variances")
        component = point.component
        linear = self.linear(point)
        return Moments.of(linear, component.sites, component.likelihood, effort)

    def linear(self, point: Point) -> Linear:
        """The posterior of η at a point, without a new factorisation if it was the last."""
        return self._condition(point.u, point.component.sites).scaled(point.scale)

    def values(self, u: Array, log_scale: Array) -> dict[str, Array]:
        """The hyperparameters at rows of coordinates."""
        laws = self.hyperpriors.items()
        return {name: law.value(u[:, at]) for at, (name, law) in enumerate(laws)}

    def scale_slope(self, centre: Array, root: Array) -> Array:
        """How the log of `Point.scale` moves with the coordinates, within a normal's bulk."""
        return np.zeros(len(centre))

    def evidence(self, log_mass: float, mode: Point) -> float:
        """The log evidence, given the integral of this surface."""
        return log_mass

    def release(self) -> None:
        """Free the last factorisation."""
        self._last = None

    @property
    def seconds(self) -> float:
        """The predicted time of one call."""
        return 3e-4 + (3e-8 * self.problem.rows if self.engine is None else self.engine.seconds)

    @property
    def point_seconds(self) -> float:
        """The predicted time of one `point`."""
        return self.seconds

    @property
    def variance_seconds(self) -> float:
        """The predicted time of one `moments`."""
        drawn = self.engine is not None and self.engine.stochastic
        return (10 if drawn else 3) * self.seconds + 8e-6 * self.problem.topology.n

    @property
    def ample(self) -> bool:
        """Whether there is time for many priors and points."""
        return self.point_seconds < 0.05 and self.variance_seconds < 0.1

    @abstractmethod
    def _point(self, u: Array) -> Point:
        """Raises `numpy.linalg.LinAlgError` where `point` gives None."""

    @cached_property
    def _stage(self) -> str:
        return f"Fitting {self.prior}"

    def _guarded(self, compute: Callable[[Array], T], u: Array) -> T | None:
        if np.abs(u - self.start).max(initial=0) > REACH:
            return None
        try:
            return compute(u)
        except np.linalg.LinAlgError:
            return None
        except ConvergenceError:
            if len(u):
                return None
            raise

    def _coordinates(self, u: Array) -> Array:
        """The coordinates of all hyperparameters, at which the engine is called."""
        return u

    def _kernel(self, coordinates: Array) -> Kernel:
        """The kernel at the prior's own coordinates, which come first."""
        own = zip(self._own, coordinates, strict=False)
        prior = self.prior.at({name: float(self.hyperpriors[name].value(x)) for name, x in own})
        kernel, adapt = prior.kernel(self.context.setting), self.context.adapt
        return kernel if adapt is None else adapt(kernel)

    def _model(self, coordinates: Array) -> tuple[Kernel, Likelihood]:
        laws = list(zip(self.hyperpriors.items(), coordinates, strict=True))[len(self._own) :]
        values = {name: float(law.value(x)) for (name, law), x in laws}
        return self._kernel(coordinates), self.problem.likelihood.at(values)

    def _condition(self, u: Array, sites: Sites) -> Linear:
        place = u.tobytes(), sites
        if self._last is None or self._last.place != place:
            kernel, likelihood = self._model(self._coordinates(u))
            model = kernel, sites, noise_of(likelihood)
            if self._last is None or self._last.model != model:
                self._last = None  # two factors of a large graph are not held at once
                self.context.progress(self._stage)
                self._last = _Conditioned(place, model, Linear(self.engine, *model))
        return self._last.linear

    def _log_prior(self, coordinates: Any) -> Any:
        """The log density of all coordinates, each of which may be an array."""
        temper = _TEMPER if self.context.empirical else 1.0
        laws = zip(self.hyperpriors.items(), coordinates, strict=True)
        return sum(
            law.log_density(x) * (temper if name in self._defaults else 1.0)
            for (name, law), x in laws
        )
