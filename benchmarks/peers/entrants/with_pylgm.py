"""pyLGM's spatial effects: SAR or Besag for measurements, and BYM2 with PC priors for counts."""

import numpy as np
import pandas as pd
import pylgm

from benchmarks.peers.exchange import Task, serve


def regression(task: Task) -> pd.DataFrame:
    level, spread = np.nanmean(task.y), np.nanstd(task.y)
    noise = pylgm.Gaussian(pylgm.Hyperparameter("noise", 0.5))
    model = pylgm.LGM("y", noise, pylgm.Fixed("1") + _field(task), panel=("node",))
    result = model.fit(task.nodes.assign(y=(task.y - level) / spread))
    return pd.DataFrame(
        {
            "mean": level + spread * result.predictive_mean,
            "sd": spread * np.sqrt(result.predictive_variance),
            "noise_sd": spread * result.hyperparameters["noise"],
        }
    )


def counts(task: Task) -> pd.DataFrame:
    mixing = pylgm.Hyperparameter("phi", 0.5, pylgm.PCBYM2Phi(0.5, 2 / 3), "logit")
    field = pylgm.BYM2("field", "node", _neighbours(task), _precision(), mixing)
    predictor, offset = pylgm.Fixed("1 + x") + field, np.log(task.nodes["exposure"])
    model = pylgm.LGM("y", pylgm.Poisson(), predictor, panel=("node",), offset="offset")
    result = model.fit(task.nodes.assign(offset=offset), "laplace", hyperparameters="integrate")
    sd = np.sqrt(result.predictive_variance)
    return pd.DataFrame({"mean": result.predictive_mean - offset, "sd": sd})


def _field(task: Task) -> pylgm.SAR | pylgm.Besag:
    """SAR is the smoother, but its rows are standardised, which loses the size of the weights."""
    if np.ptp(task.adjacency.data):
        return pylgm.Besag("field", "node", _neighbours(task), _precision())
    rho = pylgm.Hyperparameter("rho", 0.9, transform="logit")
    return pylgm.SAR("field", "node", _neighbours(task), rho, _precision())


def _precision() -> pylgm.Hyperparameter:
    return pylgm.Hyperparameter("precision", 1.0, pylgm.PCPrecision(1.0, 0.01))


def _neighbours(task: Task) -> dict[int, dict[int, float]]:
    rows = task.adjacency.tolil()
    pairs = zip(rows.rows, rows.data, strict=True)
    return {node: dict(zip(*pair, strict=True)) for node, pair in enumerate(pairs)}


if __name__ == "__main__":
    serve("pylgm", regression=regression, counts=counts)
