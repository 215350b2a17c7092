"""What the user asked for, before any file is opened."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Columns:
    """The roles of the table's columns, by their names as typed."""

    targets: list[str]
    all_targets: bool
    ids: str | None
    covariates: list[str]
    exposure: str | None
    trials: str | None
    position: tuple[str, str] | None = None


@dataclass(frozen=True)
class Model:
    """The arguments of `gf.fit` of the same names. The noise is a number or a column's name."""

    likelihood: str
    prior: str
    noise_sd: str | None
    inference: str
    engine: str
    seed: int


@dataclass(frozen=True)
class Request:
    """The files to read, and what to fit to them."""

    graph: Path
    nodes: Path
    weight: str
    columns: Columns
    model: Model
    quiet: bool

    @property
    def files(self) -> list[Path]:
        """The inputs, which no output may replace."""
        return [self.graph, self.nodes]


@dataclass(frozen=True)
class Outputs:
    """Where the results of a fit go, and what its table holds."""

    table: Path | None
    report: Path | None
    save: Path | None
    ranking: Path | None
    level: float
    exceed: float | None
