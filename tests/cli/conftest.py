from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graphfield.cli import main


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(StringIO(self.out), dtype={"node": str}, index_col="node")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder. Any other exception fails the test."""
    monkeypatch.chdir(tmp_path)

    def command(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return Outcome(stop.value.code, *capsys.readouterr())

    return command


@pytest.fixture
def town(run):
    """Write edges.csv and nodes.csv for a ring of 24 houses, and return the table."""
    rng, ids = np.random.default_rng(0), [f"h{at:02}" for at in range(24)]
    angle = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    edges = {"source": ids, "target": np.roll(ids, 1), "trade": rng.integers(1, 5, 24)}
    pd.DataFrame(edges).to_csv("edges.csv", index=False)
    people, wave = rng.integers(20, 60, 24), np.sin(angle)
    measured = {
        "price": 10 + 3 * wave + rng.normal(0, 0.3, 24),
        "luck": rng.normal(size=24),
        "tree": np.where(wave > 0, "oak", "elm"),
        "cases": rng.binomial(people, 0.2 + 0.15 * wave),
    }
    known = {"people": people, "age": rng.normal(size=24), "x": np.cos(angle), "y": wave}
    table = pd.DataFrame(measured | known, pd.Index(ids, name="house")).round(3)
    table.loc[ids[::4], list(measured)] = np.nan
    table.to_csv(Path("nodes.csv"))
    return table
