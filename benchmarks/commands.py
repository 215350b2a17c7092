"""The command line from start to finish, in units of importing pandas and SciPy."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.measuring import timed, timed_fit, warm_up
from benchmarks.problems import data_folder, dataset, mesh_problem
from benchmarks.tables import markdown


def seconds(*arguments: object, runs: int = 3, **environment: str) -> float:
    """Return the median time of Python with these arguments."""
    command, env = [sys.executable, *map(str, arguments)], os.environ | environment
    options = {"check": True, "capture_output": True, "env": env}
    return float(np.median([timed(subprocess.run, command, **options)[1] for _ in range(runs)]))


def measure(folder: Path) -> dict[str, float]:
    """Return the seconds of each job. Its files go to the folder."""
    graph, _, y = mesh_problem(100_000)
    edges, nodes, genes = folder / "edges.csv", folder / "nodes.csv", folder / "genes.csv"
    upper = sparse.triu(graph.adjacency)
    pd.DataFrame({"source": upper.row, "target": upper.col}).to_csv(edges, index=False)
    pd.DataFrame({"y": y}).to_csv(nodes, index_label="node")
    spots = dataset("olfactory_bulb")[1]
    np.log1p(1e4 * spots.iloc[:, 3:].div(spots["total_counts"], axis=0)).to_csv(genes)

    def public(name: str, target: str) -> list[object]:
        return [
            data_folder(name) / "edges.csv",
            data_folder(name) / "nodes.csv",
            "--target",
            target,
        ]

    def command(*arguments: object, **options: object) -> float:
        return seconds("-m", "graphfield", *arguments, **options)

    mesh, cortex = ["fit", edges, nodes, "--target", "y"], ["fit", *public("cortex", "thickness")]
    bulb, cache = data_folder("olfactory_bulb") / "edges.csv", str(folder / "cache")
    return {
        "`--help`": command("--help"),
        "`fit`, PeMS": command("fit", *public("pems", "speed"), runs=5),
        "`plan`, PeMS": command("plan", *public("pems", "speed"), "--next", 10, "--error", 8),
        "the library call, mesh of 100,000": timed_fit(graph, y)[1],
        "`fit`, mesh of 100,000": command(*mesh),
        "the same, with nothing compiled yet": command(*mesh, runs=1, NUMBA_CACHE_DIR=cache),
        "`dimension`, mesh of 100,000": command("dimension", edges),
        "`fit`, cortex": command(*cortex, runs=1),
        "`fit --report`, cortex": command(*cortex, "--report", folder / "cortex.html", runs=1),
        "`fit --all-targets`, 1,000 genes": command("fit", bulb, genes, "--all-targets", runs=1),
    }


def main() -> None:
    warm_up()
    unit = seconds("-c", "import pandas, scipy.sparse.linalg, scipy.optimize", runs=5)
    with tempfile.TemporaryDirectory() as folder:
        table = pd.DataFrame(measure(Path(folder)).items(), columns=["job", "seconds"])
        size = Path(folder, "cortex.html").stat().st_size / 1e6
    print(markdown(table.assign(imports=table["seconds"] / unit)))
    print(f"\nThe imports take {unit:.2f} s. The report has {size:.1f} MB.")
