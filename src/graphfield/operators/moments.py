"""Parts of the Chebyshev polynomials T_j(X) P that are measured once, and serve every g."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
from numpy.typing import DTypeLike

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg.blocks import row_dots, width, zero_block
from graphfield.linalg.chebyshev import Basis, doubled
from graphfield.linalg.lanes import LINE
from graphfield.linalg.threads import spread
from graphfield.operators.bases import Bases
from graphfield.operators.probing import probes

_PAUSED_BYTES = 1.5e8


class Moments(ABC):
    """A recurrence for each block of so many columns, paused between calls if memory allows."""

    def __init__(
        self, topology: Topology, kind: LaplacianKind, basis: Basis, dtype: DTypeLike, columns: int
    ) -> None:
        self._topology, self._bases = topology, topology.shared(Bases, kind)
        self._basis, self._dtype, self._columns = basis, dtype, columns
        self._starts = range(0, columns, width(dtype))
        self._pause = 2 * LINE * topology.n * len(self._starts) <= _PAUSED_BYTES
        self._paused: dict[int, tuple[Array, Iterator[Array]]] = {}
        self._known = [np.empty(0)]
        self._lock = threading.Lock()

    def weighted(self, coefficients: Array) -> list[Array]:
        """Each block's part of Σ c_j T_j(X) P."""
        count = len(coefficients)
        with self._lock:
            if count > len(self._known[0]):
                # Beginning again is dear, so what cannot pause goes further than is asked.
                wanted = count if self._pause else count + count // 2
                self._known = spread(partial(self._extend, wanted), self._starts)
        return [coefficients.astype(known.dtype) @ known[:count] for known in self._known]

    def _extend(self, count: int, start: int) -> Array:
        known, source = self._paused.pop(start, (np.empty(0), self._measure(start)))
        known = np.array([*known, *islice(source, max(count - len(known), 0))])
        if self._pause:
            self._paused[start] = known, source
        return known[:count]

    @abstractmethod
    def _measure(self, start: int) -> Iterator[Array]:
        """For each j, the part that the block from this column on gives."""


class TraceMoments(Moments):
    """Estimates of the trace on each component, from a probe of each of so many colours."""

    def _measure(self, start: int) -> Iterator[Array]:
        block = probes(self._topology, start, self._columns, self._dtype)
        terms = self._bases.terms(self._basis, block)
        yield from doubled(terms, lambda x, y: self._topology.total(row_dots(x, y)))


class BlockMoments(Moments):
    """The lower triangle in the rows and columns of some nodes, row by row."""

    def __init__(
        self,
        topology: Topology,
        kind: LaplacianKind,
        basis: Basis,
        dtype: DTypeLike,
        nodes: Indices,
    ) -> None:
        super().__init__(topology, kind, basis, dtype, len(nodes))
        self._nodes = nodes

    def _measure(self, start: int) -> Iterator[Array]:
        step, block = width(self._dtype), zero_block(self._topology.n, self._dtype)
        own = self._nodes[start : start + step]
        block[own, np.arange(len(own))] = 1
        columns, rows = np.nonzero(np.tri(len(own), len(self._nodes), start, bool))
        places = self._nodes[rows] * step + columns
        for term in self._bases.terms(self._basis, block):
            yield term.take(places)
