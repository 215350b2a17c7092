"""The dense engine: one eigendecomposition serves every prior, exactly."""

from functools import cached_property

from graphfield.arrays import Array, Indices
from graphfield.engines.block import Block
from graphfield.engines.costs import FLOP, block_seconds
from graphfield.engines.covariance import Covariance
from graphfield.engines.low_rank import LowRank
from graphfield.engines.protocol import Conditional
from graphfield.engines.subspace import Subspace
from graphfield.graph.eigenbasis import eigenbasis_bytes
from graphfield.graph.topology import Topology
from graphfield.operators.base import FEW
from graphfield.operators.eigen import EigenOperator
from graphfield.priors.kernel import Kernel


class DenseEngine:
    """For graphs of up to a few thousand nodes."""

    name = "dense"
    stochastic = False

    def __init__(self, topology: Topology, observed: Indices, kernel: Kernel) -> None:
        self._arguments = topology, kernel.laplacian, observed
        n, m = topology.n, len(observed)
        self.bytes = eigenbasis_bytes(n) + 64.0 * n * m
        self.setup = 5 * FLOP * float((topology.sizes.astype(float) ** 3).sum()) + 2e-8 * n * n
        self.seconds = FLOP * m * m * n + block_seconds(m)

    def condition(self, kernel: Kernel, w: Array, columns: Array) -> Conditional:
        covariance = Covariance(kernel, self._operator, w)
        if len(w) > FEW and self._subspace.grow_for(covariance):
            return LowRank(self._subspace, covariance, w, columns)
        return Block(covariance, w, columns, seed=0)

    @cached_property
    def _subspace(self) -> Subspace:
        return Subspace(self._operator, negligible=1e-9)

    @cached_property
    def _operator(self) -> EigenOperator:
        return EigenOperator(*self._arguments)
