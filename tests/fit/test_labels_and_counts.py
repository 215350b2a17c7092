"""Fits through a link against quadrature, and many classes against the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import textbook
from numpy.testing import assert_allclose
from scipy import special, stats

import graphfield as gf
from graphfield.likelihoods import Bernoulli, Link, NegativeBinomial
from graphfield.priors import Exponential, Matern, Power


@dataclass(frozen=True)
class LogLog(Link):
    def log_probability(self, eta):
        return -np.exp(-eta.clip(-50))

    def log_complement(self, eta):
        return np.log(-np.expm1(-np.exp(-eta.clip(-50, 50))))

    def latent(self, probability):
        return -np.log(-np.log(probability))


NODES, SIZES = [0, 0, 2, 3], np.array([3, 1, 8, 2])
MODELS = {
    "bernoulli": ("bernoulli", [1, 1, 0, 1], None, special.expit, stats.bernoulli),
    "probit": ("probit", [1, 1, 0, 1], None, special.ndtr, stats.bernoulli),
    "own link": (Bernoulli(LogLog()), [1, 1, 0, 1], None, stats.gumbel_r.cdf, stats.bernoulli),
    "binomial": ("auto", [3, 0, 1, 2], "trials", special.expit, lambda p: stats.binom(SIZES, p)),
    "poisson": ("auto", [0, 0, 9, 1], "exposure", np.exp, lambda r: stats.poisson(SIZES * r)),
    "negative binomial": (
        NegativeBinomial(0.5),
        [0, 0, 9, 1],
        "exposure",
        np.exp,
        lambda r: stats.nbinom(4, 4 / (4 + SIZES * r)),
    ),
}


@pytest.mark.parametrize("engine", ["dense", "sparse"])
@pytest.mark.parametrize("name", MODELS)
def test_fixed_prior_matches_importance_sampling(name, engine):
    likelihood, y, size, response, law = MODELS[name]
    graph = gf.graphs.path(4)
    draws = stats.qmc.MultivariateNormalQMC(np.zeros(4), textbook.matern(graph, 2, 2), seed=0)
    f = draws.random(2**15)
    logs = law(response(f[:, NODES])).logpmf(y)
    weights = special.softmax(logs.sum(axis=1))
    mean, rate = weights @ f, weights @ response(f)
    sd = np.sqrt(weights @ (f - mean) ** 2)

    y = pd.Series(y, NODES)
    found = gf.fit(
        graph,
        y,
        likelihood=likelihood,
        prior=Matern(2, 2, 1),
        intercept=False,
        engine=engine,
        **({size: pd.Series(SIZES, NODES)} if size else {}),
    )
    assert_allclose((found.mean - mean) / sd, 0, atol=0.02)
    assert_allclose(found.sd, sd, rtol=0.03)
    assert_allclose(found.to_frame()["mean" if size else "p_1"], rate, rtol=0.03)
    evidence = special.logsumexp(logs.sum(axis=1))
    assert found.log_evidence == pytest.approx(evidence - np.log(len(f)), abs=0.03)
    without = special.logsumexp(logs.sum(axis=1)[:, None] - logs, axis=0)
    assert_allclose(found.loo()["log_density"], evidence - without, atol=0.1)
    assert_allclose(found.exceedance(0.6), weights @ (response(f) > 0.6), atol=0.03)


@pytest.mark.parametrize(
    ("prior", "expected"),
    [
        (Power.published(1, r=1), [0.5213, 0.5195, 0.5160, 0.5139, 0.5114]),
        (Exponential.published(r=1), [0.5658, 0.5611, 0.5522, 0.5447, 0.5392]),
    ],
    ids=["power", "exponential"],
)
def test_published_classification(prior, expected):
    found = gf.fit(gf.graphs.path(5), [1, 1, 0, 1, 0], prior=prior, intercept=False)
    assert_allclose(found.to_frame()["p_1"], expected, atol=0.003)


def test_perfectly_separated_labels():
    frame = gf.fit(gf.graphs.path(40), [False] * 20 + [True] * 20).to_frame()
    assert frame["label"].tolist() == [False] * 20 + [True] * 20
    assert 0.9 < frame["p_True"].iloc[-1] < 1


def test_counts_that_are_all_zero():
    frame = gf.fit(gf.graphs.ring(30), np.zeros(30), exposure=10).to_frame()
    assert (frame["lower"] > 0).all()
    assert (frame["mean"] < 3 / 300).all()


@pytest.mark.parametrize("likelihood", ["poisson", "negative_binomial"])
def test_overdispersion_is_no_pattern(likelihood):
    y = np.random.default_rng(0).negative_binomial(2, 0.2, 150)
    assert gf.fit(textbook.delaunay(150)[0], y, likelihood=likelihood).log_bayes_factor < 1


def test_age_groups_within_areas():
    (graph, points), rng = textbook.delaunay(80), np.random.default_rng(0)
    ids, age = np.repeat(np.arange(80), 3), np.tile(["young", "middle", "old"], 80)
    risk = np.sin(4 * points[:, 0]) - 6
    effect = pd.Series({"young": -1, "middle": 0, "old": 0.7})[age].to_numpy()
    table = pd.DataFrame({"age": age, "people": rng.integers(2_000, 9_000, 240)}, ids)
    y = pd.Series(rng.poisson(table["people"] * np.exp(risk[ids] + effect)), ids)
    found = gf.fit(graph, y, exposure=table["people"], covariates=table[["age"]], prior="bym2")
    slopes = found.coefficients.loc[["age[old]", "age[young]"]]
    assert_allclose((slopes["mean"] - [0.7, -1]) / slopes["sd"], 0, atol=3)
    middle = found.predict(range(80), pd.DataFrame({"age": ["middle"] * 80}))
    assert np.mean((middle["lower"] < np.exp(risk)) & (np.exp(risk) < middle["upper"])) > 0.88


@pytest.fixture(scope="module")
def blobs():
    rng = np.random.default_rng(0)
    classes = np.arange(400) % 4
    points = rng.standard_normal((400, 4)) + 3 * np.eye(4)[classes]
    return gf.graphs.knn(points, 8), pd.Series(np.array(list("abcd"))[classes])


@pytest.mark.parametrize(("labels", "accuracy", "loss"), [(4, 0.7, 0.9), (40, 0.88, 0.35)])
def test_many_classes(blobs, labels, accuracy, loss):
    graph, truth = blobs
    found = gf.fit(graph, truth[:labels])
    frame = found.to_frame()
    probabilities = frame[["p_a", "p_b", "p_c", "p_d"]].to_numpy()
    assert_allclose(probabilities.sum(axis=1), 1)
    assert np.mean(frame["label"] == truth) > accuracy
    assert -np.log(probabilities[np.arange(400), np.arange(400) % 4]).mean() < loss
    assert found.mean.shape == found.sd.shape == found.sample(2).shape[1:] == (400, 4)


def test_the_bayes_factor_tells_classes_with_a_pattern_from_those_without(blobs):
    graph, truth = blobs
    shuffled = pd.Series(np.random.default_rng(0).permutation(truth))
    assert gf.fit(graph, truth[:60]).log_bayes_factor > 10
    found = gf.fit(graph, shuffled[:60])
    assert found.log_bayes_factor < 2
    assert found.to_frame().iloc[60:, 1:].to_numpy().max(axis=1).mean() < 0.4


def test_a_component_without_labels_gets_the_shares():
    graph = gf.Graph(
        gf.graphs.path(9).adjacency.toarray() * (np.arange(9) < 7) * (np.arange(9) < 7)[:, None]
    )
    frame = gf.fit(graph, {0: "a", 1: "b", 6: "c"}).to_frame()
    assert_allclose(frame.iloc[7:, 1:], 1 / 3)


def test_the_negative_binomial_density_falls_far_from_the_count():
    density = NegativeBinomial(0.5).log_density(np.array(3.0), np.array(1.0), np.array([400, 500]))
    assert density[1] - density[0] == pytest.approx(-4 * 100)


def test_a_class_between_two_others_along_a_covariate():
    x = np.random.default_rng(0).standard_normal(400)
    truth = pd.Series(np.array(list("abc"))[np.digitize(x, [-0.43, 0.43])])
    frame = gf.fit(gf.graphs.grid(20, 20), truth[::2], covariates=x).to_frame()
    assert np.mean(frame["label"][1::2] == truth[1::2]) > 0.9


def test_many_labels_at_a_node_give_their_shares():
    labels = np.repeat(list("abcabc"), [1400, 400, 200, 200, 600, 1200])
    frame = gf.fit(gf.graphs.path(6), pd.Series(labels, np.repeat([0, 5], 2000))).to_frame()
    assert_allclose(frame.iloc[[0, 5], 1:], [[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]], atol=0.015)
