"""The eigenvalue approximation to a learning curve, from arrays alone."""

import numpy as np
from scipy.optimize import brentq

from graphfield.arrays import Array

_SMALLEST = 1e-280  # An error below this share of the prior variance counts as zero.


def eigenvalue_error(
    eigenvalues: Array, n: float, noise_variance: float, weights: Array | float = 1.0
) -> float:
    """Return the root of ε = Σ_k w_k μ_k / (1 + n μ_k / (ε + σ²)).

    On a graph of V nodes, the μ_k ≥ 0 are the eigenvalues of C/V and n counts observations. For
    a spectral density they are values of C's spectrum, the w_k are the weights of a quadrature
    and n is the number of observations per node. Without noise ε = 0 once n reaches the rank.

    >>> round(eigenvalue_error(np.full(10, 0.1), n=4, noise_variance=0.0), 12)
    0.6
    """
    masses = weights * eigenvalues
    total = float(masses.sum())
    if total == 0 or n == 0:
        return total
    # In units of the prior variance, and in logs, as the root can lie at any order of magnitude.
    shares, rates, noise = masses / total, n * eigenvalues / total, noise_variance / total

    def excess(log_error: float) -> float:
        effective = np.exp(log_error) + noise
        return float(np.log(np.sum(shares / (effective + rates))) + np.log(effective) - log_error)

    lowest = np.log(_SMALLEST)
    if excess(lowest) <= 0:
        return 0.0
    return total * float(np.exp(brentq(excess, lowest, 1.0, xtol=1e-14)))


def mismatched_error(
    eigenvalues: Array,
    n: float,
    noise_variance: float,
    teacher_variances: Array,
    teacher_noise_variance: float,
    weights: Array | float = 1.0,
) -> float:
    """Return the approximate error when the truth has variance t_k along the kth eigenvector.

    With ε from `eigenvalue_error`, σ² > 0, the true noise τ² and the share
    u_k = 1 / (1 + n μ_k / (ε + σ²)) of each mode that remains unlearned, it is

        (Σ_k w_k t_k u_k² + τ² γ) / (1 − γ),   γ = Σ_k w_k μ_k u_k (1 − u_k) / (ε + σ²).

    >>> mu = np.array([0.7, 0.3])
    >>> round(mismatched_error(mu, 3, 0.1, mu, 0.1) / eigenvalue_error(mu, 3, 0.1), 12)
    1.0
    """
    effective = eigenvalue_error(eigenvalues, n, noise_variance, weights) + noise_variance
    unlearned = effective / (effective + n * eigenvalues)
    feedback = np.sum(weights * eigenvalues * unlearned * (1 - unlearned)) / effective
    bias = np.sum(weights * teacher_variances * unlearned**2)
    return float((bias + teacher_noise_variance * feedback) / (1 - feedback))
