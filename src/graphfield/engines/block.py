"""Condition on few observations, by factorising their own covariance."""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, lapack

from graphfield.arrays import Array
from graphfield.engines.covariance import Covariance
from graphfield.engines.kriging import DRAWS, Kriging

_CHUNK = 2**24
"""The most numbers of K[:, X] to hold at once."""


class Block(Kriging):
    """Exact, apart from the unobserved nodes' variances under an operator that is not."""

    logdet_error = 0.0

    def __init__(self, covariance: Covariance, w: Array, columns: Array, seed: int) -> None:
        super().__init__(covariance, w, seed)
        self.accuracy = 1e-8 if covariance.operator.precise else 1e-4
        self.dtype = float if covariance.operator.exact else covariance.dtype_for(0.01)
        self._block = covariance.block()
        b = self._block * self._root
        b *= self._root.T
        b.flat[:: len(w) + 1] += 1
        self._factor = np.linalg.cholesky(b)
        self.logdet = covariance.spared + float(2 * np.log(self._factor.diagonal()).sum())
        self._weights = self._root * self._inverse(self._root * columns, False)
        self.gram: Array = columns.T @ self._weights
        self._columns = columns
        self.sd_error = 0.0 if covariance.operator.exact else (2 * DRAWS) ** -0.5

    def means(self, everywhere: bool) -> Array:
        observed = self._block @ self._weights
        sharp = self._sharp  # there the data less the residual is the more accurate form
        observed[sharp] = self._columns[sharp] - self._weights[sharp] / self._w[sharp, None]
        if not everywhere or len(observed) == self._covariance.n:
            return np.asarray(observed)
        means = self._covariance.apply(self._weights, self.accuracy)
        means[self._covariance.observed] = observed
        return means

    def variances(self, everywhere: bool, effort: float = 1.0) -> Array:
        covariance, m = self._covariance, len(self._w)
        if not everywhere or m == covariance.n:
            return self._observed_variances
        if covariance.operator.exact or m == 0:
            variances, step = covariance.diagonal(), max(16, _CHUNK // covariance.n)
            for start in range(0, m, step):
                whitening = self._root * self._inverse_factor[start : start + step].T
                explained = covariance.apply(whitening, self.accuracy)
                variances -= np.einsum("ij,ij->i", explained, explained)
        else:
            variances = self._sampled_variances(effort)
        variances[covariance.observed] = self._observed_variances
        return variances.clip(0)

    def _inverse(self, columns: Array, rough: bool) -> Array:
        if not len(columns):
            return columns
        solved = cho_solve((self._factor.T, False), columns, check_finite=False)
        return np.asarray(solved, columns.dtype)

    @cached_property
    def _sharp(self) -> Array:
        """Where the data say more than the prior."""
        return np.asarray(self._w * self._block.diagonal() > 1e-3)

    @cached_property
    def _inverse_factor(self) -> Array:
        return np.asarray(lapack.dtrtri(self._factor.T)[0].T if len(self._w) else self._factor)

    @cached_property
    def _observed_variances(self) -> Array:
        """From the diagonal of B⁻¹, or from the prior's variance where that would cancel."""
        inverse, faint = self._inverse_factor, ~self._sharp
        variances = (1 - np.einsum("ij,ij->j", inverse, inverse)) / self._w
        explained = inverse @ (self._root * self._block[:, faint])
        variances[faint] = self._block.diagonal()[faint] - np.sum(explained**2, axis=0)
        return np.asarray(variances.clip(0))
