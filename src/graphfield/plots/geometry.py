"""The picture behind a graph's dimension."""

from typing import Any

import numpy as np

from graphfield.geometry import Dimension
from graphfield.plots.canvas import BLUE, ORANGE, chart_axes


def plot_dimension(dimension: Dimension, ax: Any = None) -> Any:
    """Draw λ_i against i/n on log scales, with the fitted line, and return the axes."""
    ax = chart_axes(ax)
    ranks, values, fitted = dimension.ranks, dimension.eigenvalues, dimension.fitted
    shares = ranks / dimension.n_nodes
    used = (ranks >= fitted.start) & (ranks < fitted.stop)
    name = "eigenvalues" if dimension.exact else "estimated eigenvalues"
    ax.loglog(shares[used], values[used], ".", color=BLUE, label=f"{name}, fitted")
    ax.loglog(shares[~used], values[~used], ".", color="0.7", label="left out")

    ends = np.array([ranks[used].min(initial=fitted[-1]), fitted[-1]]) / dimension.n_nodes
    label = f"slope {dimension.slope:.2f}, R² {dimension.r_squared:.3f}"
    ax.loglog(ends, np.exp(dimension.intercept) * ends**dimension.slope, color=ORANGE, label=label)

    caveat = "" if dimension.on_a_line else ", but the points are not on a line"
    ax.set(xlabel="rank over nodes, $i/n$", ylabel=r"eigenvalue, $\lambda_i$")
    ax.set_title(f"Dimension r = {dimension.r:.2f}{caveat}")
    ax.legend(loc="upper left", frameon=False)
    return ax
