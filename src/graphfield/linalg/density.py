"""Where the eigenvalues of a large sparse matrix lie, from products with it alone.

This is the kernel polynomial method: random probes estimate the Chebyshev moments tr T_j(X), and
Jackson's kernel turns them into a count of eigenvalues that never decreases.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.fft import dst

from graphfield.arrays import Array, Indices, Sparse
from graphfield.linalg import chebyshev
from graphfield.linalg.blocks import empty_block, width
from graphfield.linalg.threads import serial_blas, spread

_PROBE_ENTRIES = 1_500_000
"""Rows times probes. A count of a third of the eigenvalues then has a standard error of 0.2%."""

_POINTS_PER_MOMENT = 16


class SpectralDensity:
    """The spectrum of a symmetric matrix in [0, high], which sharpens as moments are added."""

    def __init__(self, matrix: Sparse, high: float, rng: np.random.Generator) -> None:
        self._n: int = matrix.shape[0]
        self._basis = chebyshev.Shifted(matrix, 0.0, high)
        blocks = -(-_PROBE_ENTRIES // (self._n * width(float)))
        self._sources = [_moments(self._basis, _signs(self._n, rng)) for _ in range(blocks)]
        self._moments = np.empty(0)

    def eigenvalues(self, ranks: Indices, degree: int) -> Array:
        """The eigenvalues at these ranks, 0 being the least, as `degree` moments show them.

        An eigenvalue λ is blurred by about π √(λ · high) / degree.
        """
        size = _POINTS_PER_MOMENT * degree
        angles = np.linspace(0, np.pi, size + 1)
        orders = np.arange(1, degree)
        # X = −cos(angle), so that T_j(X) = (−1)^j cos(j · angle), which integrates to a sine.
        terms = (-1.0) ** orders * (_jackson(degree) * self._first(degree))[1:] / orders
        counts = self._n / np.pi * (angles + np.pad(dst(terms, type=1, n=size - 1), 1))
        found = np.interp(ranks + 0.5, np.maximum.accumulate(counts), angles)
        return self._basis.eigenvalue(-np.cos(found))

    def _first(self, count: int) -> Array:
        missing = max(count - len(self._moments), 0)
        with serial_blas():
            more = spread(lambda source: list(islice(source, missing)), self._sources)
        self._moments = np.append(self._moments, np.mean(more, axis=0))
        return self._moments[:count]


def _signs(n: int, rng: np.random.Generator) -> Array:
    block = empty_block(n, float)
    np.subtract(2 * rng.integers(2, size=block.shape, dtype=np.int8), 1, out=block)
    return block


def _moments(basis: chebyshev.Basis, signs: Array) -> Iterator[Array]:
    """Estimates of tr T_j(X) / n."""
    return chebyshev.doubled(chebyshev.terms(basis, signs), lambda x, y: np.vdot(x, y) / x.size)


def _jackson(degree: int) -> Array:
    """The damping of each moment that gives the narrowest kernel without negative values."""
    step, orders = np.pi / (degree + 1), np.arange(degree)
    cosines = (degree + 1 - orders) * np.cos(step * orders)
    return np.asarray((cosines + np.sin(step * orders) / np.tan(step)) / (degree + 1))
