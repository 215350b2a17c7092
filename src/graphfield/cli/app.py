"""The commands as users type them. Each imports its work when it runs, so help is quick."""

from typing import Annotated

import typer

from graphfield.cli import options
from graphfield.cli.request import Columns, Model, Outputs, Request
from graphfield.cli.streams import answer

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        answer(f"graphfield {version('graphfield')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, metavar="", help="Show the version."),
    ] = False,
) -> None:
    """Estimate a smooth function on a graph, with honest uncertainty and nothing to tune.

    For example: graphfield fit edges.csv nodes.csv --target speed --report speed.html
    """


@app.command()
def fit(
    graph: options.GraphFile,
    nodes: options.NodesFile,
    targets: options.Targets = None,
    id_column: options.Id = None,
    weight: options.Weight = "auto",
    covariates: options.Covariates = None,
    exposure: options.Exposure = None,
    trials: options.Trials = None,
    out: options.Out = None,
    report: options.Report = None,
    position: options.Position = None,
    save: options.Save = None,
    level: options.Level = 0.95,
    exceed: options.Exceed = None,
    quiet: options.Quiet = False,
    likelihood: options.Likelihood = "auto",
    prior: options.Prior = "auto",
    noise_sd: options.NoiseSd = None,
    inference: options.Inference = "auto",
    engine: options.Engine = "auto",
    seed: options.Seed = 0,
    all_targets: options.AllTargets = False,
    ranking: options.Ranking = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Estimate a column at every node, with its uncertainty.

    The table goes to standard output as CSV, and a summary to standard error.
    """
    from graphfield.cli.fitting import fit_one, fit_several

    columns = Columns(
        targets or [], all_targets, id_column, covariates or [], exposure, trials, position
    )
    model = Model(likelihood, prior, noise_sd, inference, engine, seed)
    request = Request(graph, nodes, weight, columns, model, quiet)
    outputs = Outputs(out, report, save, ranking, level, exceed)
    if all_targets or len(columns.targets) > 1 or ranking or scheduler:
        fit_several(request, outputs, jobs, scheduler)
    else:
        fit_one(request, outputs)


@app.command()
def dimension(
    graph: options.GraphFile, weight: options.Weight = "auto", plot: options.Plot = None
) -> None:
    """Estimate a graph's dimension: 1 for a path, 2 for a map."""
    from graphfield.cli.geometry import measure

    measure(graph, weight, plot)


@app.command()
def plan(
    graph: options.GraphFile,
    nodes: options.NodesFile,
    target: options.Target,
    count: options.Next = None,
    error: options.Error = None,
    out: options.Out = None,
    quiet: options.Quiet = False,
    id_column: options.Id = None,
    weight: options.Weight = "auto",
    covariates: options.Covariates = None,
    exposure: options.Exposure = None,
    trials: options.Trials = None,
    likelihood: options.Likelihood = "auto",
    prior: options.Prior = "auto",
    noise_sd: options.NoiseSd = None,
    inference: options.Inference = "auto",
    engine: options.Engine = "auto",
    seed: options.Seed = 0,
) -> None:
    """Say where to measure next, and how many more observations an accuracy takes."""
    from graphfield.cli.planning import advise

    columns = Columns([target], False, id_column, covariates or [], exposure, trials)
    model = Model(likelihood, prior, noise_sd, inference, engine, seed)
    advise(Request(graph, nodes, weight, columns, model, quiet), count, error, out)
