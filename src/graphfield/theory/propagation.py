"""Pass the cavity messages along the edges of one graph."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import sparse

from graphfield.arrays import Array, Indices
from graphfield.errors import ConvergenceError
from graphfield.graph.topology import Topology
from graphfield.theory.messages import Chain

MOST_SWEEPS = 1000
_ROUND_OFF = 1e-8  # A change this small that has stopped shrinking is rounding error.


@dataclass(frozen=True)
class Wiring:
    """A graph as half-edges: the node that owns each, its other half, and its S_ij²."""

    size: int
    owners: Indices
    partners: Indices
    couplings: Array

    @classmethod
    def of(cls, topology: Topology) -> "Wiring":
        """Return the wiring of a given graph."""
        edges = sparse.triu(topology.adjacency, format="coo")
        return cls._paired(np.stack(edges.coords), edges.data, topology.degrees)

    @classmethod
    def random(cls, degrees: Indices, rng: Generator) -> "Wiring":
        """Pair half-edges at random. Loops and double edges stay, as messages cannot tell."""
        stubs = rng.permutation(np.repeat(np.arange(len(degrees)), degrees))
        ends = stubs[len(stubs) % 2 :].reshape(2, -1)
        return cls._paired(ends, 1.0, np.bincount(ends.ravel(), minlength=len(degrees)))

    @classmethod
    def _paired(cls, ends: Indices, weights: Array | float, degrees: Array) -> "Wiring":
        couplings = (weights / degrees[ends[0]]) * (weights / degrees[ends[1]])
        partners = np.roll(np.arange(ends.size), ends.shape[1])
        return cls(len(degrees), ends.ravel(), partners, np.tile(couplings, 2))

    def variances(self, chain: Chain, precisions: Array, tolerance: float) -> Array:
        """Return each node's variance given the observations at all other nodes.

        Every sweep takes in nodes one step farther away. The sweeps end when the variances move
        by less than `tolerance` times their sum.
        """
        halves = len(self.owners)
        chain.check_room(max(halves, self.size))
        collect = sparse.csr_array(
            (np.ones(halves), (self.owners, np.arange(halves))), shape=(self.size, halves)
        )
        senders = chain.at(self.owners)
        received, sums = chain.silence(halves), chain.silence(self.size)
        variances, change = chain.variances(sums), math.inf
        for _ in range(MOST_SWEEPS):
            sent = senders.messages(sums[self.owners] - received, precisions[self.owners])
            received = self.couplings[:, None] * sent[self.partners]
            sums = collect @ received
            previous, variances = variances, chain.variances(sums)
            before, change = change, _relative_change(variances, previous)
            if change <= tolerance or before <= change <= _ROUND_OFF:
                return variances
        raise ConvergenceError(
            f"The cavity messages did not settle in {MOST_SWEEPS} sweeps. Use a larger noise_sd "
            "or rtol, or method='simulate'."
        )


def _relative_change(values: Array, previous: Array) -> float:
    """Return the larger of the relative changes in the real part and in the imaginary one."""
    parts = (values.real, previous.real), (values.imag, previous.imag)
    return max(float(np.abs(new - old).sum() / (np.abs(new).sum() or 1)) for new, old in parts)
