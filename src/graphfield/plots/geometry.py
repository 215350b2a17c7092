"""The picture behind a graph's dimension."""

from typing import Any

import numpy as np

from graphfield.errors import require
from graphfield.geometry import Dimension


def plot_dimension(dimension: Dimension, ax: Any = None) -> Any:
    """Draw λ_i against i/n on log scales, with the fitted line, and return the axes."""
    if ax is None:
        _, ax = require("matplotlib.pyplot", "plot").subplots(layout="constrained")
    ranks, values, fitted = dimension.ranks, dimension.eigenvalues, dimension.fitted
    shares = ranks / dimension.n_nodes
    used = (ranks >= fitted.start) & (ranks < fitted.stop)
    name = "eigenvalues" if dimension.exact else "estimated eigenvalues"
    ax.loglog(shares[used], values[used], ".", color="C0", label=f"{name}, fitted")
    ax.loglog(shares[~used], values[~used], ".", color="0.7", label="left out")

    ends = np.array([ranks[used].min(initial=fitted[-1]), fitted[-1]]) / dimension.n_nodes
    label = f"slope {dimension.slope:.2f}, R² {dimension.r_squared:.3f}"
    ax.loglog(ends, np.exp(dimension.intercept) * ends**dimension.slope, color="C3", label=label)

    caveat = "" if dimension.on_a_line else ", but the points are not on a line"
    ax.set(xlabel="$i/n$", ylabel=r"$\lambda_i$", title=f"Dimension r = {dimension.r:.2f}{caveat}")
    ax.legend(loc="upper left", frameon=False)
    return ax
