"""A posterior on its graph: what was observed, the estimate, and how uncertain that is."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphfield.plots.canvas import new_figure
from graphfield.plots.colours import Palette, Ramp
from graphfield.plots.nodes import NodeMap
from graphfield.plots.places import find_places

if TYPE_CHECKING:
    from graphfield.posterior.core import Posterior


def plot_posterior(posterior: Posterior, positions: Any = None) -> Any:
    """Draw the estimate and its uncertainty on the graph, and return the Matplotlib figure.

    Args:
        posterior: The result of `gf.fit`.
        positions: Pairs of coordinates or Shapely geometries: an array in node order, or a
            DataFrame, GeoDataFrame or mapping keyed by id. Without them the graph's own are used,
            or else a layout is computed.
    """
    panels = Panels(posterior, positions)
    width, height = panels.map.size
    figure = new_figure((2 * width, height), shown=True)
    left, right = figure.subplots(1, 2)
    panels.estimate(left)
    panels.uncertainty(right)
    if caveat := panels.map.places.caveat:
        figure.supxlabel(caveat, fontsize=9, color="#555555")
    return figure


class Panels:
    """The pictures of one posterior, each drawn on axes of the caller's."""

    def __init__(self, posterior: Posterior, positions: Any) -> None:
        self._posterior, self._frame = posterior, posterior.to_frame()
        self._rates = posterior.classes is None and "predictive_sd" not in self._frame
        self.map = NodeMap(posterior.graph, find_places(posterior.graph, positions))

    def observed(self, ax: Any) -> None:
        """The data in the colours of the estimate, pooled where a node has several rows."""
        rows = self._posterior.loo()
        nodes = self._posterior.graph.nodes.get_indexer(rows.index)
        rows = rows.set_axis(nodes)
        if self._posterior.classes is not None:
            pairs = pd.DataFrame({"node": nodes, "label": rows["observed"].to_numpy(object)})
            by_frequency = pairs.value_counts().reset_index()
            pooled = by_frequency.drop_duplicates("node").set_index("node")["label"]
        else:
            sizes = rows["expected"] / rows["mean"] if self._rates else pd.Series(1.0, nodes)
            pooled = rows["observed"].groupby(level=0).sum() / sizes.groupby(level=0).sum()
        self._draw(ax, self._scale, pooled.reindex(range(len(self._frame))), "Observed")

    def estimate(self, ax: Any) -> None:
        """The posterior mean, or the most probable class."""
        column = "mean" if self._posterior.classes is None else "label"
        self._draw(ax, self._scale, self._frame[column], "Estimate")

    def uncertainty(self, ax: Any) -> None:
        """The posterior sd, or the probability that the class is another."""
        if self._posterior.classes is None:
            values, label = self._frame["sd"], "standard deviation of the estimate"
            span = values.to_numpy()
        else:
            values = 1 - self._frame.drop(columns="label").max(axis=1)
            label = "probability that the class is wrong"
            span = np.array([0, 1 - 1 / len(self._posterior.classes)])  # from certain to a guess
        scale = Ramp(span, "magma_r", label, ratios=self._rates)
        self._draw(ax, scale, values, "Uncertainty")

    def suggested(self, ax: Any, ids: pd.Index) -> None:
        """These nodes, numbered in order, on the bare graph."""
        self.map.paint(ax, np.zeros((len(self._frame), 4)), "Where to measure next")
        self.map.mark(ax, self._posterior.graph.nodes.get_indexer(ids).tolist())

    @cached_property
    def _scale(self) -> Ramp | Palette:
        if self._posterior.classes is not None:
            return Palette(self._posterior.classes, self._frame["label"])
        label = "rate" if self._rates else "value"
        return Ramp(self._frame["mean"].to_numpy(), "viridis", label, ratios=self._rates)

    def _draw(self, ax: Any, scale: Ramp | Palette, column: pd.Series, title: str) -> None:
        values = column.to_numpy()
        self.map.paint(ax, scale.colours(values), title)
        scale.explain(ax, values)
