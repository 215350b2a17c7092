"""Predicted seconds on a nominal two-core machine.

They are never measured at run time, so that the same input takes the same path everywhere. Only
their ratios matter, and those only to within a factor of two or so.
"""

FLOP = 2.5e-11
"""One operation in a large matrix product."""

LINE = 1e-9
"""One cache line touched by a sparse kernel."""

COMPILED = 0.6
"""Loading the compiled kernels."""


def block_seconds(m: int) -> float:
    """Scaling and factorising the covariance of m observations."""
    return 2e-4 + 8e-9 * m * m + FLOP * m**3 / 2


def factor_seconds(n: int, work: float, size: float) -> float:
    """A sparse factorisation of so many operations and numbers, and a solve with it."""
    return 3e-4 + 0.7 * FLOP * work + LINE * (2 * size + 200 * n)
