"""``graphfield fit``."""

from contextlib import nullcontext

import pandas as pd

from graphfield.cli.inputs import Inputs, load
from graphfield.cli.outputs import check_outputs, put_table
from graphfield.cli.request import Outputs, Request
from graphfield.cli.streams import say
from graphfield.cli.wording import about_column
from graphfield.errors import InputError
from graphfield.graph.phrases import counted
from graphfield.io.export import check_table_path
from graphfield.io.files import naming
from graphfield.many import fit_columns
from graphfield.parallel import check_jobs, connected
from graphfield.posterior.core import Posterior

_RANKS_SHOWN = 20


def fit_one(request: Request, outputs: Outputs) -> None:
    """Fit one target, and write its table, its summary and whatever else is asked for."""
    inputs = _prepare(request, outputs)
    if outputs.report is not None:
        from graphfield.plots.places import given_places
        from graphfield.report import check_report_path, write_report

        check_report_path(outputs.report)
        if inputs.positions is not None:
            with naming(request.nodes):
                given_places(inputs.graph, inputs.positions)
    posterior = inputs.fit()
    put_table(_table(posterior, outputs), outputs.table)
    if not request.quiet:
        say(posterior.summary())
    if outputs.save is not None:
        posterior.save(outputs.save)
    if outputs.report is not None:
        write_report(posterior, outputs.report, inputs.positions, str(inputs.targets.columns[0]))


def fit_several(
    request: Request, outputs: Outputs, jobs: int | None, scheduler: str | None
) -> None:
    """Fit each target, and write one long table and the ranking. Bad columns are left out."""
    if outputs.report or outputs.save:
        raise InputError(
            "--report and --save take a single fit: give one --target, without --all-targets, "
            "--ranking or --scheduler."
        )
    check_jobs(jobs)
    inputs = _prepare(request, outputs)
    with connected(scheduler) if scheduler else nullcontext():
        fits = fit_columns(inputs.graph, inputs.targets, jobs, inputs.arguments)
    failures = [*inputs.unusable.values()]
    failures += [about_column(message, name) for name, message in fits.errors.items()]
    for failure in failures:
        say(f"Left out: {request.nodes}: {failure}")
    if not fits:
        raise InputError(f"{request.nodes}: None of the targets could be fitted.")

    tables = {name: _table(posterior, outputs) for name, posterior in fits.items()}
    put_table(pd.concat(tables, names=["target"]).swaplevel(), outputs.table)
    ranking = fits.ranking()
    if outputs.ranking is not None:
        put_table(ranking, outputs.ranking)
    if not request.quiet:
        say("\n".join([*inputs.graph.notes, _leaders(ranking)]))
    if failures and request.columns.targets:
        raise InputError(f"{counted(len(failures), 'target')} failed; the others are written.")


def _prepare(request: Request, outputs: Outputs) -> Inputs:
    paths = {
        "--out": outputs.table,
        "--report": outputs.report,
        "--save": outputs.save,
        "--ranking": outputs.ranking,
    }
    check_outputs(paths, request.files)
    inputs = load(request)
    if outputs.table is not None:
        check_table_path(outputs.table, rows=len(inputs.graph) * inputs.targets.shape[1])
    return inputs


def _table(posterior: Posterior, outputs: Outputs) -> pd.DataFrame:
    frame = posterior.to_frame(outputs.level)
    if outputs.exceed is None:
        return frame
    above = posterior.exceedance(outputs.exceed)
    if posterior.classes is None or above.ndim == 1:
        return frame.assign(exceedance=above)
    names = [f"exceedance_{name}" for name in posterior.classes]
    return frame.join(pd.DataFrame(above, frame.index, names))


def _leaders(ranking: pd.DataFrame) -> str:
    """The top of the ranking, as text."""
    top = ranking.head(_RANKS_SHOWN).reset_index().to_string(index=False, float_format="%.1f")
    rest = len(ranking) - _RANKS_SHOWN
    return (
        f"Fitted {counted(len(ranking), 'target')}. Above a log Bayes factor of 5, neighbours are "
        f"clearly alike.\n{top}"
        + (f"\n... and {rest:,} more. --ranking FILE writes them all." if rest > 0 else "")
    )
