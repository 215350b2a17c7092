"""The published priors' posterior mean by the textbook formula, independent of `gf.fit`.

With every node observed under unit noise, the coefficients z = Uᵀ y are independent, and c can be
integrated on a fine grid. That allows more draws and larger graphs than fitting does.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

import graphfield as gf

LOG_C = np.arange(-4, 9, 0.025)


def squared_errors(
    eigenvalues: NDArray, beta: float, r: float, alpha: float | None, draws: int = 100
) -> NDArray:
    """Return ‖posterior mean − f‖ₙ² for each draw of the noise.

    The prior is `Power.published(alpha, r)`, or without an `alpha` `Exponential.published(r)`.
    """
    n, c = len(eigenvalues), np.exp(LOG_C)[:, None]
    stretch = (n / c) ** (2 / r)
    if alpha is None:
        prior = n * np.exp(-stretch * eigenvalues)
    else:
        prior = (stretch * (eigenvalues + n**-2.0)) ** -(alpha + r / 2)
    truth = np.sqrt(n) * gf.theory.smooth_coefficients(n, beta, r)
    z = truth + np.random.default_rng(n).standard_normal((draws, n))
    log_evidence = -(np.log1p(prior).sum(axis=1) + z**2 @ (1 / (1 + prior)).T) / 2
    weights = softmax(log_evidence + LOG_C - np.exp(LOG_C), axis=1)
    mean = weights @ (prior / (1 + prior)) * z
    return np.mean((mean - truth) ** 2, axis=1)
