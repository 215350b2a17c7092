import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphfield as gf
from graphfield.priors import Diffusion, Matern, RandomWalk
from graphfield.theory import bayes_error

PETERSEN = gf.Graph(nx.petersen_graph())
WALK = RandomWalk(2, 3, 1, "global")


def textbook(C, T, X, noise, true_noise):
    eye = np.eye(len(X))
    G = C[:, X] @ np.linalg.inv(C[np.ix_(X, X)] + noise**2 * eye)
    return np.mean(np.diag(T - 2 * G @ T[X] + G @ (T[np.ix_(X, X)] + true_noise**2 * eye) @ G.T))


def test_petersen_reference():
    error = bayes_error(PETERSEN, WALK, [0, 0, 1, 7], 0.1**0.5)
    assert error == pytest.approx(0.487155, abs=5e-7)


def test_petersen_reference_with_mismatch():
    student = RandomWalk(2, 1, 1, "global")
    error = bayes_error(
        PETERSEN, student, [0, 0, 1, 7], 0.5**0.5, teacher=WALK, teacher_noise_sd=0.1**0.5
    )
    assert error == pytest.approx(0.586949, abs=5e-7)


def test_many_blocks_match_one_solve():
    graph, student, teacher = gf.graphs.poisson(300, 3, seed=1), Matern(2, 3, 1.5), Diffusion(4, 1)
    X = np.random.default_rng(0).integers(300, size=700)
    C, T = student.covariance(graph), teacher.covariance(graph)
    assert bayes_error(graph, student, X, 0.2) == pytest.approx(textbook(C, C, X, 0.2, 0.2))
    mismatched = bayes_error(graph, student, X, 0.2, teacher=teacher, teacher_noise_sd=0.5)
    assert mismatched == pytest.approx(textbook(C, T, X, 0.2, 0.5))


@pytest.mark.parametrize("nodes", [[0, 0, 3], [0, 1, 2, 3], [0, 1, 2, 3, 4], list(range(6))])
def test_noise_free_data_on_a_singular_kernel(nodes):
    ring = gf.graphs.ring(6)  # Bipartite, so that a = 2 gives an eigenvalue 0.
    C = WALK.covariance(ring)
    posterior = C - C[:, nodes] @ np.linalg.pinv(C[np.ix_(nodes, nodes)], 1e-10) @ C[nodes]
    assert bayes_error(ring, WALK, nodes, 0) == pytest.approx(np.trace(posterior) / 6, abs=1e-12)


def test_a_graph_may_be_a_path(tmp_path):
    nx.write_edgelist(nx.petersen_graph(), tmp_path / "edges.txt", data=False)
    error = bayes_error(tmp_path / "edges.txt", WALK, [0, 7], 0.3)
    assert error == pytest.approx(bayes_error(PETERSEN, WALK, [0, 7], 0.3))


def test_nodes_are_ids():
    graph = nx.relabel_nodes(nx.path_graph(3), dict(enumerate("cab")))
    expected = bayes_error(gf.graphs.path(3), WALK, [1], 0.3)
    assert bayes_error(graph, WALK, ["a"], 0.3) == pytest.approx(expected)
    assert bayes_error(graph, WALK, [], 0.3) == pytest.approx(1)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=15), st.floats(0.01, 3))
def test_data_help_and_the_true_prior_is_best(nodes, noise):
    error = bayes_error(PETERSEN, WALK, nodes, noise)
    assert error < bayes_error(PETERSEN, WALK, nodes[:-1], noise)
    assert error < bayes_error(PETERSEN, Diffusion(0.5, 2), nodes, noise, teacher=WALK)
