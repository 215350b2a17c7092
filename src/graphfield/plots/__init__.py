"""Pictures of a fit. They need the extra ``plot``, and load Matplotlib when they are drawn."""

from graphfield.plots.coordinates import layout
from graphfield.plots.diagnostics import (
    plot_calibration,
    plot_held_out,
    plot_hyperparameters,
    plot_learning_curve,
)
from graphfield.plots.posterior import plot_posterior

__all__ = [
    "layout",
    "plot_calibration",
    "plot_held_out",
    "plot_hyperparameters",
    "plot_learning_curve",
    "plot_posterior",
]
