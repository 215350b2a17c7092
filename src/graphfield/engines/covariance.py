"""A kernel on one graph, through any operator."""

from functools import cached_property

import numpy as np

from graphfield.arrays import Array
from graphfield.operators.base import Operator
from graphfield.priors.dense import scaled_block
from graphfield.priors.kernel import Kernel, Scaling

_SINGLE = 1e-7

_FLAT = 1e11
"""A level with this ratio of signal to noise is left wholly to the data."""


class Covariance:
    """K = S (g(L) P + Σ level_c v_c v_cᵀ) S, for data of precisions w.

    Approximations are judged against the least variance that an observation has given all others,
    or against the prior's if that is smaller.
    """

    def __init__(self, kernel: Kernel, operator: Operator, w: Array) -> None:
        self.operator, self.observed, self.n = operator, operator.observed, operator.topology.n
        self.scaling = Scaling(kernel, operator.topology, operator)
        self.observed_scale = self.scaling.scale(self.observed)
        self.gain = float(np.sum(w * self.observed_scale**2) / self.n)
        """A mode's ratio of signal to noise, per unit of g."""
        scale = self.observed_scale if len(w) else self.scale
        precisions = scale**2 * np.maximum(w if len(w) else 0, 1 / kernel.variance)
        least, self._peak = operator.extremes(self.scaling.g)
        self._unit = least + 1 / float(max(precisions.mean(), precisions.max() / 30))
        self.spared = self._cap_levels(w) if kernel.normalize == "unscaled" else 0.0
        """What the levels that were capped would have added to log det(I + K W)."""

    def _cap_levels(self, w: Array) -> float:
        """Lower the levels that are flat beside all else, and whose rounding would drown it."""
        operator, levels = self.operator, self.scaling.levels
        weights = w * (self.observed_scale * operator.null[self.observed]) ** 2
        seen = np.bincount(operator.topology.components[self.observed], weights, len(levels))
        flat = levels * seen > _FLAT
        if not flat.any() or len(levels) == self.n:
            return 0.0
        rest = self.scaling.g(np.array([operator.slowest]))[0]
        before = levels[flat]
        levels[flat] = np.minimum(before, np.maximum(_FLAT / seen[flat], 1e5 * rest))
        return float(np.log(before / levels[flat]).sum())

    def dtype_for(self, accuracy: float) -> type:
        """Single precision, where it is quicker and its rounding is within this accuracy."""
        level = self.scaling.levels.max()
        return (
            np.float32 if _SINGLE * max(self._peak, level / 100) < accuracy * self._unit else float
        )

    @cached_property
    def scale(self) -> Array:
        """The diagonal of S."""
        scale = self.scaling.scale()
        scale[self.observed] = self.observed_scale  # which may be exact where the rest is not
        return scale

    def block(self) -> Array:
        """K at the observed nodes."""
        accuracy = 3e-4 if self.operator.precise else 0.05
        block = self.operator.block(self.scaling.g, accuracy * self._unit)
        return scaled_block(self.scaling, self.operator.topology, block, self.observed)

    def diagonal(self) -> Array:
        """The prior variances."""
        scaling, at_nodes = self.scaling, self.operator.topology.at_nodes
        level = at_nodes(scaling.levels) * scaling.null**2
        return np.asarray(self.scale**2 * (self.operator.exact_diagonal(scaling.g) + level))

    def unscaled(self, columns: Array, accuracy: float) -> Array:
        """S⁻¹ K S⁻¹ times columns on all nodes, or on the observed ones."""
        scaling = self.scaling
        return self.operator.apply(scaling.g, scaling.levels, columns, accuracy * self._unit)

    def apply(self, columns: Array, accuracy: float) -> Array:
        """K times columns on all nodes, or on the observed ones."""
        scale = self.scale if len(columns) == self.n else self.observed_scale
        product = self.unscaled(scale[:, None].astype(columns.dtype) * columns, accuracy)
        product *= self.scale[:, None].astype(product.dtype)
        return product

    def draw(self, count: int, rng: np.random.Generator, dtype: type = float) -> Array:
        """Columns from N(0, K)."""
        noise = rng.standard_normal((self.n, count), dtype=np.dtype(dtype))
        tolerance = 0.05 * self._unit**0.5
        draws = self.operator.draw(self.scaling.g, self.scaling.levels, noise, tolerance, rng)
        draws *= self.scale[:, None].astype(draws.dtype)
        return draws
