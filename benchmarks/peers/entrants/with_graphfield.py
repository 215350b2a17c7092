"""graphfield, with nothing chosen but the likelihood."""

import numpy as np
import pandas as pd

from benchmarks.peers.exchange import Task, serve
from graphfield import fit


def regression(task: Task) -> pd.DataFrame:
    frame = fit(task.adjacency, task.y).to_frame()
    return frame[["mean", "sd"]].assign(noise_sd=np.sqrt(frame.predictive_sd**2 - frame.sd**2))


def classes(task: Task) -> pd.DataFrame:
    return fit(task.adjacency, task.y, likelihood="categorical").to_frame()


def counts(task: Task) -> pd.DataFrame:
    exposure, covariates = task.nodes["exposure"], task.nodes[["x"]]
    posterior = fit(task.adjacency, task.y, exposure=exposure, covariates=covariates)
    return pd.DataFrame({"mean": posterior.mean, "sd": posterior.sd})


if __name__ == "__main__":
    serve("graphfield", regression=regression, classes=classes, counts=counts)
