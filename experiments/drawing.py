"""The look that the figures share."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray


def panels(columns: int = 1, rows: int = 1, **sharing: Any) -> tuple[Figure, list[Axes]]:
    """Return a figure and its axes, row by row."""
    size = (6.0, 4.0) if columns == 1 else (min(4.6 * columns, 10.5), 3.2 * rows + 0.4)
    figure = Figure(size, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def shades(count: int) -> NDArray:
    """Return colours for the ordered values of one parameter."""
    return colormaps["viridis"](np.linspace(0, 0.85, count))


def legend(ax: Axes, **options: Any) -> None:
    ax.legend(frameon=False, fontsize="small", **options)
