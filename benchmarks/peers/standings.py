"""The outcomes of one contest, side by side."""

from collections.abc import Sequence

import pandas as pd

from benchmarks.peers.contests import Contest
from benchmarks.peers.roster import Entrant
from benchmarks.peers.running import Finish, Outcome
from benchmarks.tables import markdown


def standings(contest: Contest, outcomes: Sequence[tuple[Entrant, Outcome]]) -> str:
    """Return a section of Markdown. Ratios are to the first outcome, which is ours."""
    ours = outcomes[0][1]
    rows = [
        {"Library": entrant.name, "Method": entrant.methods[contest.task.kind]}
        | (_cells(entrant, outcome, ours) if isinstance(outcome, Finish) else {"Time": outcome})
        for entrant, outcome in outcomes
    ]
    return f"### {contest.title}\n\n{contest.rules}\n\n{markdown(pd.DataFrame(rows))}\n"


def _cells(entrant: Entrant, finish: Finish, ours: Outcome) -> dict[str, object]:
    cells: dict[str, object] = {"Library": f"{entrant.name} {finish.version}"}
    values = _compared(finish)
    texts = f"{finish.seconds:.3g} s", f"{finish.megabytes:,.0f} MB", f"{values['Error']:#.4g}"
    for (name, value), text in zip(values.items(), texts, strict=True):
        has_ratio = isinstance(ours, Finish) and finish is not ours
        cells[name] = f"{text} ({value / _compared(ours)[name]:.2f}×)" if has_ratio else text
    if "coverage" in finish.scores:
        cells["Coverage"] = f"{finish.scores['coverage']:.1%}"
    if "log_loss" in finish.scores:
        cells["Log loss"] = finish.scores["log_loss"]
    return cells


def _compared(finish: Finish) -> dict[str, float]:
    error = finish.scores["error"]
    return {"Time": finish.seconds, "Peak memory": finish.megabytes, "Error": error}
