"""The part of a prior that lies in the components' levels and the slowest eigenvectors."""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from graphfield.arrays import Array
from graphfield.engines.covariance import Covariance
from graphfield.engines.subspace import Subspace
from graphfield.linalg import tall


class LowRank:
    """The exact posterior under K = S V Λ Vᵀ S, which also preconditions the rest."""

    sd_error = logdet_error = 0.0

    def __init__(
        self, subspace: Subspace, covariance: Covariance, w: Array, columns: Array
    ) -> None:
        scaling, self._covariance = covariance.scaling, covariance
        self._vectors, self._observed = subspace.vectors, subspace.observed
        self.components = subspace.components
        variances = np.append(scaling.levels[subspace.components], scaling.g(subspace.values))
        self._sd, self._w, self._columns = np.sqrt(variances)[:, None], w, columns
        self._weight = (np.sqrt(w) * covariance.observed_scale)[:, None]
        inner = self._sd * subspace.gram(self._weight[:, 0] ** 2) * self._sd.T
        self._factor = np.linalg.cholesky(np.eye(len(inner)) + inner)
        self.logdet = covariance.spared + float(2 * np.log(self._factor.diagonal()).sum())

    def colour(self, noise: Array, rng: np.random.Generator) -> Array:
        """Turn white noise at the observed nodes into columns with the covariance I + D K D."""
        extra = rng.choice([-1.0, 1.0], (len(self._sd), noise.shape[1]))
        return np.asarray(noise + self._weight * (self._observed @ (self._sd * extra)))

    def precondition(self, columns: Array) -> Array:
        """(I + D K D)⁻¹ times the columns."""
        vectors = self._narrow if columns.dtype == np.float32 else self._weighted
        fitted = tall.times(
            vectors, self._amounts(tall.inner(vectors, columns)).astype(columns.dtype)
        )
        return np.asarray(np.subtract(columns, fitted, out=fitted))

    def predict(self, columns: Array) -> Array:
        """K[:, X] D (I + D K D)⁻¹ times the columns."""
        return self._field(self._amounts(tall.inner(self._observed, self._weight * columns)))

    @cached_property
    def gram(self) -> Array:
        misfit = np.sqrt(self._w)[:, None] * (self._columns - self.means(everywhere=False))
        standard = np.divide(self._fit, self._sd, out=np.zeros_like(self._fit), where=self._sd > 0)
        return np.asarray(misfit.T @ misfit + standard.T @ standard)

    def means(self, everywhere: bool) -> Array:
        return self._field(self._fit, everywhere)

    def variances(self, everywhere: bool, effort: float = 1.0) -> Array:
        scale, vectors = self._rows(everywhere)
        return np.asarray(scale[:, 0] ** 2 * tall.row_squares(vectors, self._root()))

    def solve(self, columns: Array) -> Array:
        scale, vectors = self._rows(True)
        return self._field(self._amounts(tall.inner(vectors, scale * columns)))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return self._field(self._root() @ rng.standard_normal((len(self._sd), count)))

    @cached_property
    def _fit(self) -> Array:
        shifts = self._weight * np.sqrt(self._w)[:, None] * self._columns
        return self._amounts(tall.inner(self._observed, shifts))

    def _field(self, amounts: Array, everywhere: bool = True) -> Array:
        scale, vectors = self._rows(everywhere)
        return np.asarray(scale * tall.times(vectors, amounts))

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
