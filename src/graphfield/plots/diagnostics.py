"""Charts that say how far a fit can be trusted, and what more data would bring."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphfield.errors import InputError, require
from graphfield.plots.canvas import BLUE, GREY, chart_axes, literal, new_figure, plain_log_ticks

if TYPE_CHECKING:
    from graphfield.posterior.core import Posterior

_IDEAL = {"color": "#555555", "linestyle": "--", "linewidth": 1}
_MOST_BINS, _PER_BIN, _PER_ROW = 10, 20, 4

_COSTLY_NODES, _FEW_STEPS = 20_000, np.array([0, 0.25, 0.5, 1])
"""On a large graph each forecast takes a fit of its own. These powers of 4 times the present
observations are where `forecast` simulates first, so it needs no others to interpolate."""


def plot_calibration(posterior: Posterior, ax: Any = None) -> Any:
    """Draw how often held-out predictions are right against how often they claim to be.

    Numbers and counts get the coverage of their intervals, and classes the accuracy of the most
    probable one. The band is where chance keeps a calibrated fit 19 times in 20. Returns the axes.
    """
    rows, ax = _held_out(posterior), chart_axes(ax)
    if posterior.classes is None:
        claimed, trials = np.linspace(0, 1, 101), float(len(rows))
        reach = np.sort(np.abs(2 * rows["pit"].to_numpy() - 1))
        found, marker = np.searchsorted(reach, claimed, side="right") / trials, ""
        ax.set(xlabel="probability of the interval", ylabel="held-out values inside it")
    else:
        confidence = rows.filter(regex="^p_").max(axis=1).to_numpy()
        right = (rows["label"] == rows["observed"]).to_numpy()
        count = int(np.clip(len(rows) // _PER_BIN, 1, _MOST_BINS))
        bins, trials = np.array_split(np.argsort(confidence), count), len(rows) / count
        claimed, found = (np.array([x[at].mean() for at in bins]) for x in (confidence, right))
        marker = "o"
        ax.set(xlabel="probability of the predicted class", ylabel="held-out labels that match")
    ideal = np.linspace(0, 1, 201)
    chance = 1.96 * np.sqrt(ideal * (1 - ideal) / trials)
    ax.plot(claimed, found, color=BLUE, marker=marker, label="this fit", zorder=3, clip_on=False)
    ax.plot(ideal, ideal, label="ideal", **_IDEAL)
    ax.fill_between(ideal, ideal - chance, ideal + chance, color=GREY, lw=0, label="within chance")
    percent = require("matplotlib.ticker", "plot").PercentFormatter
    ax.xaxis.set_major_formatter(percent(1))
    ax.yaxis.set_major_formatter(percent(1))
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.legend(loc="upper left", frameon=False)
    return ax


def plot_held_out(posterior: Posterior, ax: Any = None) -> Any:
    """Draw each number or count against its prediction from all the others. Returns the axes."""
    if posterior.classes is not None:
        raise InputError("Classes have no numbers to draw. Use gf.plots.plot_calibration.")
    rows, ax = _held_out(posterior), chart_axes(ax)
    predicted, n = rows["expected" if "expected" in rows else "mean"], len(rows)
    size, alpha = np.clip(600 / np.sqrt(n), 2, 30), np.clip(20 / np.sqrt(n), 0.1, 0.8)
    ax.scatter(predicted, rows["observed"], size, BLUE, alpha=alpha, lw=0, rasterized=n > 500)
    ax.axline((predicted.mean(),) * 2, slope=1, label="observed = predicted", **_IDEAL)
    ax.set(xlabel="predicted from the other observations", ylabel="observed")
    ax.legend(loc="lower right", edgecolor="none")
    return ax


def plot_hyperparameters(posterior: Posterior, figure: Any = None) -> Any:
    """Draw the posterior of each hyperparameter that was integrated over. Returns the figure."""
    draws = posterior.hyperparameter_draws
    if not draws:
        raise InputError(
            "Every hyperparameter is fixed or plugged in, so none has a posterior to draw. Leave "
            "some free, and fit with inference='hierarchical'."
        )
    columns, rows = min(len(draws), _PER_ROW), math.ceil(len(draws) / _PER_ROW)
    if figure is None:
        figure = new_figure((3.0 * columns, 2.4 * rows), shown=True)
    for at, (name, values) in enumerate(draws.items(), 1):
        ax = chart_axes(figure.add_subplot(rows, columns, at))
        low, high = np.quantile(values, [0.001, 0.999])
        if 0 < 10 * low < high and high > 1:
            ax.hist(values, np.geomspace(low, high, 31), color=BLUE)
            ax.set_xscale("log")
            plain_log_ticks(ax.xaxis)
        else:
            ax.hist(values, 30, range=(low, high), color=BLUE)
            ax.locator_params(axis="x", nbins=4)
        ax.set(xlabel=literal(name), yticks=[])
        ax.spines["left"].set_visible(False)
    return figure


def plot_learning_curve(posterior: Posterior, extra: Any = None, ax: Any = None) -> Any:
    """Draw the typical sd expected after further observations at random nodes. Returns the axes.

    `extra` lists their numbers. By default they run up to three times as many as there are now.
    """
    if extra is None:
        now = max(len(posterior.loo()) or len(posterior.graph) // 3, 4)
        steps = _FEW_STEPS if len(posterior.graph) > _COSTLY_NODES else np.linspace(0, 1, 9)
        extra = np.unique(np.rint(now * 4**steps).astype(int) - now)
    extra = np.sort(np.ravel(extra))
    error, ax = np.sqrt(posterior.forecast(extra)), chart_axes(ax)
    ax.plot(extra, error, "o:", color=BLUE, markersize=5, clip_on=False)
    ax.set(xlabel="further observations, at random nodes", ylabel=error_name(posterior))
    ax.set_ylim(0, 1.08 * error.max())
    ax.locator_params(axis="x", integer=True, nbins=6)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    return ax


def error_name(posterior: Posterior) -> str:
    """What the root of `Posterior.forecast` measures, in words."""
    if posterior.classes is not None:
        return "typical sd of the class scores"
    measured = "predictive_sd" in posterior.predict([])
    return "typical sd" if measured else "typical sd of the log rate or log odds"


def _held_out(posterior: Posterior) -> pd.DataFrame:
    rows = posterior.loo()
    if not len(rows):
        raise InputError("The fit has no observations, so none can be held out. Fit it to data.")
    return rows
