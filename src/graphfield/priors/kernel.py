"""A prior with every parameter given, in the one form that engines take.

    K = S (g(L) P + Σ level_c v_c v_cᵀ) S + independent · I

v_c is the unit null vector of L on component c, P projects those out, and S is diagonal. Keeping
the levels apart makes each normalisation a choice of S and the levels, and keeps the arithmetic
well conditioned when g(0) dwarfs the rest of the spectrum.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol, TypeAlias

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.errors import InputError
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.priors.spectra import Spectrum

Normalization: TypeAlias = Literal["global", "component", "local", "geometric", "unscaled"]


@dataclass(frozen=True)
class Kernel:
    """A covariance on the nodes. Without a `spectrum` it is the independent effect alone."""

    spectrum: Spectrum | None
    variance: float
    laplacian: LaplacianKind = "combinatorial"
    normalize: Normalization = "component"
    independent: float = 0.0


class Moments(Protocol):
    """What a normalisation must know of g(L) P."""

    def traces(self, g: Spectrum) -> Array:
        """The trace on each component."""

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        """The diagonal, at the given nodes or at all."""


class Scaling:
    """S and the levels of a kernel on one graph, asking for no more of g(L) than they need."""

    def __init__(self, kernel: Kernel, topology: Topology, moments: Moments) -> None:
        assert kernel.spectrum is not None
        self.g: Spectrum = kernel.spectrum
        self.null: Array = topology.shared(Topology.null_vectors, kernel.laplacian)
        self._kernel, self._topology, self._moments = kernel, topology, moments

    @property
    def levels(self) -> Array:
        """The variance along each component's null vector, before S."""
        return self._per_component[1]

    def scale(self, nodes: Indices | None = None) -> Array:
        """The diagonal of S, at the given nodes or at all."""
        at = slice(None) if nodes is None else nodes
        component = self._topology.components[at]
        if self._kernel.normalize == "local":
            level = self.levels[component] * self.null[at] ** 2
            divisor = self._moments.diagonal(self.g, nodes) + level
        else:
            divisor = self._per_component[0][component]
        if not np.all(divisor > 0):
            raise InputError("The prior has no variance on this graph: its function of L is zero.")
        return np.asarray(np.sqrt(self._kernel.variance / divisor))

    @cached_property
    def _per_component(self) -> tuple[Array, Array]:
        """The variance that S divides by, and the level."""
        topology, normalize = self._topology, self._kernel.normalize
        sizes, ones = topology.sizes, np.ones(len(topology.sizes))
        island = sizes == 1
        if normalize == "geometric":
            variances = np.where(topology.degrees > 0, self._moments.diagonal(self.g), 1.0)
            return np.exp(topology.total(np.log(variances)) / sizes), island.astype(float)
        at_zero = self.g(np.zeros(1))[0]
        if normalize == "local" or (normalize == "unscaled" and len(sizes) == 1):
            return ones, np.where(island, 1.0, at_zero)
        traces = self._moments.traces(self.g)
        if normalize == "global":
            levels = at_zero * ones
            if self._kernel.laplacian == "normalized" and island.any():
                levels[island] = self.g(np.ones(1))[0]
            return (traces + levels).sum() / topology.n * ones, levels
        # The largest components set the scale of all. Where that alone would give a component
        # more than the common variance, it has no level and is scaled down to fit.
        typical = traces[sizes == sizes.max()].mean()
        common = (typical + at_zero) / sizes.max()
        share = sizes / sizes.max()
        levels = np.maximum(share * at_zero + (share * typical - traces), 0)
        divisor = np.maximum(common, traces / sizes)
        return (divisor / common if normalize == "unscaled" else divisor), levels
