"""Condition on many observations, by factorising the sparse posterior precision."""

from functools import cached_property

import numpy as np

from graphfield.arrays import Array
from graphfield.operators.grounded import Grounded
from graphfield.operators.pattern import Pattern
from graphfield.operators.resolvent import ResolventOperator, whole_power
from graphfield.priors.kernel import Kernel, Scaling
from graphfield.priors.spectra import Resolvent

_NATS = 2e-15
"""The error allowed in the log-determinant, for each unit of the condition number allowed."""


class Precision:
    """Exact. It works with S⁻¹ f, whose prior precision is the polynomial itself."""

    sd_error = logdet_error = 0.0

    def __init__(
        self, kernel: Kernel, operator: ResolventOperator, w: Array, columns: Array, limit: float
    ) -> None:
        g, topology, self._observed = kernel.spectrum, operator.topology, operator.observed
        assert isinstance(g, Resolvent)
        scaling, power = Scaling(kernel, topology, operator), whole_power(g)
        self._scale = scaling.scale()
        scale, levels = self._scale[self._observed], scaling.levels
        data = np.zeros(topology.n)
        data[self._observed] = w * scale**2
        pattern = topology.shared(Pattern, kernel.laplacian, power)
        shifts = operator.everywhere((w * scale)[:, None] * columns)
        self._factor = Grounded(pattern, g.constant, g.slope, levels, data, shifts)
        nats = _NATS * limit
        sound = self._factor.condition <= limit and (
            self._factor.risk <= nats or self._factor.measured_error() <= nats
        )
        if not sound:
            raise np.linalg.LinAlgError("The posterior precision is too ill-conditioned.")
        self.logdet = float(self._factor.log_terms.sum()) - operator.logdet(g)

        # Misfit plus roughness is least at the solution, so its error is of second order.
        fitted = self._factor.solution
        misfit = np.sqrt(w)[:, None] * (columns - scale[:, None] * fitted[self._observed])
        along = topology.total(operator.null[:, None] * fitted)
        varying = fitted - operator.null[:, None] * topology.at_nodes(along)
        other, rough = pattern.halves(g.constant, g.slope, varying)
        level = along[levels > 0] / np.sqrt(levels[levels > 0, None])
        self.gram: Array = misfit.T @ misfit + other.T @ rough + level.T @ level

    def means(self, everywhere: bool) -> Array:
        at = slice(None) if everywhere else self._observed
        return np.asarray(self._scale[at, None] * self._factor.solution[at])

    def variances(self, everywhere: bool, effort: float = 1.0) -> Array:
        return self._variances if everywhere else self._variances[self._observed]

    def solve(self, columns: Array) -> Array:
        return np.asarray(self._scale[:, None] * self._factor.solve(self._scale[:, None] * columns))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return np.asarray(self._scale[:, None] * self._factor.draw(count, rng))

    @cached_property
    def _variances(self) -> Array:
        return np.asarray(self._scale**2 * self._factor.variances().clip(0))
