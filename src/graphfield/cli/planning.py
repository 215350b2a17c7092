"""``graphfield plan``."""

import math
from pathlib import Path

from graphfield.cli.inputs import load
from graphfield.cli.outputs import check_outputs, put_table
from graphfield.cli.request import Request
from graphfield.cli.streams import answer, say
from graphfield.graph.phrases import counted
from graphfield.plots.diagnostics import error_name
from graphfield.posterior.core import Posterior
from graphfield.report.advice import USUAL_COUNT, next_nodes


def advise(request: Request, count: int | None, error: float | None, out: Path | None) -> None:
    """List the nodes to measure next, say how many observations an error takes, or do both."""
    check_outputs({"--out": out}, request.files)
    posterior = load(request).fit()
    if not request.quiet:
        say(posterior.summary() + "\n")
    listing = count is not None or error is None or out is not None
    if listing:
        wanted = count or USUAL_COUNT
        table = next_nodes(posterior, wanted)
        put_table(table, out)
        if table.empty:
            say("Every node has an observation already. --error SD says how many repeats to make.")
        elif len(table) < wanted:
            say(f"The graph has {counted(len(table), 'node')} without an observation.")
    if error is not None:
        (say if listing and out is None else answer)(_effort(posterior, error))


def _effort(posterior: Posterior, error: float) -> str:
    """How many more observations bring the root mean posterior variance down to `error`."""
    now, more = math.sqrt(posterior.forecast([0])[0]), posterior.needed(error)
    state = f"The {error_name(posterior)} is now {now:.3g}"
    if more is None:
        return f"{state}. An error of {error:g} cannot be reached by observing more."
    if more == 0:
        return f"{state}. An error of {error:g} needs no more observations."
    return (
        f"{state}. An error of {error:g} needs about {counted(more, 'more observation')} at "
        "random nodes, and fewer at those that --next lists."
    )
