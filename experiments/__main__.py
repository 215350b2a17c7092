"""Run the experiments that are named, or all of them."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.problems import MissingData
from benchmarks.tables import markdown
from experiments import adaptation, geometry, intervals, kernels, learning, rates
from experiments.result import Result

EXPERIMENTS: dict[str, Callable[[], Result]] = {
    "dimension-grid": geometry.grid,
    "dimension-small-world": geometry.small_world,
    "dimension-yeast": geometry.yeast,
    "tree-kernel": kernels.tree_kernel,
    "tree-walk": kernels.tree_walk,
    "tree-shells": kernels.tree_shells,
    "tree-tails": kernels.tree_tails,
    "loops": kernels.loops,
    "spectrum": kernels.spectrum,
    "curves-simulated": learning.simulated,
    "curves-approximated": learning.approximated,
    "curves-size": learning.size,
    "curves-large-p": learning.large_p,
    "curves-longer-walk": learning.longer_walk,
    "curves-lazier-walk": learning.lazier_walk,
    "curves-independent": learning.independent,
    "curves-cavity": learning.cavity,
    "rates-regression": rates.regression,
    "rates-labels": rates.classification,
    "radius": rates.radius,
    "adaptation": adaptation.adaptation,
    "empirical-bayes": intervals.empirical_bayes,
    "coverage": intervals.coverage,
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m experiments", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(EXPERIMENTS))
    docs = Path(__file__).parents[1] / "docs"
    parser.add_argument("--out", type=Path, default=docs, help="where to write (default: docs)")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in EXPERIMENTS]:
        parser.error(f"no experiment {unknown[0]!r}. Choose from {', '.join(EXPERIMENTS)}.")

    for name in options.names or EXPERIMENTS:
        start = time.process_time()
        try:
            result = EXPERIMENTS[name]()
        except MissingData as error:
            print(f"## {name}\n\nSkipped. {error}\n", flush=True)
            continue
        result.publish(name, options.out)
        seconds = time.process_time() - start
        print(f"## {name} ({seconds:.0f} s of CPU)\n\n{markdown(result.table)}\n", flush=True)


if __name__ == "__main__":
    main()
