"""The part of a prior that lies in the components' levels and the slowest eigenvectors."""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from graphfield.arrays import Array
from graphfield.engines.covariance import Covariance
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg.threads import threaded_blas
from graphfield.operators.base import Operator, most_modes

_LEVELS = 16
"""Only the largest components' levels are kept."""

_EASY = 100.0
"""Conjugate gradients need no help with modes whose signal is below this many times the noise."""

_NEGLIGIBLE = 0.05
"""The signal, in units of the noise, that all omitted modes may have together."""


class Subspace:
    """The vectors in use. They and their Gram matrix outlive a change of hyperparameters."""

    def __init__(self, operator: Operator) -> None:
        topology, self._operator = operator.topology, operator
        self.components = np.argsort(-topology.sizes, kind="stable")[:_LEVELS]
        self.components = self.components[topology.sizes[self.components] > topology.n / 100]
        self.values = np.empty(0)
        self._weights: Array | None = None
        self._keep(operator.null[:, None] * (topology.components[:, None] == self.components))

    def grow_for(self, covariance: Covariance) -> bool:
        """Take in the modes that this prior needs. Return whether they are all there is to it."""
        topology, g = self._operator.topology, covariance.scaling.g
        most = most_modes(topology.n)
        if not len(self.values):
            slowest = self._largest / topology.n**2
            if (
                most < 32
                or covariance.gain * g(np.array([slowest]))[0] < _EASY
                or not self._take(32)
            ):
                return False
        while True:
            # Beyond those known, eigenvalues are taken to go on growing as a power of their rank.
            k = len(self.values)
            slope = np.log2(self.values[-1] / self.values[k // 2 - 1])
            ranks = np.geomspace(k, topology.n, 400)
            beyond = np.minimum(self.values[-1] * (ranks / k) ** slope, self._largest)
            signal = covariance.gain * g(beyond)
            omitted = np.cumsum((signal * np.gradient(ranks))[::-1])[::-1]
            complete = len(self.components) == len(topology.sizes)
            whole = complete & (
                omitted < _NEGLIGIBLE * min(1, covariance.gain * g(self.values).sum())
            )
            if whole[0]:
                return True
            reachable = whole & (ranks <= most)
            wanted = ranks[np.argmax(reachable if reachable.any() else signal < _EASY / 10)]
            if not reachable.any():
                wanted = min(wanted if signal[-1] < _EASY / 10 else most, most // 2)
            if wanted <= k or not self._take(min(int(1.2 * wanted), 4 * k, most)):
                return False

    def gram(self, weights: Array) -> Array:
        """Vᵀ diag(weights) V over the observed nodes."""
        size = weights.sum()
        if self._weights is None or not np.allclose(weights / size, self._weights, 1e-12, 0):
            scaled = np.sqrt(weights / size)[:, None] * self.observed
            with threaded_blas(scaled.size * scaled.shape[1]):
                self._weights, self._gram = weights / size, scaled.T @ scaled
        return np.asarray(size * self._gram)

    @cached_property
    def _largest(self) -> float:
        """An eigenvalue well inside the spectrum, so that g is defined there."""
        return self._operator.topology.shared(_mean_eigenvalue, self._operator.kind)

    def _take(self, count: int) -> bool:
        found = self._operator.modes(count)
        if found is None or len(found[0]) <= max(len(self.values), 1):
            return False
        self.values = found[0]
        self._keep(np.hstack([self.vectors[:, : len(self.components)], found[1]]))
        return True

    def _keep(self, vectors: Array) -> None:
        self.vectors: Array = vectors
        self.observed: Array = vectors[self._operator.observed]
        self._weights = None


def _mean_eigenvalue(topology: Topology, kind: LaplacianKind) -> float:
    return 1.0 if kind == "normalized" else float(topology.degrees.mean())


class LowRank:
    """The exact posterior under K = S V Λ Vᵀ S, which also preconditions the rest."""

    sd_error = logdet_error = 0.0

    def __init__(
        self, subspace: Subspace, covariance: Covariance, w: Array, columns: Array
    ) -> None:
        scaling, self._covariance = covariance.scaling, covariance
        self._vectors, self._observed = subspace.vectors, subspace.observed
        variances = np.append(scaling.levels[subspace.components], scaling.g(subspace.values))
        self._sd, self._w, self._columns = np.sqrt(variances)[:, None], w, columns
        self._weight = (np.sqrt(w) * covariance.observed_scale)[:, None]
        inner = self._sd * subspace.gram(self._weight[:, 0] ** 2) * self._sd.T
        self._factor = np.linalg.cholesky(np.eye(len(inner)) + inner)
        self.logdet = float(2 * np.log(self._factor.diagonal()).sum())

    def colour(self, noise: Array, rng: np.random.Generator) -> Array:
        """Turn white noise at the observed nodes into columns with the covariance I + D K D."""
        extra = rng.choice([-1.0, 1.0], (len(self._sd), noise.shape[1]))
        return np.asarray(noise + self._weight * (self._observed @ (self._sd * extra)))

    def precondition(self, columns: Array) -> Array:
        """(I + D K D)⁻¹ times the columns."""
        vectors = self._narrow if columns.dtype == np.float32 else self._weighted
        fitted = vectors @ self._amounts(vectors.T @ columns).astype(columns.dtype)
        return np.asarray(np.subtract(columns, fitted, out=fitted))

    def predict(self, columns: Array) -> Array:
        """K[:, X] D (I + D K D)⁻¹ times the columns."""
        scale, vectors = self._rows(True)
        return np.asarray(scale * (vectors @ self._amounts(self._weighted.T @ columns)))

    @cached_property
    def gram(self) -> Array:
        misfit = np.sqrt(self._w)[:, None] * (self._columns - self.means(everywhere=False))
        standard = np.divide(self._fit, self._sd, out=np.zeros_like(self._fit), where=self._sd > 0)
        return np.asarray(misfit.T @ misfit + standard.T @ standard)

    def means(self, everywhere: bool) -> Array:
        scale, vectors = self._rows(everywhere)
        return np.asarray(scale * (vectors @ self._fit))

    def variances(self, everywhere: bool, effort: float = 1.0) -> Array:
        (scale, vectors), root = self._rows(everywhere), self._root()
        with threaded_blas(2 * vectors.size * len(root)):
            parts = (part @ root for part in np.array_split(vectors, 1 + len(vectors) // 8192))
            squares = np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])
        return np.asarray(scale[:, 0] ** 2 * squares)

    def solve(self, columns: Array) -> Array:
        scale, vectors = self._rows(True)
        return np.asarray(scale * (vectors @ self._amounts(vectors.T @ (scale * columns))))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        scale, vectors = self._rows(True)
        amounts = self._root() @ rng.standard_normal((len(self._sd), count))
        return np.asarray(scale * (vectors @ amounts))

    @cached_property
    def _fit(self) -> Array:
        shifts = self._weight * np.sqrt(self._w)[:, None] * self._columns
        return self._amounts(self._observed.T @ shifts)

    def _amounts(self, shifts: Array) -> Array:
        """The posterior covariance of the modes' amounts, times the shifts."""
        if not len(shifts):
            return shifts
        return np.asarray(self._sd * cho_solve((self._factor, True), self._sd * shifts))

    def _root(self) -> Array:
        return np.asarray(solve_triangular(self._factor, np.diag(self._sd[:, 0]), lower=True).T)

    def _rows(self, everywhere: bool) -> tuple[Array, Array]:
        if everywhere:
            return self._covariance.scale[:, None], self._vectors
        return self._covariance.observed_scale[:, None], self._observed

    @cached_property
    def _weighted(self) -> Array:
        return np.asarray(self._weight * self._observed)

    @cached_property
    def _narrow(self) -> Array:
        return self._weighted.astype(np.float32)
