"""The Krylov engine: every prior on every graph, without an n × n matrix."""

import math

from graphfield.arrays import Array, Indices
from graphfield.engines.block import Block
from graphfield.engines.costs import COMPILED, FLOP, LINE, block_seconds
from graphfield.engines.covariance import Covariance
from graphfield.engines.guide import Guide
from graphfield.engines.iterative import Iterative
from graphfield.engines.kriging import DRAWS
from graphfield.engines.low_rank import LowRank
from graphfield.engines.protocol import Conditional
from graphfield.engines.subspace import Subspace
from graphfield.graph.topology import Topology
from graphfield.operators.base import FEW, Operator
from graphfield.operators.fourier import FourierOperator, has_fourier_basis
from graphfield.operators.polynomial import DIAGONAL_PROBES, PolynomialOperator
from graphfield.priors.kernel import Kernel

_ITERATIONS = 30


class Matrixfree:
    """Conditions through any operator, in the way that suits the number of observations."""

    def __init__(self, operator: Operator, seed: int, few: int) -> None:
        self._operator, self._seed = operator, seed
        self._subspace = None if len(operator.observed) <= few else Subspace(operator, 0.05)

    def condition(self, kernel: Kernel, w: Array, columns: Array) -> Conditional:
        """As `Engine.condition`."""
        covariance = Covariance(kernel, self._operator, w)
        if self._subspace is None:
            return Block(covariance, w, columns, self._seed)
        whole = self._subspace.grow_for(covariance)
        low_rank = LowRank(self._subspace, covariance, w, columns)
        if whole:
            return low_rank
        return Iterative(covariance, w, columns, self._seed, Guide(low_rank, covariance, w))


class KrylovEngine(Matrixfree):
    """Products with L, solves with L + sI where it factorises, or the DCT or FFT on a lattice."""

    name = "krylov"

    def __init__(
        self, topology: Topology, observed: Indices, kernel: Kernel, precise: bool, seed: int
    ) -> None:
        assert kernel.spectrum is not None
        n, m, kind = topology.n, len(observed), kernel.laplacian
        operator: Operator
        if has_fourier_basis(topology, kind):
            operator = FourierOperator(topology, kind, observed)
            product = 20 * LINE * n * math.log2(n)
            few, self.setup = 40 * LINE * m * m + product / 8, product * m / 16
        else:
            operator = PolynomialOperator(topology, kind, observed, precise)
            product = 1e-3 + LINE * operator.cost(kernel.spectrum, 1e-4)
            # A search measures the moments a few times, and shares them between its evaluations.
            few = 500 * FLOP * m * m + product * (4 + m / 16) / (1 if precise else 10)
            self.setup = COMPILED + product * DRAWS / 16
        self.stochastic, self.bytes = m > FEW, 2500.0 * n
        self.seconds = product * _ITERATIONS if self.stochastic else few + block_seconds(m)
        if self.stochastic:
            self.setup = COMPILED + self.seconds * DRAWS / 16 / 3
        if kernel.normalize == "local" and not operator.exact:
            diagonal = product * DIAGONAL_PROBES[precise] / 16 / 3
            self.setup += diagonal
            self.seconds += diagonal / 2 * self.stochastic
        super().__init__(operator, seed, FEW)
