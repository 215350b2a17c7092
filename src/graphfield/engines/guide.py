"""The preconditioner P = I + D K₀ D, where K₀ is the part of the prior that is easy to invert."""

import numpy as np

from graphfield.arrays import Array
from graphfield.engines.covariance import Covariance
from graphfield.engines.low_rank import LowRank
from graphfield.linalg.blocks import add_along, inner_products


class Guide:
    """A low-rank part on the major components, and on each other component its level alone."""

    def __init__(self, low_rank: LowRank, covariance: Covariance, w: Array) -> None:
        self._low_rank, self._covariance = low_rank, covariance
        operator, observed = covariance.operator, covariance.observed
        self._levels = covariance.scaling.levels.copy()
        self._levels[low_rank.components] = 0
        self._parts = operator.topology.components[observed]
        self._loading = np.sqrt(w) * covariance.observed_scale * operator.null[observed]
        signal = self._levels * np.bincount(self._parts, self._loading**2, len(self._levels))
        self._variances = self._levels / (1 + signal)
        self.logdet = low_rank.logdet + float(np.log1p(signal).sum())

    def colour(self, noise: Array, rng: np.random.Generator) -> Array:
        """Turn white noise at the observed nodes into columns with the covariance P."""
        signs = rng.choice([-1.0, 1.0], (len(self._levels), noise.shape[1]))
        amounts = np.sqrt(self._levels)[:, None] * signs
        minor = self._loading[:, None] * amounts[self._parts]
        return np.asarray(self._low_rank.colour(noise, rng) + minor)

    def precondition(self, block: Array) -> Array:
        """P⁻¹ times a block."""
        result = self._low_rank.precondition(block)
        if self._levels.any():
            along = inner_products(self._loading, self._parts, len(self._levels), block)
            amounts = (self._variances[:, None] * along).astype(block.dtype)
            add_along(self._loading, self._parts, -amounts, result)
        return result

    def predict(self, columns: Array) -> Array:
        """K₀[:, X] D P⁻¹ times the columns."""
        fitted, covariance = self._low_rank.predict(columns), self._covariance
        if self._levels.any():
            operator = covariance.operator
            shifts = (self._loading / operator.null[covariance.observed])[:, None] * columns
            levels = operator.along_levels(self._variances, operator.everywhere(shifts))
            fitted += covariance.scale[:, None] * levels
        return fitted
