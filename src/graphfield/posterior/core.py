"""`Posterior`: everything that can be asked of a fit."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from graphfield import saving
from graphfield.arrays import Array, Indices
from graphfield.data.dataset import Dataset
from graphfield.engines.choice import Chooser
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.graph.phrases import counted
from graphfield.inference.result import Result
from graphfield.io.files import FilePath
from graphfield.linalg.threads import serial_blas
from graphfield.memory import check_memory
from graphfield.planning.planner import Planner
from graphfield.posterior.arguments import design_at, positions, thresholds, whole_number
from graphfield.posterior.mixture import Mixture, Rows
from graphfield.posterior.sampled import Sampled, spread_of
from graphfield.posterior.scales import Columns
from graphfield.posterior.summary import Summary, summarise


class Posterior:
    """The result of `gf.fit`. Arrays are in the order of ``graph.nodes``."""

    def __init__(
        self, data: Dataset, result: Result, choice: Chooser, baseline: float | Callable[[], float]
    ) -> None:
        self._data, self._result, self._choice, self._baseline = data, result, choice, baseline

    @property
    def graph(self) -> Graph:
        """The graph that was fitted."""
        return self._data.graph

    @property
    def classes(self) -> pd.Index | None:
        """The classes in sorted order, or None for numbers and counts."""
        return self._data.classes

    @property
    def engine(self) -> str:
        """``"dense"``, ``"sparse"`` or ``"krylov"``."""
        return self._result.engine

    @property
    def mean(self) -> Array:
        """Intercept + covariates + field at each node, before the link and without noise.

        With two classes it refers to the last. With more it has a column for each.
        """
        return _squeezed(self._result.moments.mean[self._places])

    @property
    def sd(self) -> Array:
        """The standard deviation of what `mean` describes."""
        moments = self._result.moments
        variance = np.broadcast_to(moments.variance, moments.mean.shape)
        return _squeezed(np.sqrt(variance[self._places]))

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood, constants included."""
        return self._result.log_evidence

    @property
    def log_bayes_factor(self) -> float:
        """The log evidence over that of an independent effect per node: does the graph help?"""
        return self.log_evidence - self._baseline_evidence()

    @property
    def priors(self) -> pd.Series:
        """The weight of each prior that was weighed."""
        return pd.Series(self._result.priors, name="weight").rename_axis("prior")

    @property
    def hyperparameters(self) -> pd.DataFrame:
        """Each hyperparameter's mean, sd and 95% interval. A fixed one has sd 0."""
        rows = {name: spread_of(draws) for name, draws in self._result.hyperparameters.items()}
        return pd.DataFrame.from_dict(rows, "index", columns=["mean", "sd", "lower", "upper"])

    @property
    def hyperparameter_draws(self) -> dict[str, Array]:
        """Draws from the marginal posterior of each hyperparameter that was inferred."""
        return {name: x.copy() for name, x in self._result.hyperparameters.items() if len(x) > 1}

    @property
    def coefficients(self) -> pd.DataFrame:
        """The intercept and the covariates' coefficients, in the user's units."""
        index = pd.Index(self._data.encoding.names)
        if self.classes is not None and len(self.classes) > 2:
            index = pd.MultiIndex.from_product([index, self.classes], names=[None, "class"])
        return pd.DataFrame(self._reader.coefficients(), index)

    @property
    def diagnostics(self) -> pd.DataFrame:
        """After MCMC, the ``r_hat`` and effective sample size ``ess`` of everything sampled.

        The intercept is judged at the average of the covariates.
        """
        return self._sampled.diagnostics(self._places)

    def to_frame(self, level: float = 0.95) -> pd.DataFrame:
        """A row for each node, indexed by id, on the scale of the data.

        Numbers get ``mean, sd, lower, upper`` of the noise-free value, and the ``predictive_sd``
        of a new observation. Counts get the first four for the rate per unit of exposure, or for
        the probability. Classes get a ``label``, and ``p_<class>`` for each.
        """
        return _frame(self._reader.describe(Rows(self._places), level), self.graph.nodes)

    def predict(self, ids: Any, covariates: Any = None, level: float = 0.95) -> pd.DataFrame:
        """The columns of `to_frame` for these ids, which may repeat, at these covariates.

        Covariates have a row for each id given, or are indexed by id.
        """
        at = positions(self.graph, ids)
        nodes, change = self._places[at], None
        if covariates is not None:
            own = self._data.problem.node_design
            change = design_at(self._data, at, covariates) - (own[nodes] if len(own) > 1 else own)
        return _frame(self._reader.describe(Rows(nodes, change), level), self.graph.nodes[at])

    def exceedance(self, threshold: Any) -> Array:
        """Each node's probability of lying above a threshold, on the scale of `to_frame`."""
        return self._reader.exceedance(self._places, thresholds(threshold, len(self.graph)))

    def loo(self) -> pd.DataFrame:
        """A row for each observation, predicted from all the others.

        It has the ``observed`` value, the prediction, its ``log_density`` and, for numbers and
        counts, the ``pit``: the probability of a lower value, which is uniform if the fit is
        calibrated.
        """
        return _frame(self._reader.left_out(), self._data.ids)

    def sample(self, n: int, seed: int = 0) -> Array:
        """Joint draws of what `mean` describes, as ``(n, nodes)`` or ``(n, nodes, classes)``."""
        n, rng = whole_number("n", n), np.random.default_rng(whole_number("seed", seed))
        size = n * self._result.moments.mean.size
        check_memory(24.0 * size, f"{n:,} draws", "Ask for fewer at a time.")
        with serial_blas():
            return _squeezed(self._reader.sample(self._places, n, rng))

    def suggest(self, k: int, among: Any = None) -> pd.Index:
        """The k unobserved ids that, one after another, most reduce the mean posterior variance.

        `among` lists the ids that can be observed, if not all can.
        """
        at = slice(None) if among is None else positions(self.graph, among)
        chosen = self._planner.suggest(whole_number("k", k), self._places[at])
        ids = self.graph.nodes[self._data.order[chosen]]
        listed: pd.Index = pd.Index(ids.to_numpy(), dtype=ids.dtype, name="node")  # never a range
        return listed

    def forecast(self, extra: Any) -> Array:
        """The mean of ``sd**2`` expected after each number in `extra` of further observations.

        They fall at random nodes, drawn with replacement.
        """
        return self._planner.forecast(extra)

    def needed(self, error: float) -> int | None:
        """How many more observations at random nodes bring the root of `forecast` to `error`.

        None means that a billion would not.
        """
        return self._planner.needed(error)

    def summary(self) -> Summary:
        """What was read and assumed, whether the graph helps, and how well the fit predicts."""
        return summarise(self, self._data, self._result)

    def plot(self, positions: Any = None) -> Any:
        """Draw the estimate and its uncertainty on the graph, and return the Matplotlib figure.

        `positions` are coordinates or polygons by node. Without them, the graph's own are used,
        or a layout is computed.
        """
        from graphfield.plots.posterior import plot_posterior

        return plot_posterior(self, positions)

    def report(self, path: FilePath, positions: Any = None) -> None:
        """Write one self-contained HTML page: the summary, pictures and where to measure next."""
        from graphfield.report import write_report

        write_report(self, path, positions)

    def to_arviz(self) -> Any:
        """After MCMC, the chains for ArviZ. ``eta`` is what `mean` describes."""
        return self._sampled.to_arviz(self._places)

    def save(self, path: FilePath) -> None:
        """Write a file of plain arrays and JSON, which `gf.load` reads in every later release."""
        fit = saving.Fit(self._data, self._result, self._choice, self._baseline_evidence())
        saving.write(path, fit)

    def __reduce__(self) -> tuple[Any, ...]:
        return Posterior, (self._data, self._result, self._choice, self._baseline)

    def __repr__(self) -> str:
        problem = self._data.problem
        return (
            f"<Posterior: {counted(len(self.graph), 'node')}, "
            f"{counted(problem.rows, 'observation')}, {problem.likelihood}>"
        )

    @cached_property
    def _places(self) -> Indices:
        """The problem's number for each of the graph's nodes."""
        return self._data.restore(np.arange(len(self.graph)))

    @cached_property
    def _reader(self) -> Mixture:
        kind = Mixture if self._result.chains is None else Sampled
        return kind(self._data, self._result, self._choice)

    @property
    def _sampled(self) -> Sampled:
        if not isinstance(self._reader, Sampled):
            raise NoChainsError("This fit has no chains. Fit with inference='mcmc' to get them.")
        return self._reader

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self._result, self._choice)

    def _baseline_evidence(self) -> float:
        """It takes a fit of its own, so it is computed when first asked for."""
        if callable(self._baseline):
            with serial_blas():
                self._baseline = self._baseline() if self._data.problem.rows else self.log_evidence
        return self._baseline


class NoChainsError(InputError, AttributeError):
    """The fit did not sample. As an `AttributeError`, it lets tools inspect any posterior."""


def load(path: FilePath) -> Posterior:
    """Read what `Posterior.save` wrote, in this release or an earlier one. It runs no code from it.

    Raises:
        InputError: The file is missing, damaged, no saved posterior, or from a later release.
    """
    return Posterior(*saving.read(path))


def _squeezed(values: Array) -> Array:
    """Without the last axis, of classes, where it has one column."""
    return values[..., 0] if values.shape[-1] == 1 else values


def _frame(columns: Columns, ids: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(columns, index=ids.rename("node"))
