"""GeometricKernels with a tenth of its default eigenpairs, which lets it reach larger graphs."""

from functools import partial

from benchmarks.peers.entrants.with_geometric_kernels import regression
from benchmarks.peers.exchange import serve

if __name__ == "__main__":
    serve("geometric-kernels", regression=partial(regression, eigenpairs=100))
