"""The contract between inference and the engines.

The field f ~ N(0, K) is seen at some nodes X with precisions w. Let C = K[X, X] + diag(1/w), and
let Σ = (K⁻¹ + diag(w))⁻¹ be the posterior covariance.
"""

from collections.abc import Callable
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import Topology
from graphfield.priors.kernel import Kernel


class Conditional(Protocol):
    """The field given columns Z of values at the observed nodes."""

    @property
    def logdet(self) -> float:
        """log det(I + K W)."""

    @property
    def gram(self) -> Array:
        """Zᵀ C⁻¹ Z."""

    @property
    def sd_error(self) -> float:
        """The relative standard error of the square roots of `variances`; 0 if they are exact."""

    @property
    def logdet_error(self) -> float:
        """The standard error of `logdet`."""

    def means(self, everywhere: bool) -> Array:
        """K[:, X] C⁻¹ Z, at all nodes or at the observed ones."""

    def variances(self, everywhere: bool, effort: float = 1.0) -> Array:
        """The diagonal of Σ. An estimate takes the share `effort` of its usual draws."""

    def solve(self, columns: Array) -> Array:
        """Σ times columns that have a row for every node."""

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Columns from N(0, Σ)."""


class Engine(Protocol):
    """Conditions one family of kernels on one sorted set of observed nodes."""

    @property
    def name(self) -> str:
        """What `Posterior.engine` reports."""

    @property
    def seconds(self) -> float:
        """The predicted time of one `condition`, on a nominal machine."""

    @property
    def stochastic(self) -> bool:
        """Whether the observed nodes' variances are estimated from draws."""

    def condition(self, kernel: Kernel, w: Array, columns: Array) -> Conditional:
        """Raises `numpy.linalg.LinAlgError` where no accurate answer is within reach."""


@runtime_checkable
class Sweeping(Protocol):
    """An engine for which further ratios of the field's variance to the noise cost little."""

    def sweep(
        self, kernel: Kernel, columns: Array, ratios: tuple[float, ...]
    ) -> tuple[Array, Array]:
        """`logdet` and `gram` where w is 1 and the kernel's variance is each of the ratios."""


EngineChoice: TypeAlias = Callable[[Topology, Indices, Kernel], Engine]
"""Picks the engine for a graph, its observed nodes and a typical kernel of the family."""
