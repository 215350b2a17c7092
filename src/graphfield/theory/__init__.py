"""What a prior implies before any data: kernels on trees, learning curves and rates.

Kernels and learning curves follow Sollich & Coti, the cavity method Urry & Sollich, and the rates
Kirichenko & van Zanten. Every prior here has all of its parameters fixed.
"""

from graphfield.theory.curves import learning_curve
from graphfield.theory.ensemble import Ensemble
from graphfield.theory.exact import bayes_error, neighbor_correlation
from graphfield.theory.limits import constant_error, independent_error, large_p_error
from graphfield.theory.rates import (
    contraction_rate,
    smooth_coefficients,
    smooth_function,
    sobolev_norm,
)
from graphfield.theory.trees import (
    kesten_mckay,
    loop_threshold,
    tree_kernel,
    tree_log_kernel,
    tree_log_shells,
    tree_walk,
)

__all__ = [
    "Ensemble",
    "bayes_error",
    "constant_error",
    "contraction_rate",
    "independent_error",
    "kesten_mckay",
    "large_p_error",
    "learning_curve",
    "loop_threshold",
    "neighbor_correlation",
    "smooth_coefficients",
    "smooth_function",
    "sobolev_norm",
    "tree_kernel",
    "tree_log_kernel",
    "tree_log_shells",
    "tree_walk",
]
