"""Condition on many observations, by conjugate gradients and stochastic Lanczos quadrature."""

import numpy as np

from graphfield.arrays import Array
from graphfield.engines.covariance import Covariance
from graphfield.engines.kriging import DRAWS, Kriging
from graphfield.engines.low_rank import LowRank
from graphfield.linalg.cg import Solution, conjugate_gradients

_ENERGY = 0.02
"""The error allowed in a quadratic form, where one observation adds about 1."""

_SINGLE_RANGE = 1e4
"""The largest ratio of signal to noise at which single precision is enough."""


class Iterative(Kriging):
    """Means to within a few hundredths of a standard deviation; variances from draws."""

    sd_error = (2 * DRAWS) ** -0.5

    def __init__(
        self, covariance: Covariance, w: Array, columns: Array, seed: int, guide: LowRank
    ) -> None:
        super().__init__(covariance, w, seed)
        m, count, scaling = len(w), columns.shape[1], covariance.scaling
        self._guide, self._weight = guide, self._root * covariance.observed_scale[:, None]
        self.accuracy = min(3e-3, 0.1 / np.sqrt(m))
        strongest = np.mean(self._weight**2) * max(1.0, scaling.levels.max())
        # Besag's spectrum has no level to bound it.
        if covariance.operator.single and scaling.levels.min() > 0 and strongest < _SINGLE_RANGE:
            self.dtype = np.float32

        # The same probes at every call make the evidence a smooth function of the parameters.
        rng = np.random.default_rng(seed)
        probes = 16 * -(-(count + (8 if m > 20_000 else 24)) // 16) - count
        noise = guide.colour(2.0 * rng.integers(2, size=(m, probes), dtype=np.int8) - 1, rng)
        b = self._root * columns
        size = np.sqrt(np.mean(b**2, axis=0)) + 1e-300
        found = self._run(np.hstack([b / size, noise]).astype(self.dtype), _ENERGY / m)
        x, residual = size * found.x[:, :count], size * found.residual[:, :count]
        gram = b.T @ x + x.T @ residual
        self.gram: Array = (gram + gram.T) / 2
        estimates = np.array([found.log_quadrature(count + j) for j in range(probes)])
        self.logdet = guide.logdet + float(estimates.mean())
        self.logdet_error = float(estimates.std(ddof=1) / np.sqrt(probes))
        self._weights = self._root * x

    def means(self, everywhere: bool) -> Array:
        means = self._covariance.apply(self._weights, self.accuracy)
        return means if everywhere else means[self._covariance.observed]

    def variances(self, everywhere: bool, effort: float = 1.0) -> Array:
        variances = self._sampled_variances(effort)
        return variances if everywhere else variances[self._covariance.observed]

    def _inverse(self, columns: Array, rough: bool) -> Array:
        # A draw's error has about logdet / 3 degrees of freedom, and may be off by 1% of them.
        energy = max(_ENERGY, self.logdet / 300) if rough else _ENERGY
        return self._run(columns, energy / len(columns)).x

    def _run(self, b: Array, relative: float) -> Solution:
        covariance, weight = self._covariance, self._weight.astype(b.dtype)

        def product(x: Array) -> Array:
            image = covariance.unscaled(weight * x, self.accuracy).take(covariance.observed, 0)
            image *= weight
            image += x
            return image

        return conjugate_gradients(product, self._guide.precondition, b, relative)
