"""Preconditioned conjugate gradients on blocks of columns, with Lanczos quadrature."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh_tridiagonal

from graphfield.arrays import Array
from graphfield.errors import ConvergenceError
from graphfield.linalg.blocks import dots, map_blocks, mix, zero_block

_MAX_ITERATIONS = 3_000

_LEAST = 0.9
"""No eigenvalue of P⁻¹ B is smaller: B ≥ P, but for the error of a product."""


class Solution(NamedTuple):
    """B⁻¹ b, and what the Lanczos recurrence that found it says of B."""

    x: Array
    residual: Array
    log_quadratures: Array
    """For a column b drawn from N(0, P), an unbiased estimate of log det B − log det P."""


def conjugate_gradients(
    product: Callable[[Array], Array],
    precondition: Callable[[Array], Array],
    b: Array,
    relative: float,
    leftover: float,
) -> Solution:
    """Solve B x = b, until in each column the squared error in B's norm is below relative · bᵀ x,
    and the residual's rᵀ P⁻¹ r is below leftover · bᵀ x.

    Both functions take a block and return a new one. The error is bounded by Gauss–Radau
    quadrature, in Meurant and Tichý's recurrence.
    """
    parts = map_blocks(lambda block: _solve(product, precondition, block, relative, leftover), b)
    return Solution(*(np.hstack(same)[..., : b.shape[1]] for same in zip(*parts, strict=True)))


def _solve(
    product: Callable[[Array], Array],
    precondition: Callable[[Array], Array],
    residual: Array,
    relative: float,
    leftover: float,
) -> Solution:
    x, direction = (zero_block(len(residual), residual.dtype) for _ in range(2))
    direction[:] = precondition(residual)
    norms = size = dots(residual, direction)
    energy, ones = np.zeros_like(size), np.ones_like(size)
    radau, active = ones / _LEAST, size > 0
    steps: list[Array] = []
    ratios: list[Array] = []
    for _ in range(_MAX_ITERATIONS):
        active &= (radau * size > relative * energy) | (size > leftover * energy)
        if not active.any():
            recurrences = np.reshape([steps, ratios], (2, -1, len(size))).T
            logs = [_log_quadrature(*recurrence.T) for recurrence in recurrences]
            return Solution(x, residual, norms * logs)
        image = product(direction)
        curvature = dots(direction, image)
        if not np.all(curvature[active] > 0):
            break
        step = np.divide(size, curvature, out=np.zeros_like(size), where=active)
        energy += step * size
        mix(step, direction, ones, x)
        mix(-step, image, ones, residual)
        preconditioned = precondition(residual)
        previous, size = size, dots(residual, preconditioned)
        ratio = np.divide(size, previous, out=np.zeros_like(size), where=active).clip(0)
        mix(ones, preconditioned, ratio, direction)
        gap = radau - step
        radau = np.divide(gap, _LEAST * gap + ratio, out=ones / _LEAST, where=gap > 0)
        steps.append(step)
        ratios.append(ratio)
    raise ConvergenceError(
        "The iterative solver did not converge: the noise is too small beside the prior's "
        "variance. Give a larger noise_sd, or use a Matern prior with a whole nu."
    )


def _log_quadrature(steps: Array, ratios: Array) -> float:
    """The first entry of the logarithm of the Lanczos matrix."""
    steps, ratios = steps[steps > 0], ratios[steps > 0]
    if not len(steps):
        return 0.0
    diagonal = 1 / steps + np.concatenate([[0], (ratios / steps)[:-1]])
    values, vectors = eigh_tridiagonal(diagonal, (np.sqrt(ratios) / steps)[:-1])
    return float(vectors[0] ** 2 @ np.log(values))
