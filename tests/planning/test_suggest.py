"""`suggest` against greedy choice on the dense posterior covariance."""

import numpy as np
import pandas as pd
import pytest
import textbook
from scipy.special import expit

import graphfield as gf
from graphfield.planning import greedy
from graphfield.priors import BYM2, Matern

PRIOR = Matern(2, 4, 1)


def observe(covariance, node, noise):
    column = covariance[node]
    return covariance - np.outer(column, column) / (column[node] + noise[node])


def left_by(covariance, nodes, noise):
    for node in nodes:
        covariance = observe(covariance, node, noise)
    return covariance.trace()


def exact_greedy(covariance, observed, noise, k):
    chosen = []
    for _ in range(k):
        gains = (covariance**2).sum(axis=0) / (covariance.diagonal() + noise)
        gains[[*observed, *chosen]] = -1
        chosen.append(int(gains.argmax()))
        covariance = observe(covariance, chosen[-1], noise)
    return chosen


def assert_nearly_greedy(posterior, covariance, observed, noise, k=12, share=0.98):
    chosen, now = list(posterior.suggest(k)), covariance.trace()
    assert len({*chosen} - {*observed}) == k
    best = exact_greedy(covariance, observed, noise, k)
    assert now - left_by(covariance, chosen, noise) > share * (
        now - left_by(covariance, best, noise)
    )


@pytest.mark.parametrize("engine", ["dense", "sparse", "krylov"])
@pytest.mark.parametrize("count", [0, 15])
def test_a_small_graph_gets_the_exact_greedy_choice(engine, count):
    graph, nodes, y = textbook.delaunay(90)[0], np.arange(count), np.sin(np.arange(count))
    covariance = textbook.posterior(textbook.matern(graph, 2, 4), nodes, y, 0.3)[1]
    options = {"prior": PRIOR, "noise_sd": 0.3, "intercept": False, "engine": engine}
    posterior = gf.fit(graph, pd.Series(y, nodes) if count else None, **options)
    assert list(posterior.suggest(10)) == exact_greedy(covariance, nodes, np.full(90, 0.09), 10)


def test_islands_covariates_and_an_independent_effect():
    graph, rng = textbook.archipelago(), np.random.default_rng(0)
    x, nodes, y = rng.normal(size=len(graph)), np.arange(6), rng.normal(size=6)
    standard = (x - x[nodes].mean()) / x[nodes].std()
    k = (
        0.8 * textbook.besag(graph)
        + 0.2 * np.eye(len(x))
        + 1e4 * (1 + np.outer(standard, standard))
    )
    posterior = gf.fit(
        graph, pd.Series(y, nodes), covariates=x[:, None], prior=BYM2(1, 0.8), noise_sd=0.5
    )
    covariance = textbook.posterior(k, nodes, y, 0.5)[1]
    assert_nearly_greedy(posterior, covariance, nodes, np.full(len(x), 0.25), share=0.999)


@pytest.mark.parametrize(
    "graph",
    [textbook.delaunay(600)[0], gf.graphs.power_law(600, 2.5, seed=0)],
    ids=["mesh", "hubs"],
)
def test_the_sketch_for_large_graphs_is_nearly_exact(graph, monkeypatch):
    monkeypatch.setattr(greedy, "EXACT_NODES", 0)
    nodes, y = np.arange(0, len(graph), 20), np.ones(len(graph))[::20]
    covariance = textbook.posterior(textbook.matern(graph, 2, 4), nodes, y, 0.3)[1]
    posterior = gf.fit(graph, pd.Series(y, nodes), prior=PRIOR, noise_sd=0.3, intercept=False)
    assert_nearly_greedy(posterior, covariance, nodes, np.full(len(graph), 0.09), k=30)


@pytest.mark.parametrize(
    ("options", "information"),
    [
        ({"likelihood": "poisson", "exposure": 2}, lambda eta: 2 * np.exp(eta)),
        ({"trials": 4}, lambda eta: 4 * expit(eta) * expit(-eta)),
        ({"likelihood": "bernoulli"}, lambda eta: expit(eta) * expit(-eta)),
    ],
)
def test_counts_and_labels_are_valued_by_their_expected_information(options, information):
    graph, y = textbook.delaunay(50)[0], pd.Series([0, 1, 0, 0, 1, 1, 0, 1])
    posterior = gf.fit(graph, y, prior=PRIOR, **options)
    draws = posterior.sample(40_000)
    assert_nearly_greedy(posterior, np.cov(draws.T), y.index, 1 / information(draws).mean(axis=0))


@pytest.mark.parametrize("values", [[*"abcabc"], [0.1, 0.9, 1.7, 0.3, 1.0, 1.5]])
def test_an_inferred_model_looks_where_nothing_is_known(values):
    graph = gf.Graph(gf.graphs.path(30).adjacency, nodes=[f"n{at}" for at in range(30)])
    posterior = gf.fit(graph, dict(zip(graph.nodes, sorted(values), strict=False)))
    assert graph.nodes.get_loc(posterior.suggest(1)[0]) > 7


def test_suggestions_predict_traffic_better_than_random_sensors(shared):
    speed = pd.read_csv(shared / "data/pems/nodes.csv", index_col=0)["speed"]
    graph, known = gf.read_graph(shared / "data/pems/edges.csv"), speed.dropna()
    options, errors = {"prior": Matern(2, 12, 14, normalize="local"), "noise_sd": 10}, []
    for seed in range(20):
        order = known.sample(frac=1, random_state=seed).index
        start, pool, held = order[:20], order[20:225], order[225:]
        for added in gf.fit(graph, known[start], **options).suggest(40, among=pool), pool[:40]:
            mean = gf.fit(graph, known[start.union(added)], **options).predict(held)["mean"]
            errors.append(np.mean((mean - known[held]) ** 2))
    assert np.mean(errors[::2]) < np.mean(errors[1::2])


def test_the_choice_can_be_kept_to_some_nodes():
    graph, allowed = textbook.delaunay(90)[0], np.arange(60, 90)
    expected = exact_greedy(textbook.matern(graph, 2, 4), range(60), np.full(90, 0.09), 5)
    assert list(gf.fit(graph, None, prior=PRIOR, noise_sd=0.3).suggest(5, allowed)) == expected


def test_impossible_requests():
    posterior = gf.fit(gf.graphs.path(3), {0: 1.0}, prior=PRIOR, noise_sd=1)
    assert len(posterior.suggest(0)) == 0
    for k, message in (3, "at most 2"), (-1, "whole number"), (1.5, "whole number"):
        with pytest.raises(gf.InputError, match=message):
            posterior.suggest(k)
