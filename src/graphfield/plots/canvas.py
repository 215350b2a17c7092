"""Matplotlib figures: making them, putting users' text on them, and saving them."""

from pathlib import Path
from typing import Any

from graphfield.errors import InputError, require
from graphfield.io.atomic import replacing

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#d4d4d4"
CHART = 5.2, 3.9
"""The size of one chart, in inches."""

DPI = 170
_FORMATS = ".png", ".svg", ".pdf", ".jpg", ".jpeg"
_LONGEST_LABEL = 32


def new_figure(size: tuple[float, float] = CHART, *, shown: bool) -> Any:
    """A figure. One that is to be `shown` belongs to pyplot; others need no display."""
    if shown:
        return require("matplotlib.pyplot", "plot").figure(figsize=size, layout="constrained")
    return require("matplotlib.figure", "plot").Figure(figsize=size, layout="constrained")


def chart_axes(ax: Any) -> Any:
    """The axes given, or new ones to be shown, with a plain frame."""
    ax = new_figure(shown=True).subplots() if ax is None else ax
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(value: Any) -> str:
    r"""A user's text as a label: one short line, in which $ starts no formula.

    >>> print(literal("$5\nto $9"))
    \$5 to \$9
    """
    text = "".join(letter if letter.isprintable() else " " for letter in str(value))
    if len(text) > _LONGEST_LABEL:
        text = text[: _LONGEST_LABEL - 1] + "…"
    # A legend hides labels that start with an underscore.
    return (" " * text.startswith("_") + text).replace("$", r"\$")


def plain_log_ticks(axis: Any) -> None:
    """Label a log axis 0.2, 0.5, 1, 2 and so on, or by decades where it spans many."""
    ticker = require("matplotlib.ticker", "plot")
    low, high = axis.get_view_interval()
    axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,)))
    axis.set_major_formatter(lambda value, _: f"{value:,g}")
    axis.set_minor_locator(ticker.NullLocator())


def check_picture_path(path: Path) -> None:
    """Refuse a picture that `save_picture` could not write."""
    require("matplotlib", "plot")
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"Cannot write {path}: end its name in .png, .svg, .pdf or .jpg.")


def save_picture(figure: Any, path: Path) -> None:
    """Write a figure whole or not at all, in the format that the name ends in."""
    with replacing(path) as draft:
        figure.savefig(draft, dpi=DPI)
