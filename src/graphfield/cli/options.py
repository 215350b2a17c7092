"""The arguments and options of the commands, each with its help."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

_DATA, _MODEL, _OUTPUT, _MANY = "Data", "Model", "Output", "Several targets"


def _option(flag: str, metavar: str, panel: str, text: str, **settings: Any) -> Any:
    return typer.Option(flag, metavar=metavar, rich_help_panel=panel, help=text, **settings)


def _between(low: float, high: float, rule: str) -> Any:
    def check(value: float | None) -> float | None:
        if value is not None and not low < value < high:
            raise typer.BadParameter(f"it must be {rule}, not {value:g}.")
        return value

    return check


GraphFile = Annotated[
    Path,
    typer.Argument(
        metavar="GRAPH",
        help="An edge list, a matrix, or a GraphML, GML, GEXF, Pajek, GAL, GWT or INLA file.",
    ),
]
NodesFile = Annotated[
    Path,
    typer.Argument(
        metavar="NODES",
        help="A CSV, TSV, Excel or Parquet table: ids, then values. Empty means unobserved.",
    ),
]

Target = Annotated[str, _option("--target", "COLUMN", _DATA, "The column that was measured.")]
Targets = Annotated[
    list[str] | None,
    _option("--target", "COLUMN", _DATA, "The column to estimate. Repeat it for several."),
]
Id = Annotated[str | None, _option("--id", "COLUMN", _DATA, "The ids, if not the first column.")]
Weight = Annotated[
    str, _option("--weight", "COLUMN", _DATA, "The edges' similarity; 'none' makes all equal.")
]
Covariates = Annotated[
    list[str] | None,
    _option("--covariate", "COLUMN", _DATA, "A predictor: numbers or categories. May be repeated."),
]
Exposure = Annotated[
    str | None,
    _option("--exposure", "COLUMN", _DATA, "For counts: the population, time or expected count."),
]
Trials = Annotated[
    str | None, _option("--trials", "COLUMN", _DATA, "For successes: out of how many.")
]

Likelihood = Annotated[
    Literal[
        "auto",
        "gaussian",
        "bernoulli",
        "probit",
        "categorical",
        "binomial",
        "poisson",
        "negative_binomial",
    ],
    _option(
        "--likelihood",
        "NAME",
        _MODEL,
        "gaussian for measurements; categorical, bernoulli or probit for classes; poisson, "
        "negative_binomial or binomial for counts.",
        case_sensitive=False,
    ),
]
Prior = Annotated[
    Literal["auto", "matern", "diffusion", "random_walk", "besag", "bym2", "power", "exponential"],
    _option(
        "--prior",
        "NAME",
        _MODEL,
        "matern, diffusion, random_walk, besag, bym2, power or exponential.",
        case_sensitive=False,
    ),
]
NoiseSd = Annotated[
    str | None,
    _option("--noise-sd", "SD|COLUMN", _MODEL, "The error of a measurement, where it is known."),
]
Inference = Annotated[
    Literal["auto", "hierarchical", "empirical", "mcmc"],
    _option("--inference", "NAME", _MODEL, "hierarchical, empirical or mcmc."),
]
Engine = Annotated[
    Literal["auto", "dense", "sparse", "krylov"],
    _option("--engine", "NAME", _MODEL, "dense, sparse or krylov."),
]
Seed = Annotated[int, _option("--seed", "N", _MODEL, "The same seed gives the same result.", min=0)]

Out = Annotated[
    Path | None,
    _option("--out", "FILE", _OUTPUT, "A .csv, .tsv, .xlsx or .parquet file, not standard output."),
]
Report = Annotated[
    Path | None,
    _option("--report", "FILE.html", _OUTPUT, "One page with the summary and pictures."),
]
Position = Annotated[
    tuple[str, str] | None,
    _option("--position", "X Y", _OUTPUT, "The two columns that place the nodes in the report."),
]
Save = Annotated[Path | None, _option("--save", "FILE", _OUTPUT, "Keep the fit, for gf.load.")]
Level = Annotated[
    float,
    _option(
        "--level",
        "P",
        _OUTPUT,
        "The probability between the columns lower and upper.",
        callback=_between(0, 1, "between 0 and 1, as 0.95 is"),
    ),
]
Exceed = Annotated[
    float | None,
    _option(
        "--exceed",
        "VALUE",
        _OUTPUT,
        "Add each node's probability of lying above this value.",
        callback=_between(-math.inf, math.inf, "a finite number"),
    ),
]
Quiet = Annotated[bool, _option("--quiet", "", _OUTPUT, "No summary and no progress.")]
Plot = Annotated[
    Path | None, _option("--plot", "FILE", _OUTPUT, "Draw the fit, as .png, .svg or .pdf.")
]
Next = Annotated[
    int | None,
    _option("--next", "K", _OUTPUT, "List the K nodes to measure next (10 by default).", min=1),
]
Error = Annotated[
    float | None,
    _option(
        "--error",
        "SD",
        _OUTPUT,
        "Say how many more observations bring the typical sd down to this.",
        callback=_between(0, math.inf, "a positive number"),
    ),
]

AllTargets = Annotated[
    bool, _option("--all-targets", "", _MANY, "Estimate every column that has no other role.")
]
Ranking = Annotated[
    Path | None,
    _option("--ranking", "FILE", _MANY, "Write the targets, ranked by how much the graph helps."),
]
Jobs = Annotated[
    int | None,
    _option("--jobs", "N", _MANY, "Processes to use; -1 for all. By default, as many as pay off."),
]
Scheduler = Annotated[
    str | None, _option("--scheduler", "ADDRESS", _MANY, "Run on this Dask scheduler's workers.")
]
