"""Condition on many observations, by conjugate gradients and stochastic Lanczos quadrature."""

from functools import cached_property, partial

import numpy as np

from graphfield.arrays import Array
from graphfield.engines.covariance import Covariance
from graphfield.engines.guide import Guide
from graphfield.engines.kriging import DRAWS, ROUGH, Kriging
from graphfield.linalg.blocks import add_rows, by_blocks, empty_block, scale_rows, width
from graphfield.linalg.cg import Solution, conjugate_gradients

_MISFIT = 1e-6
"""The relative error allowed in a quadratic form, or 0.02 nats if that is more."""


class Iterative(Kriging):
    """Means to within a few hundredths of a standard deviation; variances from draws."""

    sd_error = (2 * DRAWS) ** -0.5

    def __init__(
        self, covariance: Covariance, w: Array, columns: Array, seed: int, guide: Guide
    ) -> None:
        super().__init__(covariance, w, seed)
        m, self.dtype = len(w), covariance.dtype_for(0.01)
        self._guide, self._weight = guide, np.sqrt(w) * covariance.observed_scale
        self.accuracy = min(0.01, 0.5 / np.sqrt(m))
        self._relative = max(_MISFIT, min(0.02 / m, 1e-5))
        data, back = _orthonormal(self._root * columns)
        count, step = data.shape[1], width(self.dtype)

        # The same probes at every call make the evidence a smooth function of the parameters.
        rng = np.random.default_rng(seed)
        probes = (
            step * -(-(columns.shape[1] + (6 if m > 20_000 else 24)) // step) - columns.shape[1]
        )
        noise = guide.colour(2.0 * rng.integers(2, size=(m, probes), dtype=np.int8) - 1, rng)
        b = np.hstack([data, noise])
        found = self._run(b.astype(self.dtype))

        # One precise product removes the first-order error of all the quick ones. Its own rounding
        # averages out over the observations.
        x = found.x.astype(float)
        narrowed: Array = x.astype(covariance.dtype_for(0.01 / np.sqrt(m)))
        residual = b - by_blocks(partial(self._product, accuracy=0.1 / m), narrowed)
        gram = back.T @ (data.T @ x[:, :count] + x[:, :count].T @ residual[:, :count]) @ back
        self.gram: Array = (gram + gram.T) / 2
        missed = (found.residual - residual)[:, count:]
        estimates = found.log_quadratures[count:]
        estimates += np.einsum("ij,ij->j", missed, by_blocks(guide.precondition, noise))
        self.logdet = guide.logdet + float(estimates.mean())
        self.logdet_error = float(estimates.std(ddof=1) / np.sqrt(probes))
        self._data, self._solved = self._root * columns, x[:, :count] @ back

    def means(self, everywhere: bool) -> Array:
        return self._means if everywhere else self._means[self._covariance.observed]

    def variances(self, everywhere: bool, effort: float = 1.0) -> Array:
        variances = self._sampled_variances(effort)
        return variances if everywhere else variances[self._covariance.observed]

    @cached_property
    def _means(self) -> Array:
        return self._predict(self._data, self._solved, self.accuracy)

    def _inverse(self, columns: Array, rough: bool) -> Array:
        if not rough:
            return self._run(columns).x
        # The data fix about logdet / 3 degrees of freedom, and a draw may be off by 2% of those.
        leftover = (
            np.clip((self.logdet - self._covariance.spared) / 3 / len(columns), _MISFIT, 1) / 50
        )
        product = partial(self._product, accuracy=ROUGH)
        return conjugate_gradients(product, self._guide.precondition, columns, 0.01, leftover).x

    def _predict(self, b: Array, x: Array, accuracy: float) -> Array:
        """The guide accounts for what x leaves of b, which K would magnify along the slow modes.

        The squared error, in units of the posterior's own spread, is then at most rᵀ P⁻¹ r.
        """
        fitted = super()._predict(b, x, accuracy)
        left = b - x - self._root.astype(x.dtype) * fitted[self._covariance.observed]
        fitted += self._guide.predict(left)
        return fitted

    def _run(self, b: Array) -> Solution:
        product, relative = partial(self._product, accuracy=self.accuracy), self._relative
        return conjugate_gradients(product, self._guide.precondition, b, relative, 10 * relative)

    def _product(self, block: Array, accuracy: float) -> Array:
        """B times a block."""
        covariance, image = self._covariance, empty_block(len(block), block.dtype)
        scale_rows(self._weight, block, image)
        spread_out = np.ascontiguousarray(covariance.unscaled(image, accuracy), block.dtype)
        add_rows(self._weight, spread_out, covariance.observed, block, image)
        return image


def _orthonormal(columns: Array) -> tuple[Array, Array]:
    """Q and R with columns = Q R, and QᵀQ = m I.

    What the covariates leave of y is then solved as accurately as y, however small it is.
    """
    gram = columns.T @ columns / len(columns)
    sizes = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
    values, vectors = np.linalg.eigh(gram / np.outer(sizes, sizes))
    roots, vectors = np.sqrt(values[values > 1e-14]), vectors[:, values > 1e-14]
    return columns @ (vectors / roots / sizes[:, None]), (vectors * roots).T * sizes
