"""Print the time to read a long edge list, as a multiple of ``pandas.read_csv``'s.

Times are the least of three runs. The last column is
``read_csv(dtype=object)``, which makes a Python string of each cell.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from graphfield import read_graph

ROWS = 3_000_000


def seconds(read, path):
    """The time on the wall clock and on the CPU."""
    runs = []
    for _ in range(3):
        start = np.array([time.perf_counter(), time.process_time()])
        read(path)
        runs.append([time.perf_counter(), time.process_time()] - start)
    return np.min(runs, axis=0)


def main():
    print(f"An edge list of {ROWS:,} rows with text ids. Target: at most 3 times pandas.read_csv")
    print(
        f"{'ids':>10} {'weights':>8} {'ours':>6} {'pandas':>7} {'ratio':>6} {'on CPU':>7} objects"
    )
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.csv")
        for nodes, weighted in (10_000, False), (1_000_000, False), (1_000_000, True):
            ids = np.array([f"user_{i}" for i in range(nodes)], dtype=object)
            edges = pd.DataFrame(rng.choice(ids, (ROWS, 2)), columns=["source", "target"])
            if weighted:
                edges["weight"] = rng.uniform(0.1, 2, ROWS).round(4)
            edges.to_csv(path, index=False)
            theirs, ours = seconds(pd.read_csv, path), seconds(read_graph, path)
            objects = seconds(partial(pd.read_csv, dtype=object), path)
            wall, cpu = ours / theirs
            print(
                f"{nodes:10,} {weighted!s:>8} {ours[0]:6.2f} {theirs[0]:7.2f} {wall:6.1f} "
                f"{cpu:7.1f} {objects[0]:7.2f}"
            )
