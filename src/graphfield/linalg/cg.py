"""Preconditioned conjugate gradients on many columns at once, with Lanczos quadrature."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh_tridiagonal

from graphfield.arrays import Array
from graphfield.errors import ConvergenceError

_MAX_ITERATIONS = 5_000


@dataclass(frozen=True)
class Solution:
    """B⁻¹ b, and the Lanczos recurrence that found it."""

    x: Array
    residual: Array
    norms: Array
    """bᵀ P⁻¹ b for each column."""
    steps: Array
    ratios: Array

    def log_quadrature(self, column: int) -> float:
        """For a column b drawn from N(0, P), an unbiased estimate of log det B − log det P."""
        steps, ratios = self.steps[:, column], self.ratios[:, column]
        steps, ratios = steps[steps > 0], ratios[steps > 0]
        if not len(steps):
            return 0.0
        diagonal = 1 / steps + np.concatenate([[0], (ratios / steps)[:-1]])
        values, vectors = eigh_tridiagonal(diagonal, (np.sqrt(ratios) / steps)[:-1])
        return float(self.norms[column] * vectors[0] ** 2 @ np.log(values))


def conjugate_gradients(
    product: Callable[[Array], Array],
    precondition: Callable[[Array], Array],
    b: Array,
    relative: float,
) -> Solution:
    """Solve B x = b until rᵀ P⁻¹ r ≤ relative · bᵀ x in every column.

    Where B ≥ P, the left side bounds the squared error in B's norm.
    """
    x, residual = np.zeros_like(b), b.copy()
    direction = precondition(residual).copy()
    norms = size = _dots(residual, direction)
    energy = np.zeros_like(size)
    steps: list[Array] = []
    ratios: list[Array] = []
    for _ in range(_MAX_ITERATIONS):
        active = size > relative * energy
        if not active.any():
            shape = -1, len(size)
            return Solution(x, residual, norms, np.reshape(steps, shape), np.reshape(ratios, shape))
        image = product(direction)
        curvature = _dots(direction, image)
        if not np.all(curvature[active] > 0):
            break
        step = np.divide(size, curvature, out=np.zeros_like(size), where=active)
        energy += step * size
        image *= step.astype(b.dtype)
        residual -= image
        x += np.multiply(direction, step.astype(b.dtype), out=image)
        preconditioned = precondition(residual)
        previous, size = size, _dots(residual, preconditioned)
        ratio = np.divide(size, previous, out=np.zeros_like(size), where=active).clip(0)
        direction *= ratio.astype(b.dtype)
        direction += preconditioned
        steps.append(step)
        ratios.append(ratio)
    raise ConvergenceError(
        "The iterative solver did not converge: the noise is too small beside the prior's "
        "variance. Give a larger noise_sd, or use a Matern prior with a whole nu."
    )


def _dots(a: Array, b: Array) -> Array:
    """Column by column. Runs of rows are summed apart, so that single precision is enough."""
    whole = len(a) - len(a) % 256
    shape = -1, 256, a.shape[1]
    runs = np.einsum("rij,rij->rj", a[:whole].reshape(shape), b[:whole].reshape(shape))
    return np.asarray(runs.sum(axis=0, dtype=float) + np.einsum("ij,ij->j", a[whole:], b[whole:]))
