"""Generate a small example, fit it with ``graphfield fit``, and compare with the truth.

The nodes are random points in a square, linked to their neighbours. A smooth temperature is
measured, with noise, at half of them. Run it with ``make demo``.
"""

import argparse
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import Delaunay

NOISE_SD = 1.5


def generate(n: int, edges_file: Path, nodes_file: Path) -> pd.Series:
    """Write the two files, and return the true temperatures by id."""
    rng = np.random.default_rng(0)
    ids = np.array([f"site{i}" for i in range(n)])
    points = rng.random((n, 2))
    sides = Delaunay(points).simplices[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)
    edges = np.unique(np.sort(sides), axis=0)
    truth = 15 + 5 * np.sin(6 * points[:, 0]) * np.cos(4 * points[:, 1])
    measured = rng.normal(truth, NOISE_SD).round(2)
    measured[rng.permutation(n)[: n // 2]] = np.nan
    pd.DataFrame(ids[edges], columns=["source", "target"]).to_csv(edges_file, index=False)
    pd.DataFrame({"site": ids, "temperature": measured}).to_csv(nodes_file, index=False)
    return pd.Series(truth, ids)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=400, help="the number of nodes")
    parser.add_argument("--folder", type=Path, default=Path("build/demo"), help="for the files")
    options = parser.parse_args()

    options.folder.mkdir(parents=True, exist_ok=True)
    edges, nodes, out = (options.folder / f"{name}.csv" for name in ("edges", "nodes", "estimate"))
    truth = generate(options.nodes, edges, nodes)
    arguments = ["fit", str(edges), str(nodes), "--target", "temperature", "--out", str(out)]
    print(
        f"This example is generated, not real data: {options.nodes:,} sites, half of them with a "
        f"temperature measured under noise of sd {NOISE_SD}.\n\n"
        f"$ graphfield {shlex.join(arguments)}\n",
        flush=True,
    )
    program = Path(sysconfig.get_path("scripts"), "graphfield")
    if status := subprocess.call([program, *arguments]):
        sys.exit(status)

    estimate = pd.read_csv(out, index_col="node").loc[truth.index]
    error = np.sqrt(((estimate["mean"] - truth) ** 2).mean(skipna=False))
    covered = truth.between(estimate["lower"], estimate["upper"]).mean()
    print(f"\nThe first rows of {out}:\n\n{estimate.head().round(2)}\n")
    print(f"Against the generated truth the RMS error is {error:.2f}, over all sites.")
    print(f"The 95% intervals hold the truth at {covered:.0%} of them.")
    if not error < NOISE_SD:
        sys.exit("The estimate is no better than a single measurement.")


if __name__ == "__main__":
    main()
