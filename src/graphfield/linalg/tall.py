"""Products of dense matrices with a row for each node, shared between threads by rows.

BLAS's own threads wait by spinning, which on a busy machine makes such products many times longer.
"""

import numpy as np
from scipy.linalg import solve_triangular

from graphfield.arrays import Array
from graphfield.linalg.threads import spread

_ROWS = 8192


def inner(a: Array, b: Array) -> Array:
    """aᵀ b."""
    parts = spread(lambda rows: a[rows].T @ b[rows], _runs(a), _work(a, b))
    return np.asarray(sum(parts[1:], parts[0]))


def times(a: Array, small: Array) -> Array:
    """a times a matrix with few rows."""
    product = np.empty((len(a), small.shape[1]), np.result_type(a, small))
    spread(lambda rows: np.matmul(a[rows], small, out=product[rows]), _runs(a), _work(a, small))
    return product


def row_squares(a: Array, small: Array) -> Array:
    """The squared length of each row of a times a matrix with few rows."""
    parts = spread(lambda rows: np.square(a[rows] @ small).sum(1), _runs(a), _work(a, small))
    return np.concatenate(parts)


def orthonormal(a: Array) -> tuple[Array, Array]:
    """Q and R. Two passes by the Gram matrix are much quicker than reflections, where they work."""
    q, r = a, np.eye(a.shape[1])
    for _ in range(2):
        gram = inner(q, q)
        if np.linalg.cond(gram) > 1e12:
            q, step = np.linalg.qr(q)
            return q, step @ r
        step = np.linalg.cholesky(gram).T
        q, r = times(q, solve_triangular(step, np.eye(len(step)))), step @ r
    return q, r


def _runs(a: Array) -> list[slice]:
    return [slice(first, first + _ROWS) for first in range(0, max(len(a), 1), _ROWS)]


def _work(a: Array, b: Array) -> float:
    return float(a.size * (20 + 2 * b.shape[1]))
