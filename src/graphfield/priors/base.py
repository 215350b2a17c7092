"""What every prior provides."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from graphfield.arrays import Array
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.graph.eigenbasis import eigenbasis_bytes
from graphfield.graph.topology import LaplacianKind, Topology, check_laplacian_kind
from graphfield.hyperpriors import Exponential, Hyperprior, LogNormal, hyperprior_of, is_number
from graphfield.memory import check_memory
from graphfield.priors.dense import dense_covariance
from graphfield.priors.kernel import Kernel

_NEAREST = 1.4
"""The shortest lengthscale that is inferred. Below it a field cannot be told from noise."""


def _no_dimension() -> float:
    raise InputError("r is not given. Pass r=gf.dimension(graph).r, or a number of your own.")


@dataclass(frozen=True)
class Setting:
    """The graph and the size of the data, which default hyperpriors are stated relative to."""

    topology: Topology
    amplitude: Hyperprior = Exponential(1.0)  # noqa: RUF009  (it is frozen)
    """The default prior of an amplitude."""
    spread: float = 1.0
    """The standard deviation of Gaussian observations, and 1 for others."""
    dimension: Callable[[], float] = _no_dimension

    def lengthscale(self, laplacian: LaplacianKind) -> LogNormal:
        """The default prior of a lengthscale: from one hop to the breadth of the graph."""
        unit = self.topology.typical_degree**-0.5 if laplacian == "combinatorial" else 1.0
        n = self.topology.n
        return LogNormal(2 * unit * n ** (1 / 6), max(1.0, math.log(n) / 4), _NEAREST * unit)

    def time(self, laplacian: LaplacianKind, steps: float = 1.0) -> LogNormal:
        """The default prior of a diffusion time, ℓ²/2, counted in so many steps per unit."""
        length = self.lengthscale(laplacian)
        half = steps / 2
        return LogNormal(half * length.excess**2, 2 * length.spread, half * length.floor**2)


@dataclass(frozen=True)
class Prior(ABC):
    """A Gaussian prior on the nodes: a frozen dataclass whose fields are its parameters."""

    @abstractmethod
    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        """The weak hyperprior of each parameter that can be inferred."""

    @abstractmethod
    def kernel(self, setting: Setting) -> Kernel:
        """The covariance. Every parameter must be a number."""

    def variants(self, setting: Setting) -> list["Prior"]:
        """The priors to average over, from rough to smooth, where a choice is discrete."""
        return [self]

    def parameters(self) -> dict[str, Any]:
        """The fields by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def hyperpriors(self, setting: Setting) -> dict[str, Hyperprior]:
        """The distribution of each parameter that is not fixed."""
        given = self.parameters()
        return {
            name: hyperprior_of(given[name], default)
            for name, default in self.defaults(setting).items()
            if not is_number(given[name])
        }

    def at(self, values: Mapping[str, float]) -> Self:
        """This prior with some parameters fixed."""
        return replace(self, **values)

    def covariance(self, graph: Any) -> Array:
        """The dense covariance matrix, in the order of ``graph.nodes``."""
        setting = Setting(Graph(graph).topology)
        variants = self.variants(setting)
        free = ", ".join(variants[0].hyperpriors(setting))
        if free or len(variants) > 1:
            raise InputError(f"{self} has no one covariance: fix {free or 'its smoothness'}.")
        n = setting.topology.n
        check_memory(
            eigenbasis_bytes(n),
            f"The covariance of {n:,} nodes",
            "gf.fit(graph, None, prior=prior) gives its variances and draws without it.",
        )
        return dense_covariance(variants[0].kernel(setting), setting.topology)

    def __str__(self) -> str:
        given = [
            f"{name}={value:.4g}" if is_number(value) else f"{name}={value!r}"
            for name, value in self.parameters().items()
            if is_number(value) or isinstance(value, str)
        ]
        return f"{type(self).__name__}({', '.join(given)})"


def check_options(laplacian: str, normalize: str) -> None:
    """Refuse an unknown Laplacian or normalisation."""
    check_laplacian_kind(laplacian)
    if normalize not in ("component", "global", "local"):
        raise InputError(f"normalize is 'component', 'global' or 'local', not {normalize!r}.")
