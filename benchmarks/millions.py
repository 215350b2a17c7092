"""The mesh problem and the random graph at ten times their usual size."""

from functools import partial

from benchmarks import mesh, networks
from benchmarks.measuring import print_isolated


def main() -> None:
    print_isolated([partial(mesh.case, "smooth", 1_000_000, 4)])
    print()
    print_isolated([partial(networks.random_graph, 2_000_000)])
