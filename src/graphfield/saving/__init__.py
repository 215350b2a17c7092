"""Saved posteriors: plain arrays and JSON, in the format that ``docs/saving.md`` sets out.

Every name in a file is spelt out in this package, and none follows from a name in the code. Each
section has a ``store`` and a ``restore`` side by side. A change to what they write, or to what it
means, takes a new `archive.VERSION`, and ``restore`` goes on reading every earlier one.
"""

from typing import NamedTuple

from graphfield.data.dataset import Dataset
from graphfield.engines.choice import Chooser
from graphfield.inference.result import Result
from graphfield.io.files import FilePath
from graphfield.saving import data, results
from graphfield.saving.archive import Archive, opened


class Fit(NamedTuple):
    """All that a posterior is made of."""

    data: Dataset
    result: Result
    choice: Chooser
    baseline: float
    """The log evidence with an independent effect in place of the field."""


def write(path: FilePath, fit: Fit) -> None:
    """Write the file whole, or leave the path as it was."""
    archive, choice = Archive(), fit.choice
    manifest = {
        "data": data.store(archive, fit.data),
        "result": results.store(archive, fit.result),
        "engine": {"asked": choice.name, "evaluations": choice.evaluations, "seed": choice.seed},
        "baseline_log_evidence": fit.baseline,
    }
    archive.write(path, manifest)


def read(path: FilePath) -> Fit:
    """Read a file of this release or of an earlier one."""
    with opened(path) as (archive, manifest):
        dataset, engine = data.restore(archive, manifest["data"]), manifest["engine"]
        return Fit(
            dataset,
            results.restore(archive, manifest["result"], dataset.problem),
            Chooser(engine["asked"], int(engine["evaluations"]), int(engine["seed"])),
            float(manifest["baseline_log_evidence"]),
        )
