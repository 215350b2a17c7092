"""Pick the cheapest engine that is accurate, before anything large is allocated.

The compiled engines are imported only when they are considered: a small graph needs no Numba.
"""

from dataclasses import dataclass
from typing import Protocol

from graphfield.arrays import Indices
from graphfield.engines.costs import COMPILED
from graphfield.engines.dense import DenseEngine
from graphfield.engines.protocol import Engine
from graphfield.errors import ConvergenceError, InputError
from graphfield.graph.topology import Topology
from graphfield.memory import check_memory, memory_limit
from graphfield.operators.base import FEW
from graphfield.priors.kernel import Kernel

NAMES = ("auto", "dense", "sparse", "krylov")

_WORTH_EXACTNESS = 4.0
"""An exact engine may take this many seconds, or this many times as long as an estimate."""

_PATIENCE = 120.0
"""The seconds that the dense engine may take unasked, where no other can do the job."""

_UNRIVALLED = {True: 4e-7, False: 1e-5}
"""With few observations and with many, no iteration competes with a factor that takes so few
seconds for each entry of L. Pricing the iteration would itself take longer than is saved."""


class _Priced(Engine, Protocol):
    setup: float
    bytes: float


@dataclass(frozen=True)
class Chooser:
    """An `EngineChoice` for a job of about so many evaluations."""

    name: str = "auto"
    evaluations: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.name not in NAMES:
            raise InputError(f"engine is one of {', '.join(map(repr, NAMES))}, not {self.name!r}.")

    def __call__(self, topology: Topology, observed: Indices, kernel: Kernel) -> Engine:
        if self.name == "auto":
            engine = self._cheapest(topology, observed, kernel)
        else:
            build = {"dense": DenseEngine, "sparse": self._sparse, "krylov": self._krylov}
            engine = build[self.name](topology, observed, kernel)
        others = " or ".join(repr(name) for name in NAMES if name != engine.name)
        remedy = "Fit a part of the graph." if self.name == "auto" else f"Use engine={others}."
        check_memory(engine.bytes, f"The {engine.name} engine on {topology.n:,} nodes", remedy)
        return engine

    def _cheapest(self, topology: Topology, observed: Indices, kernel: Kernel) -> _Priced:
        best: _Priced = DenseEngine(topology, observed, kernel)
        if self._total(best) <= COMPILED:
            return best

        from graphfield.operators.fourier import has_fourier_basis
        from graphfield.operators.pattern import may_have_separators
        from graphfield.operators.resolvent import whole_power

        if has_fourier_basis(topology, kernel.laplacian):
            fourier = self._krylov(topology, observed, kernel)
            if not fourier.stochastic:
                return min(best, fourier, key=self._total)
        factors = whole_power(kernel.spectrum) and topology.shared(may_have_separators)
        if factors:
            best = min(best, self._sparse(topology, observed, kernel), key=self._total)
        quick = _UNRIVALLED[len(observed) <= FEW] * topology.adjacency.nnz
        if self._total(best) <= _WORTH_EXACTNESS or (
            best.name == "sparse" and best.seconds < quick
        ):
            return best
        try:
            krylov = self._krylov(topology, observed, kernel)
        except ConvergenceError:
            if best.name == "sparse" or self._total(best) < _PATIENCE:
                return best
            raise
        return best if self._total(best) < _WORTH_EXACTNESS * self._total(krylov) else krylov

    def _total(self, engine: _Priced) -> float:
        if engine.bytes > memory_limit():
            return float("inf")
        return engine.setup + self.evaluations * engine.seconds

    def _sparse(self, topology: Topology, observed: Indices, kernel: Kernel) -> _Priced:
        from graphfield.engines.sparse import SparseEngine
        from graphfield.operators.pattern import MAX_POWER
        from graphfield.operators.resolvent import whole_power

        if not whole_power(kernel.spectrum):
            raise InputError(
                "The sparse engine needs a prior whose precision is a polynomial in L: Besag, "
                f"BYM2, or Matern or Power with a whole power of up to {MAX_POWER}. Use "
                "engine='auto', 'dense' or 'krylov'."
            )
        return SparseEngine(topology, observed, kernel, self.evaluations == 1, self.seed)

    def _krylov(self, topology: Topology, observed: Indices, kernel: Kernel) -> _Priced:
        from graphfield.engines.krylov import KrylovEngine

        return KrylovEngine(topology, observed, kernel, self.evaluations == 1, self.seed)
