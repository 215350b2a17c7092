"""GeometricKernels' Matérn kernel, with all four parameters fitted by marginal likelihood.

The library supplies kernels and leaves inference to a framework. Exact regression on its
eigenfunctions stands in for one here, and is cheaper than forming the kernel's matrix.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from geometric_kernels.kernels import MaternGeometricKernel
from geometric_kernels.spaces import Graph
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import minimize

from benchmarks.peers.exchange import Task, serve

_SMALL = 3000
"""Up to this size a dense eigensolver is the quicker, and both Laplacians are tried."""

_START = np.log([2, 5, 1, 0.3])
_BOUNDS = np.log([(0.25, 50), (0.1, 1e4), (0.01, 100), (0.01, 2)])


@dataclass(frozen=True)
class Process:
    """The eigenfunctions at all nodes, their prior variances, and the fit that chose them."""

    features: NDArray
    variances: NDArray
    noise_sd: float
    loss: float


def regression(task: Task, eigenpairs: int | None = None) -> pd.DataFrame:
    y = task.y[task.observed, None]
    mean, sd, noise_sd = _posterior(task, (y - y.mean()) / y.std(), eigenpairs)
    columns = {"mean": y.mean() + y.std() * mean[:, 0], "sd": y.std() * sd}
    return pd.DataFrame(columns).assign(noise_sd=y.std() * noise_sd)


def classes(task: Task) -> pd.DataFrame:
    one_hot = np.eye(task.labels.max() + 1)[task.labels[task.observed]]
    mean, _, _ = _posterior(task, (one_hot - one_hot.mean()) / one_hot.std(), None)
    return pd.DataFrame({"label": mean.argmax(axis=1)})


def _posterior(task: Task, y: NDArray, eigenpairs: int | None) -> tuple[NDArray, NDArray, float]:
    """Return the mean of each column at every node, the sd, and the noise."""
    small = len(task.y) <= _SMALL
    adjacency = task.adjacency.toarray() if small else task.adjacency
    spaces = [Graph(adjacency, normalized) for normalized in (False, True)[: 1 + small]]
    fits = [_train(space, task.observed, y, eigenpairs) for space in spaces]
    process = min(fits, key=lambda fit: fit.loss)
    features = process.features * np.sqrt(process.variances)
    seen = features[task.observed] / process.noise_sd
    root = cholesky(np.eye(seen.shape[1]) + seen.T @ seen, lower=True)
    whitened = solve_triangular(root, features.T, lower=True)
    mean = whitened.T @ (whitened[:, task.observed] @ y) / process.noise_sd**2
    return mean, np.linalg.norm(whitened, axis=0), process.noise_sd


def _train(space: Graph, observed: NDArray, y: NDArray, eigenpairs: int | None) -> Process:
    kernel = MaternGeometricKernel(space, num=eigenpairs)
    features = space.get_eigenvectors(kernel.num_levels)
    # Outside the span of the features the data are pure noise.
    span, reduced = np.linalg.qr(features[observed])
    inside = span.T @ y
    outside = np.sum(y**2) - np.sum(inside**2)

    def variances(logs: NDArray) -> NDArray:
        nu, lengthscale, amplitude, _ = np.exp(logs)[:, None]
        return amplitude**2 * kernel.eigenvalues({"nu": nu, "lengthscale": lengthscale})[:, 0]

    def loss(logs: NDArray) -> float:
        scaled = reduced * np.sqrt(variances(logs)) / np.exp(logs[3])
        root = cholesky(np.eye(len(scaled)) + scaled @ scaled.T, lower=True)
        squares = outside + np.sum(solve_triangular(root, inside, lower=True) ** 2)
        log_root = len(y) * logs[3] + np.log(root.diagonal()).sum()
        return y.shape[1] * log_root + squares / (2 * np.exp(2 * logs[3]))

    found = minimize(loss, _START, bounds=_BOUNDS, options={"eps": 1e-5, "ftol": 1e-6})
    return Process(features, variances(found.x), np.exp(found.x[3]), found.fun)


if __name__ == "__main__":
    serve("geometric-kernels", regression=regression, classes=classes)
