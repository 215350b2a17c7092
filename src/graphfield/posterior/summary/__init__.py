"""A fit in words that someone who is no statistician can act on."""

from __future__ import annotations

import html
import textwrap
from typing import TYPE_CHECKING

from graphfield.data.dataset import Dataset
from graphfield.inference.result import Result
from graphfield.posterior.summary import accuracy, findings, inputs, model

if TYPE_CHECKING:
    from graphfield.posterior.core import Posterior

_WIDTH = 96


class Summary(str):
    """Text that shows as it prints, at a prompt and in a notebook."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self)}</pre>"


def summarise(posterior: Posterior, data: Dataset, result: Result) -> Summary:
    """The sections that have something to say, each a heading and indented lines."""
    sections = {
        "Warning": [
            *accuracy.warnings(result),
            *findings.outliers(posterior.loo, data),
            *findings.wide_rates(posterior.to_frame, data),
        ],
        "Data": inputs.described(data),
        "Does the graph help?": findings.verdict(posterior.log_bayes_factor, data),
        "Each observation predicted from the others": findings.held_out(posterior.loo, data),
        "Model": model.assumptions(data, result),
        "Hyperparameters": model.hyperparameters(posterior.hyperparameters, result),
        "Coefficients": model.coefficients(posterior.coefficients, data),
        "Computation": accuracy.computation(data, result),
    }
    blocks = [[heading, *map(_indented, lines)] for heading, lines in sections.items()]
    return Summary("\n\n".join("\n".join(block) for block in blocks if len(block) > 1))


def _indented(text: str) -> str:
    """Wrap a sentence, and leave a table's lines whole."""
    if "\n" in text:
        return textwrap.indent(text.rstrip("\n"), "  ")
    return textwrap.fill(
        text, _WIDTH, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )
