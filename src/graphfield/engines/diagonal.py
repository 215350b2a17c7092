"""Diagonalise the observations' covariance once, and every amplitude and noise is all but free.

The decompositions for the latest graph and observed nodes are kept, so that further targets on the
same nodes pay for none.
"""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.engines.dense import DenseEngine
from graphfield.engines.protocol import Conditional
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.priors.dense import dense_covariance
from graphfield.priors.kernel import Kernel, Normalization
from graphfield.priors.spectra import Spectrum

MOST_NODES = 500
_CACHE_BYTES = 2**28


class DiagonalEngine:
    """A `Sweeping` engine for a small graph whose observed nodes have equal precisions."""

    name = "dense"
    stochastic = False
    seconds = 2e-4

    def __init__(self, topology: Topology, observed: Indices) -> None:
        self.topology, self.observed = topology, observed
        self.unobserved = np.setdiff1d(np.arange(topology.n), observed, assume_unique=True)
        size = _CACHE_BYTES // (8 * (topology.n + 300) * len(observed))
        self._cached = lru_cache(size)(self._diagonalise)

    def condition(self, kernel: Kernel, w: Array, columns: Array) -> Conditional:
        return _Diagonalised(self, self._modes(kernel), kernel, w, columns)

    def sweep(
        self, kernel: Kernel, columns: Array, ratios: tuple[float, ...]
    ) -> tuple[Array, Array]:
        modes = self._modes(kernel)
        logdets, inverses = modes.table(ratios)
        rotated, c = modes.vectors.T @ columns, columns.shape[1]
        products = np.einsum("ij,ik->ijk", rotated, rotated).reshape(-1, c * c)
        return logdets, (inverses @ products).reshape(-1, c, c)

    def _modes(self, kernel: Kernel) -> "_Modes":
        return self._cached(kernel.spectrum, kernel.laplacian, kernel.normalize)

    def _diagonalise(
        self, spectrum: Spectrum | None, laplacian: LaplacianKind, normalize: Normalization
    ) -> "_Modes":
        unit = Kernel(spectrum, 1.0, laplacian, normalize, independent=float(spectrum is None))
        covariance = dense_covariance(unit, self.topology)
        values, vectors = np.linalg.eigh(covariance[np.ix_(self.observed, self.observed)])
        extended = covariance[np.ix_(self.unobserved, self.observed)] @ vectors
        return _Modes(values.clip(0), vectors, extended, covariance.diagonal()[self.unobserved])


def diagonal_engine(topology: Topology, observed: Indices, kernel: Kernel) -> DiagonalEngine:
    """An `EngineChoice`. Equal graphs share an engine, for each batch of a job brings a copy."""
    adjacency = topology.adjacency
    arrays = adjacency.indptr, adjacency.indices, adjacency.data, observed
    return _latest(_Key(tuple(array.tobytes() for array in arrays), topology, observed))


@dataclass(frozen=True)
class _Key:
    contents: tuple[bytes, ...]
    topology: Topology = field(compare=False)
    observed: Indices = field(compare=False)


@lru_cache(1)
def _latest(key: _Key) -> DiagonalEngine:
    return DiagonalEngine(key.topology, key.observed)


@dataclass(frozen=True, eq=False)
class _Modes:
    """K[X, X] = vectors · diag(values) · vectorsᵀ, at unit variance."""

    values: Array
    vectors: Array
    extended: Array
    """K · vectors at the unobserved nodes."""
    unobserved_variances: Array
    _tables: dict[tuple[float, ...], tuple[Array, Array]] = field(default_factory=dict)

    def table(self, ratios: tuple[float, ...]) -> tuple[Array, Array]:
        """log det(I + t K) and the eigenvalues of its inverse, for each ratio t."""
        if ratios not in self._tables:
            gains = np.outer(ratios, self.values)
            self._tables[ratios] = np.log1p(gains).sum(axis=1), 1 / (1 + gains)
        return self._tables[ratios]


class _Diagonalised:
    """A `Conditional` in the eigenbasis of the observations."""

    sd_error = logdet_error = 0.0

    def __init__(
        self, engine: DiagonalEngine, modes: _Modes, kernel: Kernel, w: Array, columns: Array
    ) -> None:
        self._engine, self._modes, self._arguments = engine, modes, (kernel, w, columns)
        self._variance, self._noise = kernel.variance, 1 / float(w[0])
        self._signal = kernel.variance * modes.values
        self._inverse = 1 / (self._signal + self._noise)
        rotated = modes.vectors.T @ columns
        self._weights = self._inverse[:, None] * rotated
        self.gram: Array = rotated.T @ self._weights
        self.logdet = float(np.log1p(self._signal / self._noise).sum())

    def means(self, everywhere: bool) -> Array:
        observed = self._modes.vectors @ (self._signal[:, None] * self._weights)
        if not everywhere:
            return np.asarray(observed)
        return self._joined(observed, self._variance * (self._modes.extended @ self._weights))

    def variances(self, everywhere: bool, effort: float = 1.0) -> Array:
        modes = self._modes
        observed = modes.vectors**2 @ (self._noise * self._signal * self._inverse)
        if not everywhere:
            return np.asarray(observed)
        left = modes.unobserved_variances - self._variance * (modes.extended**2 @ self._inverse)
        return self._joined(observed, self._variance * left.clip(0))

    def solve(self, columns: Array) -> Array:
        return self._joint.solve(columns)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self._joint.sample(count, rng)

    @cached_property
    def _joint(self) -> Conditional:
        engine, kernel = self._engine, self._arguments[0]
        return DenseEngine(engine.topology, engine.observed, kernel).condition(*self._arguments)

    def _joined(self, observed: Array, unobserved: Array) -> Array:
        values = np.empty((self._engine.topology.n, *observed.shape[1:]))
        values[self._engine.observed], values[self._engine.unobserved] = observed, unobserved
        return values
