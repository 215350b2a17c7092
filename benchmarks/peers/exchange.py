"""The files that carry a task to an entrant's process, and its answer back.

Every environment imports this module, so it needs only NumPy, SciPy and pandas.
"""

import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Kind = Literal["regression", "classes", "counts"]


@dataclass(frozen=True)
class Task:
    """All that an entrant may know.

    Attributes:
        kind: What `y` holds. The answer has a row per node, and by kind these columns.
            Regression: `mean`, and if known its `sd` and the `noise_sd`.
            Classes: `label`, and if known `p_0`, `p_1` and so on.
            Counts: the `mean` and `sd` of the log rate.
        adjacency: Symmetric weights.
        nodes: `y`, which is NaN where unobserved; with counts also `exposure` and a covariate `x`.
    """

    kind: Kind
    adjacency: sparse.csr_matrix
    nodes: pd.DataFrame

    @property
    def y(self) -> NDArray:
        return self.nodes["y"].to_numpy(float)

    @property
    def observed(self) -> NDArray:
        return np.flatnonzero(~np.isnan(self.y))

    @property
    def labels(self) -> NDArray:
        """The classes from 0, and −1 where unobserved."""
        return np.nan_to_num(self.y, nan=-1).astype(int)

    def write(self, folder: Path) -> None:
        edges = sparse.triu(self.adjacency)
        table = pd.DataFrame({"source": edges.row, "target": edges.col, "weight": edges.data})
        table.to_csv(folder / "edges.csv", index=False)
        self.nodes.to_csv(folder / "nodes.csv", index_label="node")
        (folder / "kind.txt").write_text(f"{self.kind}\n")

    @classmethod
    def read(cls, folder: Path) -> Self:
        edges, nodes = pd.read_csv(folder / "edges.csv"), pd.read_csv(folder / "nodes.csv")
        ends, shape = (edges["source"], edges["target"]), (len(nodes), len(nodes))
        upper = sparse.csr_matrix((edges["weight"], ends), shape, dtype=float)
        return cls((folder / "kind.txt").read_text().strip(), upper + upper.T, nodes)


def serve(package: str, **methods: Callable[[Task], pd.DataFrame]) -> None:
    """Answer the task in the folder that the command line names, with the method for its kind.

    The clock runs from the data in memory to the answer in memory.
    """
    folder = Path(sys.argv[1])
    task = Task.read(folder)
    start = time.perf_counter()
    answer = methods[task.kind](task)
    seconds = time.perf_counter() - start
    cost = {"version": version(package), "seconds": seconds, "megabytes": _peak_megabytes()}
    answer.to_csv(folder / "answer.csv", index=False)
    pd.DataFrame([cost]).to_csv(folder / "cost.csv", index=False)


def _peak_megabytes() -> float:
    """Linux alone tells this: `getrusage` would count the memory of the parent too."""
    status = Path("/proc/self/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(peak[1]) / 1024 if peak else np.nan
