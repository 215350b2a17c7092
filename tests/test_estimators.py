import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import graphfield as gf
from graphfield.estimators import GraphClassifier, GraphRegressor

N = 30
IDS = np.array([f"n{at:02}" for at in range(N)])
RING = gf.Graph(pd.DataFrame({"source": IDS, "target": np.roll(IDS, 1)}))
FIXED = {"prior": gf.priors.Matern(2, 6, 1), "noise_sd": 0.2}
FOLDS = KFold(3, shuffle=True, random_state=0)
WAVE = np.sin(2 * np.pi * (np.arange(N) + 0.5) / N)
X = pd.DataFrame({"node": IDS, "age": np.random.default_rng(0).normal(40, 10, N)})
NODES = X[["node"]]


def test_regressor_is_the_library_fit():
    expected = gf.fit(RING, dict(zip(IDS[::2], WAVE[::2], strict=True)), **FIXED).to_frame()
    model = GraphRegressor(RING, **FIXED).fit(NODES[::2], WAVE[::2])
    mean, sd = model.predict(NODES[::-1], return_std=True)
    assert_allclose(mean[::-1], expected["mean"])
    assert_allclose(sd[::-1], expected["predictive_sd"])


def test_cross_validation_holds_each_fold_out():
    predicted = cross_val_predict(GraphRegressor(RING, **FIXED), NODES, WAVE, cv=FOLDS)
    for _, test in FOLDS.split(NODES):
        y = WAVE.copy()
        y[test] = np.nan
        assert_allclose(predicted[test], gf.fit(RING, y, **FIXED).mean[test])


def test_search_prefers_the_smooth_prior():
    priors = [gf.priors.Matern(2, lengthscale, 1) for lengthscale in (0.3, 6)]
    search = GridSearchCV(GraphRegressor(RING, noise_sd=0.2), {"prior": priors}, cv=FOLDS)
    assert search.fit(NODES, WAVE).best_params_ == {"prior": priors[1]}
    assert search.best_estimator_.graph is RING


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_pipeline_scales_the_covariates(output):
    columns = make_column_transformer(("passthrough", ["node"]), (StandardScaler(), ["age"]))
    model = make_pipeline(columns.set_output(transform=output), GraphRegressor(RING, **FIXED))
    y = WAVE + 0.5 * X["age"]
    assert_allclose(model.fit(X[::2], y[::2]).predict(X), y, atol=0.15)


def test_integer_ids_survive_an_array_of_floats():
    table, y = np.column_stack([np.arange(N), X["age"]]), WAVE + 0.5 * X["age"]
    numbered = GraphRegressor(gf.graphs.ring(N), **FIXED).fit(table[::2], y[::2])
    named = GraphRegressor(RING, **FIXED).fit(X[::2], y[::2])
    assert_allclose(numbered.predict(table), named.predict(X))


@pytest.mark.parametrize("engine", ["dense", "sparse"])
def test_a_fitted_estimator_pickles(engine):
    model = GraphRegressor(RING, engine=engine, **FIXED).fit(NODES[::2], WAVE[::2])
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.predict(NODES), model.predict(NODES))
    assert_array_equal(copy.posterior_.sample(3), model.posterior_.sample(3))
    with pytest.raises(NotFittedError):
        clone(model).predict(NODES)


@pytest.mark.parametrize("classes", [["elm", "oak"], [False, True], [0.0, 1.0], [-1, 2, 10]])
def test_classifier_keeps_the_type_and_order_of_classes(classes):
    y = np.repeat(classes, N // len(classes))
    model = GraphClassifier(RING, prior=gf.priors.Matern(2, 6, 3)).fit(NODES[::2], y[::2])
    probabilities, middles = model.predict_proba(NODES), [4, 18, 24]
    assert model.classes_.tolist() == classes
    assert model.predict(NODES).dtype == y.dtype
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities[middles].argmax(axis=1)], y[middles])


def test_classifier_is_scored_by_its_probabilities():
    model = GraphClassifier(RING, prior=gf.priors.Matern(2, 6, 3))
    scores = cross_val_score(model, NODES, WAVE > 0, cv=FOLDS, scoring="neg_log_loss")
    assert scores.mean() > np.log(0.6)


@pytest.mark.parametrize(
    ("model", "table", "y", "cause"),
    [
        (GraphRegressor(RING), NODES, WAVE[:5], "30 rows, but y has 5"),
        (GraphRegressor(RING), [["n00"], ["far"]], [1.0, 2.0], "'far'"),
        (GraphClassifier(RING), NODES[:3], ["oak", None, "elm"], "missing labels"),
        (GraphClassifier(RING, likelihood="poisson"), NODES, WAVE > 0, "'probit'"),
    ],
)
def test_bad_input(model, table, y, cause):
    with pytest.raises(gf.InputError, match=cause):
        model.fit(table, y)


def test_without_scikit_learn_the_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "graphfield.estimators")
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(ImportError, match="extra 'sklearn'"):
        import graphfield.estimators  # noqa: F401
