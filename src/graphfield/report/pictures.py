"""The report's pictures, each with the words that explain it."""

import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any

import pandas as pd

from graphfield import plots
from graphfield.errors import require
from graphfield.plots.canvas import CHART, DPI, new_figure
from graphfield.plots.posterior import Panels
from graphfield.posterior.core import Posterior

# Text stays text, so that the browser finds a font for any script. The salt fixes the SVG's ids.
_SVG = {"svg.fonttype": "none", "svg.hashsalt": "graphfield", "svg.image_inline": True}


@dataclass(frozen=True)
class Picture:
    """An image as a data URI."""

    name: str
    source: str
    caption: str


def maps(posterior: Posterior, panels: Panels, suggested: pd.Index) -> Iterator[Picture]:
    """The estimate, its uncertainty, the data and the suggested nodes, on the graph."""
    drawn = partial(_drawn, size=panels.map.size)
    kind = "mean" if posterior.classes is None else "most probable class"
    yield drawn("Estimate", panels.estimate, f"The {kind} at every node, observed or not.")
    yield drawn("Uncertainty", panels.uncertainty, "The darker a node, the less is known of it.")
    if len(posterior.loo()):
        caption = "The data, in the colours of the estimate. Grey means unobserved."
        yield drawn("Observed", panels.observed, caption)
    if len(suggested):
        caption = "The nodes whose observation would help most, by their rank in the table below."
        yield drawn("Where to measure next", partial(panels.suggested, ids=suggested), caption)


def checks(posterior: Posterior) -> Iterator[Picture]:
    """How well the observations are predicted when they are held out."""
    if not len(posterior.loo()):
        return
    caption = (
        "Is the stated uncertainty honest? Below the grey band the fit is too sure of itself; "
        "above it, too cautious."
    )
    yield _drawn("Calibration", partial(plots.plot_calibration, posterior), caption)
    if posterior.classes is None:
        caption = "Each observation against its prediction. The nearer the line, the better."
        yield _drawn("Held-out predictions", partial(plots.plot_held_out, posterior), caption)


def learning_curve(posterior: Posterior) -> Picture:
    """How much further observations would bring."""
    caption = "The uncertainty of a typical node, as expected with more data."
    return _drawn("Learning curve", partial(plots.plot_learning_curve, posterior, None), caption)


def hyperparameters(posterior: Posterior) -> Iterator[Picture]:
    """The posteriors of the hyperparameters, where they have any."""
    if count := len(posterior.hyperparameter_draws):
        figure = new_figure((2 * CHART[0], 2.2 * (1 + (count - 1) // 4)), shown=False)
        plots.plot_hyperparameters(posterior, figure)
        caption = "The values of the model's own settings that the data support."
        yield Picture("Hyperparameters", _as_uri(figure), caption)


def _drawn(
    name: str, draw: Callable[[Any], Any], caption: str, size: tuple[float, float] = CHART
) -> Picture:
    figure = new_figure(size, shown=False)
    ax = figure.subplots()
    draw(ax)
    ax.set_title(name, loc="left", fontweight="bold")
    return Picture(name, _as_uri(figure), caption)


def _as_uri(figure: Any) -> str:
    buffer = BytesIO()
    with require("matplotlib", "plot").rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(buffer, format="svg", dpi=DPI, metadata=metadata)
    return f"data:image/svg+xml;base64,{b64encode(buffer.getvalue()).decode()}"
