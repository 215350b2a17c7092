"""`Posterior`: everything that can be asked of a fit."""

from collections.abc import Callable, Iterator
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Array
from graphfield.data.dataset import Dataset
from graphfield.data.rows import as_table
from graphfield.engines.choice import Chooser
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.graph.ids import locate
from graphfield.graph.phrases import counted, shown
from graphfield.inference.result import Result
from graphfield.linalg.threads import serial_blas
from graphfield.memory import check_memory
from graphfield.planning.planner import Planner
from graphfield.posterior.scales import Scale, scale_of, z_score
from graphfield.posterior.summary import Summary, summarise

_COLUMNS = ["mean", "sd", "lower", "upper"]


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
        return _squeezed(self._mean)

    @property
    def sd(self) -> Array:
        """The standard deviation of what `mean` describes."""
        return _squeezed(np.sqrt(np.broadcast_to(self._variance, self._mean.shape)))

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood, constants included."""
        return self._result.log_evidence

    @cached_property
    def log_bayes_factor(self) -> float:
        """The log evidence over that of an independent effect per node: does the graph help?"""
        if not self._data.problem.rows:
            return 0.0
        with serial_blas():
            baseline = self._baseline() if callable(self._baseline) else self._baseline
        return self.log_evidence - baseline

    @property
    def priors(self) -> pd.Series:
        """The weight of each prior that was weighed."""
        return pd.Series(self._result.priors, name="weight").rename_axis("prior")

    @property
    def hyperparameters(self) -> pd.DataFrame:
        """Each hyperparameter's mean, sd and 95% interval. A fixed one has sd 0."""
        rows = {
            name: [draws.mean(), draws.std(), *np.quantile(draws, [0.025, 0.975])]
            for name, draws in self._result.hyperparameters.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index", columns=_COLUMNS)

    @property
    def hyperparameter_draws(self) -> dict[str, Array]:
        """Draws from the marginal posterior of each hyperparameter that was inferred."""
        return {name: x.copy() for name, x in self._result.hyperparameters.items() if len(x) > 1}

    @property
    def coefficients(self) -> pd.DataFrame:
        """The intercept and the covariates' coefficients, in the user's units."""
        encoding, moments = self._data.encoding, self._result.moments
        matrix = encoding.to_units()
        mean = matrix @ moments.coefficients
        mean[: encoding.intercept] += self._data.problem.centre
        variance = np.einsum("ij,jkc,ik->ic", matrix, moments.coefficient_covariance, matrix)
        sd = np.sqrt(np.broadcast_to(variance, mean.shape)).ravel()
        index = pd.Index(encoding.names)
        if mean.shape[1] > 1 and self.classes is not None:
            index = pd.MultiIndex.from_product([index, self.classes], names=[None, "class"])
        mean, reach = mean.ravel(), z_score(0.95) * sd
        return pd.DataFrame(
            np.column_stack([mean, sd, mean - reach, mean + reach]), index, _COLUMNS
        )

    def to_frame(self, level: float = 0.95) -> pd.DataFrame:
        """A row for each node, indexed by id, on the scale of the data.

        Numbers get ``mean, sd, lower, upper`` of the noise-free value, and the ``predictive_sd``
        of a new observation. Counts get the first four for the rate per unit of exposure, or for
        the probability. Classes get a ``label``, and ``p_<class>`` for each.
        """
        columns = self._scale.describe(self._mean, self._variance, z_score(level))
        return _frame(columns, self.graph.nodes)

    def predict(self, ids: Any, covariates: Any = None, level: float = 0.95) -> pd.DataFrame:
        """The columns of `to_frame` for these ids, which may repeat, at these covariates.

        Covariates have a row for each id given, or are indexed by id.
        """
        data, moments = self._data, self._result.moments
        at = locate(self.graph.nodes, ids if pd.api.types.is_list_like(ids) else [ids])
        mean, variance = self._mean[at], self._variance[at]
        if covariates is not None:
            design = data.encoding.design(self._rows_for(at, covariates), self.graph.nodes[at])
            own = data.problem.node_design
            change = design - (data.restore(own)[at] if len(own) > 1 else own)
            mean = mean + change @ moments.coefficients
            spread = np.einsum("ij,jkc->ikc", change, moments.coefficient_covariance)
            spread = spread + 2 * data.restore(moments.cross)[at]
            variance = (variance + np.einsum("ij,ijc->ic", change, spread)).clip(0)
        return _frame(self._scale.describe(mean, variance, z_score(level)), self.graph.nodes[at])

    def exceedance(self, threshold: Any) -> Array:
        """Each node's probability of lying above a threshold, on the scale of `to_frame`."""
        values = pd.to_numeric(np.ravel(threshold), errors="coerce").astype(float)
        if len(values) not in (1, len(self.graph)) or np.isnan(values).any():
            raise InputError("The threshold must be one number, or one for each node in order.")
        return self._scale.exceedance(self._mean, self._variance, values)

    def loo(self) -> pd.DataFrame:
        """A row for each observation, predicted from all the others.

        It has the ``observed`` value, the prediction, its ``log_density`` and, for numbers and
        counts, the ``pit``: the probability of a lower value, which is uniform if the fit is
        calibrated.
        """
        return _frame(self._scale.left_out(), self._data.ids)

    def sample(self, n: int, seed: int = 0) -> Array:
        """Joint draws of what `mean` describes, of shape ``(n, nodes)`` or ``(n, nodes, classes)``."""
        n, rng = whole_number("n", n), np.random.default_rng(whole_number("seed", seed))
        check_memory(24.0 * n * self._mean.size, f"{n:,} draws", "Ask for fewer at a time.")
        draws = np.empty((n, *self._mean.shape))
        with serial_blas():
            for rows, part in self._draws(n, rng):
                draws[rows] = self._data.restore(part).transpose(2, 0, 1)
        return draws[..., 0] if draws.shape[2] == 1 else draws

    def suggest(self, k: int) -> pd.Index:
        """The k unobserved ids that, one after another, most reduce the mean posterior variance."""
        return self.graph.nodes[self._data.order[self._planner.suggest(whole_number("k", k))]]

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

    def report(self, path: Any, positions: Any = None) -> None:
        """Write one self-contained HTML page: the summary, pictures and where to measure next."""
        from graphfield.report import write_report

        write_report(self, path, positions)

    def __repr__(self) -> str:
        problem = self._data.problem
        return (
            f"<Posterior: {counted(len(self.graph), 'node')}, "
            f"{counted(problem.rows, 'observation')}, {problem.likelihood}>"
        )

    @cached_property
    def _mean(self) -> Array:
        return self._data.restore(self._result.moments.mean)

    @cached_property
    def _variance(self) -> Array:
        return self._data.restore(self._result.moments.variance)

    @cached_property
    def _scale(self) -> Scale:
        estimates = {name: float(x.mean()) for name, x in self._result.hyperparameters.items()}
        return scale_of(self._data, self._result.moments, estimates)

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self._result, self._choice)

    def _draws(self, n: int, rng: np.random.Generator) -> Iterator[tuple[Any, Array]]:
        """Which draws each component makes, and those draws."""
        result = self._result
        picks = rng.choice(len(result.weights), n, p=result.weights / result.weights.sum())
        for pick in np.unique(picks):
            rows = np.flatnonzero(picks == pick)
            yield rows, result.components[pick].condition(self._choice).sample(len(rows), rng)

    def _rows_for(self, at: Any, covariates: Any) -> pd.DataFrame:
        """A row of covariates for each of these nodes."""
        names = list(self._data.encoding.levels)
        if not names:
            raise InputError("The fit had no covariates. Leave them out, or fit with them.")
        table, keyed = as_table(covariates, "covariates")
        if not keyed and table.shape[1] == len(names):
            table = table.set_axis(names, axis=1)
        counted_rows = len(table) == len(at) and table.index.equals(pd.RangeIndex(len(at)))
        if keyed and not counted_rows:
            positions = pd.Index(locate(self.graph.nodes, table.index))
            if positions.is_unique:
                return table.set_axis(positions).reindex(at)
            if not np.array_equal(positions, at):
                raise InputError("The covariates repeat ids, so they must list the ids asked for.")
        if len(table) != len(at):
            raise InputError(
                f"covariates has {counted(len(table), 'row')} for {counted(len(at), 'id')}. "
                "Give one row for each."
            )
        return table


def whole_number(name: str, value: Any) -> int:
    """Refuse anything but a whole number of at least 0."""
    if not isinstance(value, Integral) or value < 0:
        raise InputError(f"{name} must be a whole number of at least 0, not {shown(value)}.")
    return int(value)


def _squeezed(values: Array) -> Array:
    """A copy, without the axis of classes where there is one column."""
    return np.array(values[:, 0] if values.shape[1] == 1 else values)


def _frame(columns: dict[str, Any], ids: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(columns, index=ids.rename("node"))
