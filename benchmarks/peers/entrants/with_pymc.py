"""PyMC with the nutpie sampler: a non-centred ICAR field, in the BYM2 form for counts."""

import numpy as np
import nutpie
import pandas as pd
import pymc as pm
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable
from scipy import sparse
from scipy.sparse.csgraph import laplacian

from benchmarks.peers.exchange import Task, serve

_CHAINS, _DRAWS = 2, 500


def regression(task: Task) -> pd.DataFrame:
    y = task.y[task.observed]
    with pm.Model() as model:
        field = pm.Normal("intercept") + pm.Exponential("sigma", 1) * _icar(task)
        eta = pm.Deterministic("eta", y.mean() + y.std() * field)
        pm.Normal("y", eta[task.observed], pm.HalfNormal("noise_sd", y.std()), observed=y)
    draws = _sample(model)
    return _moments(draws["eta"]).assign(noise_sd=np.sqrt(np.mean(draws["noise_sd"] ** 2)))


def counts(task: Task) -> pd.DataFrame:
    variances = np.linalg.pinv(laplacian(task.adjacency).toarray(), hermitian=True).diagonal()
    scaling = np.exp(np.log(variances).mean())
    with pm.Model() as model:
        rho, own = pm.Beta("rho", 0.5, 0.5), pm.Normal("own", shape=len(task.y))
        field = pm.math.sqrt(rho / scaling) * _icar(task) + pm.math.sqrt(1 - rho) * own
        trend = pm.Normal("intercept", 0, 5) + pm.Normal("slope", 0, 5) * task.nodes["x"].to_numpy()
        eta = pm.Deterministic("eta", trend + pm.HalfNormal("sigma", 1) * field)
        pm.Poisson("y", task.nodes["exposure"].to_numpy() * pm.math.exp(eta), observed=task.y)
    return _moments(_sample(model)["eta"])


def _icar(task: Task) -> TensorVariable:
    """The density of `pm.ICAR`, which itself takes only a dense matrix of zeros and ones."""
    edges = sparse.triu(task.adjacency)
    phi = pm.ZeroSumNormal("phi", sigma=100, shape=len(task.y))
    pm.Potential("icar", -(edges.data * (phi[edges.row] - phi[edges.col]) ** 2).sum() / 2)
    return phi


def _sample(model: pm.Model) -> dict[str, NDArray]:
    compiled = nutpie.compile_pymc_model(model)
    trace = nutpie.sample(
        compiled, draws=_DRAWS, chains=_CHAINS, seed=0, save_warmup=False, progress_bar=False
    )
    return {name: np.concatenate(draws.values) for name, draws in trace.posterior.items()}


def _moments(draws: NDArray) -> pd.DataFrame:
    return pd.DataFrame({"mean": draws.mean(axis=0), "sd": draws.std(axis=0)})


if __name__ == "__main__":
    serve("pymc", regression=regression, counts=counts)
