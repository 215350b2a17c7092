"""Run one entrant on one contest, in a process of its own and against the clock."""

import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.peers.contests import Contest, Scores
from benchmarks.peers.environments import ROOT, Unavailable
from benchmarks.peers.roster import Entrant


@dataclass(frozen=True)
class Finish:
    """What a run cost, and how good its answer was."""

    version: str
    seconds: float
    megabytes: float
    scores: Scores


Outcome = Finish | str
"""A finish, or the reason that there was none."""


class Referee:
    """Holds the time limit, and spares the runs that a smaller graph has shown to be hopeless."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._history: dict[tuple[tuple[str, ...], str], tuple[int, float]] = {}

    def run(self, entrant: Entrant, contest: Contest) -> Outcome:
        key, size = (entrant.arguments, contest.task.kind), len(contest.task.nodes)
        last_size, last_seconds = self._history.get(key, (size, 0.0))
        # On graphs that differ in kind, or are small enough for overheads to count, it is no guide.
        comparable = size > last_size >= 5000
        if comparable and last_seconds * (size / last_size) ** entrant.growth > self._limit:
            return f"not tried: too slow at {last_size:,} nodes"
        try:
            command = [*entrant.environment(), *entrant.arguments]
            for _ in range(1 + entrant.rehearse):
                finish = self._attempt(command, contest)
        except Unavailable as reason:
            return f"unavailable: {reason}"
        except subprocess.TimeoutExpired:
            self._history[key] = size, self._limit
            return f"over {self._limit:g} s"
        except subprocess.CalledProcessError as error:
            print(error.output[-2000:], file=sys.stderr)
            return f"failed with status {error.returncode}"
        self._history[key] = size, finish.seconds
        return finish

    def _attempt(self, command: list[str], contest: Contest) -> Finish:
        with TemporaryDirectory() as name:
            folder = Path(name)
            contest.task.write(folder)
            _execute([*command, name], self._limit)
            cost = pd.read_csv(folder / "cost.csv", dtype={"version": str}).iloc[0]
            return Finish(**cost, scores=contest.score(pd.read_csv(folder / "answer.csv")))


def _execute(command: list[str], limit: float) -> None:
    """Like `subprocess.run`, but a time-out or an interrupt also ends the command's children."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=ROOT, process_group=0, **pipes) as process:
        try:
            output, _ = process.communicate(timeout=limit)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, output)
