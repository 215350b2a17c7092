"""What a posterior reads from the draws of MCMC."""

from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Array, Indices
from graphfield.errors import require
from graphfield.inference.mcmc.chains import Chains, pooled
from graphfield.likelihoods import Linked
from graphfield.posterior.mixture import Mixture, Rows
from graphfield.posterior.scales import Columns, z_score


class Sampled(Mixture):
    """Draws answer all but leave-one-out, where reweighting them would be unstable."""

    def describe(self, rows: Rows, level: float) -> Columns:
        z_score(level)  # refuses an impossible level
        eta = pooled(self._chains.eta)[:, rows.nodes]
        if rows.change is not None:
            eta += pooled(self._chains.coefficients) @ rows.change.T
        values, classes = self._response(eta), self._data.classes
        if classes is not None:
            last = values.mean(axis=0)
            labels = classes[(last > 0.5).astype(np.intp)]
            return {"label": labels, f"p_{classes[0]}": 1 - last, f"p_{classes[1]}": last}
        columns = spread_of(values, level)
        if not isinstance(self._data.problem.likelihood, Linked):
            columns["predictive_sd"] = np.sqrt(columns["sd"] ** 2 + self._result.moments.noise)
        return columns

    def exceedance(self, nodes: Indices, threshold: Array) -> Array:
        values = self._response(pooled(self._chains.eta)[:, nodes])
        return np.asarray(np.mean(values > threshold, axis=0))

    def coefficients(self) -> Columns:
        return spread_of(pooled(self._coefficients))

    def sample(self, nodes: Indices, count: int, rng: np.random.Generator) -> Array:
        """The draws in random order. None comes again until all have come."""
        eta = pooled(self._chains.eta)
        picks = np.resize(rng.permutation(len(eta)), count)
        return np.asarray(eta[picks[:, None], nodes, None])

    def diagnostics(self, nodes: Indices) -> pd.DataFrame:
        """As `Posterior.diagnostics`. `nodes` are the graph's, in order."""
        names = [*self._chains.scalars, *self._data.encoding.names]
        rows = np.append(np.arange(len(names)), len(names) + nodes)
        index = pd.Index([*names, *(f"eta[{node}]" for node in self._data.graph.nodes)])
        table = self._chains.diagnostics[rows]
        return pd.DataFrame(table, index.rename("quantity"), ["r_hat", "ess"])

    def to_arviz(self, nodes: Indices) -> Any:
        """As `Posterior.to_arviz`. `nodes` are the graph's, in order."""
        arviz, data = require("arviz", "arviz"), self._data
        draws = {**self._chains.scalars, "eta": self._chains.eta[..., nodes]}
        for at, name in enumerate(data.encoding.names):
            taken = name in {*draws, "chain", "draw", "node"}
            draws[f"coefficient_{name}" if taken else name] = self._coefficients[..., at]
        groups = {"posterior": {name: values.copy() for name, values in draws.items()}}
        labels = {"coords": {"node": data.graph.nodes.to_numpy()}, "dims": {"eta": ["node"]}}
        if arviz.__version__.startswith("0."):
            exported = arviz.from_dict(**groups, **labels)
        else:
            exported = arviz.from_dict(groups, **labels)
        exported.posterior.attrs["priors"] = [*self._result.priors][: self._chains.prior.max() + 1]
        return exported

    @property
    def _chains(self) -> Chains:
        assert self._result.chains is not None
        return self._result.chains

    @property
    def _coefficients(self) -> Array:
        """In the user's units, by chain, draw and coefficient."""
        encoding = self._data.encoding
        draws = self._chains.coefficients @ encoding.to_units().T
        draws[..., : encoding.intercept] += self._data.problem.centre
        return np.asarray(draws)

    def _response(self, eta: Array) -> Array:
        likelihood = self._data.problem.likelihood
        return likelihood.response(eta) if isinstance(likelihood, Linked) else eta


def spread_of(draws: Array, level: float = 0.95) -> Columns:
    """The mean, sd and central interval of draws along the first axis."""
    lower, upper = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return {"mean": draws.mean(axis=0), "sd": draws.std(axis=0), "lower": lower, "upper": upper}
