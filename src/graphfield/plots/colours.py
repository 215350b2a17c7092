"""Colour scales and their keys. All can be told apart with any common colour blindness."""

from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Array
from graphfield.errors import require
from graphfield.plots.canvas import literal, plain_log_ticks

_OKABE_ITO = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#f0e442"
_PETROFF = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#a96b59"),
    *("#e76300", "#b9ac70", "#92dadd", "#94a4a2", "#717581"),
)
_TAILS, _TRIMMED_FROM = 0.005, 200
_LOG_RATIO = 8.0


class Ramp:
    """Numbers as shades. A few extreme values do not get to use up the whole range."""

    def __init__(self, values: Array, name: str, label: str, *, ratios: bool = False) -> None:
        """With `ratios`, positive values that span a wide range get a log scale."""
        colors, cm = (require(f"matplotlib.{module}", "plot") for module in ("colors", "cm"))
        tail = _TAILS if len(values) >= _TRIMMED_FROM else 0
        low, high = np.quantile(values[np.isfinite(values)], [tail, 1 - tail])
        if high - low <= 1e-9 * abs(high):  # Rounding error is no pattern.
            low, high = low - (0.1 * abs(low) or 1), high + (0.1 * abs(high) or 1)
        self._log = ratios and 0 < _LOG_RATIO * low < high
        norm = (colors.LogNorm if self._log else colors.Normalize)(low, high)
        self._scale, self._range, self._label = cm.ScalarMappable(norm, name), (low, high), label

    def colours(self, values: Array) -> Array:
        """RGBA for each value, transparent for NaN."""
        return np.asarray(self._scale.to_rgba(np.clip(values, *self._range)))

    def explain(self, ax: Any, values: Array) -> None:
        """Put a colour bar under the axes, pointed where values lie beyond it."""
        below, above = (values < self._range[0]).any(), (values > self._range[1]).any()
        extend = ("neither", "min", "max", "both")[below + 2 * above]
        shape = {"location": "bottom", "shrink": 0.75, "aspect": 30, "pad": 0.01}
        bar = ax.figure.colorbar(self._scale, ax=ax, extend=extend, label=self._label, **shape)
        if self._log:
            plain_log_ticks(bar.ax.xaxis)
        else:
            bar.ax.locator_params(nbins=6)


class Palette:
    """Classes as colours. Where they are too many, the rarest share one."""

    def __init__(self, classes: pd.Index, labels: pd.Series) -> None:
        colours = _OKABE_ITO if len(classes) <= len(_OKABE_ITO) else _PETROFF
        self._named, self._names = classes, [literal(name) for name in classes]
        if len(classes) > len(colours):
            counts = labels.value_counts().reindex(classes, fill_value=0)
            self._named = counts.nlargest(len(colours) - 1).index
            others = f"{len(classes) - len(self._named):,} other classes"
            self._names = [*map(literal, self._named), others]
        self._rgba = require("matplotlib.colors", "plot").to_rgba_array(colours[: len(self._names)])

    def colours(self, labels: Any) -> Array:
        """RGBA for each label, transparent where it is missing."""
        rgba = self._rgba[self._named.get_indexer(pd.Index(labels, dtype=object))]
        return np.where(pd.isna(labels)[:, None], 0.0, rgba)

    def explain(self, ax: Any, labels: Any) -> None:
        """Put a legend under the axes."""
        patch = require("matplotlib.patches", "plot").Patch
        columns = int(np.clip(66 // (max(map(len, self._names)) + 6), 1, 5))
        ax.legend(
            [patch(color=colour) for colour in self._rgba],
            self._names,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            ncols=columns,
            frameon=False,
            fontsize=9,
            handlelength=1,
        )
