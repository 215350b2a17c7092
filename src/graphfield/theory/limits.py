"""Learning curves in closed form, for the roughest and the smoothest kernels of unit variance."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gamma

from graphfield.arrays import Array
from graphfield.errors import InputError
from graphfield.theory.checks import integer, number, numbers
from graphfield.theory.counts import remaining_variance
from graphfield.theory.trees import spectral_radius, tree_log_shells


def independent_error(density: ArrayLike, noise_sd: float, size: int | None = None) -> Array:
    """Return the exact learning curve of independent nodes, the limit a → ∞.

    It is E[1 / (1 + m/σ²)], where a node's number of observations m is Binomial(n, 1/V) on a
    graph of V = `size` nodes with n = round(V · density), and Poisson(density) without a size.

    >>> independent_error([1], noise_sd=0).round(4).tolist()  # exp(−density)
    [0.3679]
    """
    densities = numbers("density", density)
    noise_variance = number("noise_sd", noise_sd) ** 2
    size = None if size is None else integer("size", size, 1)
    errors = [remaining_variance(np.ones(1), nu, noise_variance, size) for nu in densities.flat]
    return np.reshape(errors, densities.shape)


def constant_error(n: ArrayLike, noise_sd: float) -> Array:
    """Return 1 / (1 + n/σ²), the learning curve of a constant function after n observations.

    It is the limit p → ∞ on a connected regular graph, but a poor guide at any finite p: the
    other modes, however small, add a factor that grows like ln n.

    >>> constant_error([0, 3], noise_sd=1).tolist()
    [1.0, 0.25]
    """
    counts = numbers("n", n)
    noise_variance = number("noise_sd", noise_sd) ** 2
    return np.divide(
        noise_variance, noise_variance + counts, out=np.ones_like(counts), where=counts > 0
    )


def large_p_error(degree: int, a: float, p: int, noise_sd: float, density: ArrayLike) -> Array:
    """Return the tail of the eigenvalue approximation on the regular tree as p → ∞.

    For ε ≪ σ², ε ≈ (ln w)^(3/2) / (Γ(5/2) w), where w = density · m / σ² and m, the largest
    eigenvalue of the normalised kernel, grows like (p/a)^(3/2). The law sets in slowly: expect
    10% at p/a = 1,000.

    >>> f"{large_p_error(3, a=2, p=2000, noise_sd=0.3, density=10):.2e}"
    '5.18e-05'
    """
    degree, a, p = integer("degree", degree, 3), number("a", a, 2), integer("p", p, 1)
    noise_variance = number("noise_sd", noise_sd, strict=True) ** 2
    densities = numbers("density", density)
    log_variance = float(tree_log_shells(degree, a, p, 0))
    largest = math.exp(p * math.log1p((spectral_radius(degree) - 1) / a) - log_variance)
    w = densities * largest / noise_variance
    if (w <= 1).any():
        raise InputError(
            f"This law describes the tail of the curve: density must be well above "
            f"{noise_variance / largest:.3g}, not {densities.min():g}."
        )
    return np.asarray(np.log(w) ** 1.5 / (gamma(2.5) * w))
