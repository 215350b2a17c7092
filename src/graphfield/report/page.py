"""Put the summary, the pictures and the advice on one page."""

import math
from collections.abc import Iterator
from importlib.resources import files
from itertools import groupby
from typing import Any

import pandas as pd

from graphfield.errors import require
from graphfield.io.atomic import check_writable, replacing
from graphfield.io.files import FilePath
from graphfield.plots.posterior import Panels
from graphfield.posterior.core import Posterior
from graphfield.report import pictures
from graphfield.report.advice import next_nodes

_FIRST_DETAIL = "Model"
"""The summary's sections before this one open the page. The others close it."""


def check_report_path(path: FilePath) -> None:
    """Refuse a report that could not be written, before any work is spent on it."""
    require("matplotlib", "plot")
    require("jinja2", "plot")
    check_writable(path)


def write_report(
    posterior: Posterior, path: FilePath, positions: Any = None, target: str | None = None
) -> None:
    """Write a page that needs no other file, no script and no network.

    `positions` are as in `gf.plots.plot_posterior`, and `target` names what was estimated.
    """
    check_report_path(path)
    panels, advice = Panels(posterior, positions), next_nodes(posterior)
    sections = list(_sections(posterior.summary()))
    split = [heading for heading, _ in sections].index(_FIRST_DETAIL)
    jinja2 = require("jinja2", "plot")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = files("graphfield.report").joinpath("page.html").read_text("utf-8")
    page = environment.from_string(template).render(
        title="Estimate on a graph" if target is None else f"Estimate of {target}",
        headlines=sections[:split],
        details=sections[split:],
        caveat=panels.map.places.caveat,
        maps=list(pictures.maps(posterior, panels, advice.index)),
        checks=list(pictures.checks(posterior)),
        learning_curve=pictures.learning_curve(posterior),
        hyperparameters=list(pictures.hyperparameters(posterior)),
        advice=_readable(advice),
    )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", errors="replace")


def _readable(advice: pd.DataFrame) -> pd.DataFrame:
    """The estimates as text, with as many digits as their uncertainty warrants."""
    if "label" in advice:
        probability = advice.filter(regex="^p_").max(axis=1)
        return advice[["label"]].assign(probability=probability.map("{:.0%}".format))
    least = advice["sd"].min()
    decimals = max(1 - math.floor(math.log10(least)), 0) if 0 < least < math.inf else 2
    return advice[["mean", "sd", "lower", "upper"]].map(lambda value: f"{value:,.{decimals}f}")


def _sections(summary: str) -> Iterator[tuple[str, list[tuple[bool, str]]]]:
    r"""Each heading with its blocks: tables, whose cells are two spaces apart, and prose.

    >>> list(_sections("Model\n  It is\n  smooth.\n  nu  2"))
    [('Model', [(False, '  It is\n  smooth.'), (True, '  nu  2')])]
    """
    for section in summary.split("\n\n"):
        heading, *lines = section.split("\n")
        blocks = groupby(lines, lambda line: "  " in line[2:])
        yield heading, [(tabular, "\n".join(block)) for tabular, block in blocks]
