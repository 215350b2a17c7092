"""`gf.fit` as scikit-learn estimators. The first column of X holds node ids; others are covariates.

>>> from graphfield.graphs import path
>>> from graphfield.priors import Matern
>>> model = GraphRegressor(path(3), prior=Matern(2, 3, 1), noise_sd=0.1)
>>> model.fit([[0], [2]], [1, 3]).predict([[1]]).round(1).tolist()
[2.0]
"""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from graphfield.arrays import Array
from graphfield.errors import InputError, require
from graphfield.fitting import fit
from graphfield.graph.core import Graph
from graphfield.graph.ids import locate
from graphfield.graph.phrases import counted, listed
from graphfield.io.graphs import as_graph
from graphfield.likelihoods import Bernoulli

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

__all__ = ["GraphClassifier", "GraphRegressor"]

_FOR_CLASSES = "categorical", "bernoulli", "probit"


class _GraphEstimator(BaseEstimator):  # type: ignore[misc]
    """The parameters other than the graph are arguments of `gf.fit`."""

    graph: Any

    def __sklearn_clone__(self) -> Any:
        # A Graph never changes, and the folds of a search can share its decomposition.
        clone = super().__sklearn_clone__()
        return clone.set_params(graph=self.graph) if isinstance(self.graph, Graph) else clone

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, y: Any, **fixed: Any) -> Self:
        graph = as_graph(self.graph)
        ids, covariates = self._split(X, reset=True)
        if len(y) != len(ids):
            raise InputError(
                f"X has {counted(len(ids), 'row')}, but y has {len(y):,}. Give a value for each."
            )
        ids = graph.nodes[locate(graph.nodes, ids)]
        settings = self.get_params(deep=False) | fixed | {"graph": graph, "progress": False}
        self.posterior_ = fit(
            y=pd.Series(y, ids),
            covariates=None if covariates is None else covariates.set_axis(ids),
            **settings,
        )
        return self

    def _frame(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self.posterior_.predict(*self._split(X, reset=False))

    def _split(self, X: Any, *, reset: bool) -> tuple[pd.Index, pd.DataFrame | None]:
        """The ids, and the covariates if there are any. A flat X is the ids alone."""
        if not isinstance(X, pd.DataFrame):
            # Objects, so that ids as text do not turn the numbers beside them into text.
            X = X if isinstance(X, np.ndarray) else np.array(X, dtype=object)
            X = X[:, None] if X.ndim == 1 else X
        if X.ndim != 2 or not X.shape[1]:
            raise InputError("X must be a table with node ids in its first column.")
        validate_data(self, X, reset=reset, skip_check_array=True)
        table = pd.DataFrame(X).reset_index(drop=True).infer_objects()
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(table.shape[1])])
        covariates = table.set_axis(names, axis=1).iloc[:, 1:]
        return pd.Index(table.iloc[:, 0]), covariates if covariates.shape[1] else None


class GraphRegressor(RegressorMixin, _GraphEstimator):  # type: ignore[misc]
    """Regression on a graph. Whole numbers in y are measurements too.

    `graph` is a `Graph`, a path, or anything that `Graph` takes. The other parameters are those of
    `gf.fit`.

    Attributes:
        posterior_: The `Posterior` of the fit.
    """

    def __init__(
        self,
        graph: Any,
        *,
        prior: Any = "auto",
        noise_sd: Any = None,
        intercept: bool = True,
        inference: str = "auto",
        engine: str = "auto",
        seed: int = 0,
    ) -> None:
        self.graph = graph
        self.prior = prior
        self.noise_sd = noise_sd
        self.intercept = intercept
        self.inference = inference
        self.engine = engine
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to one observation a row. Ids may repeat."""
        return self._fit(X, column_or_1d(y, warn=True), likelihood="gaussian")

    def predict(self, X: Any, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The posterior mean and, if asked for, the sd of a new observation, noise included."""
        frame = self._frame(X)
        mean, sd = (frame[name].to_numpy(copy=True) for name in ("mean", "predictive_sd"))
        return (mean, sd) if return_std else mean


class GraphClassifier(ClassifierMixin, _GraphEstimator):  # type: ignore[misc]
    """Classification on a graph. Pass the labelled rows only: −1 is a class like any other.

    `graph` is a `Graph`, a path, or anything that `Graph` takes. The other parameters are those of
    `gf.fit`; the likelihood may also be ``"bernoulli"`` or ``"probit"``, for two classes.

    Attributes:
        classes_: The classes in sorted order, of the type that y has.
        posterior_: The `Posterior` of the fit.
    """

    def __init__(
        self,
        graph: Any,
        *,
        likelihood: Any = "categorical",
        prior: Any = "auto",
        intercept: bool = True,
        inference: str = "auto",
        engine: str = "auto",
        seed: int = 0,
    ) -> None:
        self.graph = graph
        self.likelihood = likelihood
        self.prior = prior
        self.intercept = intercept
        self.inference = inference
        self.engine = engine
        self.seed = seed

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to one label a row. Ids may repeat."""
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any():
            raise InputError("y has missing labels. Pass only the rows of X that have one.")
        check_classification_targets(y)
        if self.likelihood not in _FOR_CLASSES and not isinstance(self.likelihood, Bernoulli):
            raise InputError(f"likelihood is one of {listed(_FOR_CLASSES)}, or a Bernoulli.")
        classes, codes = np.unique(y, return_inverse=True)
        # As text, the classes keep their names in `posterior_`, and −1 is not refused.
        self._fit(X, classes.astype(str)[codes])
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, in the order of `classes_`."""
        frame = self._frame(X)
        return frame[[f"p_{name}" for name in self.classes_.astype(str)]].to_numpy(copy=True)

    def predict(self, X: Any) -> Any:
        """The most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
