"""Input that is odd but has a right answer, and input that must be refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import graphfield as gf
from graphfield.graphs import path, ring
from graphfield.priors import BYM2, Besag, Matern

NAN = np.nan
FIXED = {"prior": Matern(2, 2, 1), "noise_sd": 0.3}
SIX = np.array([0.1, 0.5, NAN, 1.4, 1.1, 0.3])


def graph_of(edges, nodes=None):
    pairs = [edge.split("-") for edge in edges.split()]
    return gf.Graph(pd.DataFrame(pairs, columns=["source", "target"]), nodes=nodes)


@pytest.mark.parametrize("island", [5.1, NAN])
@pytest.mark.parametrize(
    "prior", ["auto", Matern(laplacian="normalized"), Besag(), BYM2()], ids=str
)
def test_an_island(prior, island):
    graph = graph_of("a-b b-c", list("abcd"))
    found = gf.fit(graph, {"a": 1.2, "b": 1.9, "d": island}, prior=prior)
    assert np.isfinite(found.to_frame()).all(axis=None)
    assert (found.sd > 0).all()
    assert "1 island" in str(found.summary())


def test_a_component_without_observations():
    graph = graph_of("a-b b-c d-e")
    frame = gf.fit(graph, {"a": "red", "c": "blue"}).to_frame()
    assert_allclose(frame["p_red"] + frame["p_blue"], 1)
    assert_allclose(frame.loc[["d", "e"], "p_red"], 0.5, atol=1e-3)
    found = gf.fit(graph, {"a": 1.5, "c": 4.5}, **FIXED)
    assert_allclose(found.mean[3:], found.coefficients.loc["intercept", "mean"])
    assert (found.sd[3:] >= 1).all()


def test_values_align_by_id():
    edges = pd.DataFrame({"source": [2, 0, 10], "target": [0, 10, 1]})
    y = pd.Series([3.5, 4.1, 0.2], [10, 1, 2])
    expected = gf.fit(edges, [NAN, 4.1, 0.2, 3.5]).to_frame()
    for given in y, y[::-1], y.to_dict():
        assert_allclose(gf.fit(edges[::-1], given).to_frame(), expected, rtol=1e-6)


@pytest.mark.parametrize("ids", [[1001, 10001], [1001.0, 10001.0]])
def test_ids_that_lost_their_zeros(ids):
    frame = gf.fit(
        graph_of("01001-01003 01003-10001"), pd.Series([1.5, 9], ids), **FIXED
    ).to_frame()
    assert list(frame.index) == ["01001", "01003", "10001"]
    assert frame["mean"].is_monotonic_increasing


def test_only_none_and_nan_are_unobserved():
    assert list(gf.fit(path(4), ["oak", None, NAN, "elm"]).to_frame()) == [
        "label",
        "p_elm",
        "p_oak",
    ]
    frame = gf.fit(path(4), [-1, NAN, NAN, 1], likelihood="categorical").to_frame()
    assert list(frame) == ["label", "p_-1", "p_1"]
    assert frame["label"].tolist() == [-1, -1, 1, 1]


@pytest.mark.parametrize("y", [{0: 2.5, 2: 2.5}, {0: 2.5}])
def test_a_constant_target(y):
    found = gf.fit(path(3), y, **FIXED)
    assert_allclose(found.mean, 2.5)
    assert np.isfinite(found.sd).all()
    with pytest.raises(gf.InputError, match=r"does not vary.*noise_sd"):
        gf.fit(path(3), y)


@pytest.mark.parametrize(("scale", "shift", "weight"), [(1e9, 0, 1), (1e-9, 0, 1), (1, 1e6, 1e6)])
def test_huge_and_tiny_units(scale, shift, weight):
    plain = gf.fit(path(6), SIX).to_frame()
    moved = gf.fit(
        weight * path(6).adjacency, scale * SIX + shift, likelihood="gaussian"
    ).to_frame()
    moved[["mean", "lower", "upper"]] -= shift
    assert_allclose(moved / scale, plain, atol=1e-4)


def test_zero_counts_and_zero_exposure():
    found = gf.fit(path(4), [0, 0, 0, 7], exposure=[5, 0, 5, 10])
    frame = found.to_frame()
    assert ((frame["lower"] > 0) & frame["mean"].between(frame["lower"], frame["upper"])).all()
    assert np.isfinite(frame).all(axis=None)
    assert list(found.loo().index) == [0, 2, 3]


def test_a_graph_without_edges():
    y = np.random.default_rng(0).normal(5, 1, 30)
    found = gf.fit(np.zeros((30, 30)), y)
    assert found.log_bayes_factor == pytest.approx(0, abs=0.1)
    assert np.corrcoef(found.mean, y)[0, 1] > 0.999


KM = np.array([1.0, 4, 2, 8, 5, 7])
URBAN = np.array([1, 0, 0, 1, 1, 0])
COUNTS = [0, 2, 1, 7, 0, 3]
REFUSED = [
    ([1.5, 2.5], {}, "2 values.*6 nodes"),
    ({0: 1.5, 1: 2.5, 9: 1.0}, {}, "9.*nodes="),
    ([NAN] * 6, {}, "no observation"),
    ([1.5, np.inf, 2, 3, 4, 5], {}, "inf at node 1"),
    ([1.5, 2.5, "n/a", 3.5, 4, 5], {}, "'n/a' at node 2"),
    (np.ones((6, 2)), {}, "fit_many"),
    (COUNTS, {}, "'categorical'.*'poisson'.*'gaussian'"),
    ([1, 2, 3, 1, 2, 3], {}, "'categorical'.*'poisson'.*'gaussian'"),
    ([-1, 0, 1, -1, 2, 2], {"likelihood": "categorical"}, "unlabelled"),
    (pd.concat([pd.Series(SIX)] * 2), {}, "row 7.*Drop the duplicates"),
    (["a", "a", "", "b", "b", "b"], {}, "'' at node 2"),
    (["a"] * 6, {}, "single class, 'a'"),
    (list("abcabc"), {"likelihood": "bernoulli"}, "3: 'a', 'b'.*'c'"),
    ([0, -2, 1, 7, 0, 3], {"likelihood": "poisson"}, "-2 at node 1"),
    ([0, 2.5, 1, 7, 0, 3], {"exposure": 1}, "2.5 at node 1"),
    (COUNTS, {"trials": 5}, "7 at node 3.*more than its trials"),
    (COUNTS, {"exposure": [1, 0, 1, 1, 1, 1]}, "2 at node 1.*exposure is 0"),
    (COUNTS, {"exposure": [1, NAN, 1, 1, 1, 1]}, "missing at node 1"),
    (COUNTS, {"likelihood": "binomial"}, "needs trials"),
    (COUNTS, {"exposure": 1, "noise_sd": 1}, "does not go with"),
    (SIX, {"noise_sd": -1}, "positive"),
    (SIX, {"covariates": pd.DataFrame({"km": KM, "metres": 1000 * KM})}, "'metres'.*'km'"),
    (SIX, {"covariates": pd.DataFrame({"u": URBAN, "r": 1 - URBAN})}, "'r'.*'u'.*intercept"),
    (SIX, {"covariates": pd.DataFrame({"one": np.ones(6)})}, "'one'.*intercept"),
    (SIX, {"covariates": pd.DataFrame({"km": [1, NAN, 2, 3, 5, 8]})}, "'km' is missing at node 1"),
    (SIX, {"covariates": KM[:4]}, "4 rows"),
    (SIX, {"likelihood": "normal"}, "'gaussian'"),
    (SIX, {"prior": "smooth"}, "'matern'"),
    (SIX, {"engine": "gpu"}, "'krylov'"),
    (SIX, {"inference": "vb"}, "'mcmc'"),
    (SIX, {"seed": -1}, "seed"),
    (None, {}, "Without observations"),
]


@pytest.mark.parametrize(("y", "options", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_refusals_name_the_cause(y, options, message):
    with pytest.raises(gf.InputError, match=message):
        gf.fit(path(6), y, **options)


@pytest.mark.parametrize("inference", ["auto", "hierarchical"])
def test_the_size_of_a_covariates_effect_changes_nothing_else(inference):
    graph, rng = ring(80), np.random.default_rng(0)
    x, rest = rng.standard_normal(80), rng.normal(np.sin(np.arange(80) / 5), 0.1)
    weak, strong = (
        gf.fit(graph, s * x + rest, covariates=x, inference=inference) for s in (1, 1e5)
    )
    assert_allclose((strong.mean - (1e5 - 1) * x - weak.mean) / weak.sd, 0, atol=0.05)
    assert_allclose(strong.sd, weak.sd, rtol=0.02)
    assert strong.log_bayes_factor == pytest.approx(weak.log_bayes_factor, abs=0.2)
    with pytest.raises(gf.InputError, match="determine y"):
        gf.fit(graph, 3 * x + 1, covariates=x)
