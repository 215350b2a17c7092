"""The sparse engine: polynomial precisions on graphs with small separators, exactly."""

import math
from functools import cached_property

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.engines.costs import COMPILED, LINE, block_seconds, factor_seconds
from graphfield.engines.krylov import Matrixfree
from graphfield.engines.precision import Precision
from graphfield.engines.protocol import Conditional
from graphfield.graph.topology import Topology
from graphfield.linalg.spares import Spares
from graphfield.operators.base import FEW
from graphfield.operators.pattern import analyse, hub_clique
from graphfield.operators.resolvent import ResolventOperator, whole_power
from graphfield.priors.kernel import Kernel

_CONDITION = {True: 1e10, False: 1e13}
"""The largest condition number, for an exact answer and for any other. The error that it brings
is about 1e-17 times as much."""

_EXACT = 4 * FEW
"""Up to this many observations, a precise answer has their own covariance to fall back on."""


class SparseEngine:
    """Factorises the posterior precision, or where that is dearer or ill-conditioned, L + κI."""

    name = "sparse"
    stochastic = False

    def __init__(
        self, topology: Topology, observed: Indices, kernel: Kernel, precise: bool, seed: int
    ) -> None:
        self._arguments, self._seed = (topology, kernel.laplacian, observed, precise), seed
        self._precise, self._power = precise, whole_power(kernel.spectrum)
        self._spares = Spares.current()  # factors share their memory while a search lasts
        n, m, power = topology.n, len(observed), self._power
        base = topology.shared(analyse, 1)
        assert base is not None
        unit = factor_seconds(n, base.work, base.size)
        solves = math.ceil(m / 8) * power * (1e-4 + LINE * (base.size + 100 * n))
        few = unit + solves + block_seconds(m) if m <= FEW else math.inf

        # The separators of the power are that many times as thick. For a high power this guess
        # must do, since the analysis itself is dear.
        work, size = min(0.8 * power**3 * base.work, n**3 / 3), min(power**2 * base.size, n * n)
        clique = topology.shared(hub_clique, power)
        work, size = max(work, clique**3 / 3), max(size, clique**2)
        if power <= 2 and factor_seconds(n, work, size) < 2 * few:
            full = topology.shared(analyse, power)
            work, size = (full.work, full.size) if full else (math.inf, size)
        # The entries of a clique are stored for each power of L, and summed at each evaluation.
        many = factor_seconds(n, work, size) + LINE * power * clique**2
        self._direct = many < few
        # A search shares the ladder's rungs between its evaluations.
        rungs = (2 + power) * (3 if kernel.normalize == "local" else 1)
        self.seconds = 1e-3 + min(few, many) + rungs * unit / (1 if precise else 12)
        if self._direct:
            self.setup = COMPILED + 3 * self.seconds + 20 * LINE * power * clique**2
        else:  # the prior's variances take a ladder of their own, and an inversion at each rung
            self.setup = COMPILED + 3 * self.seconds + 3 * (5 + power) * unit
        self.bytes = (16.0 * size + 10.0 * power * clique**2) * self._direct
        self.bytes += 48.0 * base.size + 1000.0 * n
        self.bytes = self.bytes if self.seconds < math.inf else math.inf

    def condition(self, kernel: Kernel, w: Array, columns: Array) -> Conditional:
        if self._direct and self._operator.topology.shared(analyse, self._power):
            limit = _CONDITION[self._precise and len(w) <= _EXACT]
            try:
                return Precision(kernel, self._operator, w, columns, limit)
            except np.linalg.LinAlgError:
                # A search over a high power's parameters stays where it is well conditioned.
                if self._power > 2 and len(w) > FEW and not self._precise:
                    raise
        return self._matrixfree.condition(kernel, w, columns)

    @cached_property
    def _operator(self) -> ResolventOperator:
        return ResolventOperator(*self._arguments)

    @cached_property
    def _matrixfree(self) -> Matrixfree:
        return Matrixfree(self._operator, self._seed, _EXACT if self._precise else FEW)
