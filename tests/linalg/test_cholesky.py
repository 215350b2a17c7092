import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.linalg import matrix_power
from textbook import archipelago, delaunay

from graphfield import graphs
from graphfield.linalg import schedule
from graphfield.linalg.cholesky import Cholesky
from graphfield.linalg.ordering import fill_reducing_order, widened_order
from graphfield.linalg.symbolic import Symbolic


def precision(graph, power=1):
    shifts = np.random.default_rng(0).uniform(0.1, 1, len(graph))
    return sparse.csr_array(matrix_power(graph.laplacian() + sparse.diags_array(shifts), power))


def factorise(matrix, order):
    analysis = Symbolic(matrix, order)
    return Cholesky(analysis, analysis.entries_of(matrix))


def assert_matches_dense(factor, matrix):
    dense, identity = matrix.toarray(), np.eye(matrix.shape[0])
    inverse, root = np.linalg.inv(dense), factor.colour(identity)
    assert_allclose(factor.solve(identity), inverse, atol=1e-9)
    assert_allclose(root @ root.T, inverse, atol=1e-9)
    assert_allclose(factor.inverse_diagonal(), inverse.diagonal(), rtol=1e-9)
    assert factor.log_pivots.sum() == pytest.approx(np.linalg.slogdet(dense)[1], abs=1e-8)


@pytest.fixture(params=["metis", "minimum degree"])
def order_of(request, monkeypatch):
    if request.param == "metis":
        pytest.importorskip("pymetis")
    else:
        monkeypatch.setitem(sys.modules, "pymetis", None)
    return fill_reducing_order


@pytest.mark.parametrize(
    "graph",
    [
        graphs.path(1),
        graphs.path(300),
        graphs.lollipop(40, 20),
        graphs.power_law(300, 2.2),
        delaunay(400)[0],
        archipelago(),
    ],
    ids=["node", "path", "lollipop", "hubs", "mesh", "archipelago"],
)
def test_the_factor_matches_dense_answers(graph, order_of):
    matrix = precision(graph)
    assert_matches_dense(factorise(matrix, order_of(graph.adjacency)), matrix)


@given(n=st.integers(1, 120), degree=st.floats(0, 8), seed=st.integers(0, 10**6))
def test_any_pattern_in_any_order(n, degree, seed):
    rng = np.random.default_rng(seed)
    links = np.triu(rng.normal(size=(n, n)) * (rng.random((n, n)) < degree / n), 1)
    links += links.T
    matrix = sparse.csr_array(links + np.diag(np.abs(links).sum(axis=1) + 0.1))
    assert_matches_dense(factorise(matrix, rng.permutation(n)), matrix)


@pytest.mark.parametrize("threads", [2, 5])
@pytest.mark.parametrize("graph", [delaunay(700)[0], archipelago(300)])
def test_work_that_is_shared_between_threads(graph, threads, monkeypatch):
    monkeypatch.setattr(schedule, "WORTH_SHARING", 0)
    monkeypatch.setattr("graphfield.linalg.threads.WORTH_SHARING", 0)
    monkeypatch.setattr(schedule, "thread_count", lambda: threads)
    matrix, order = precision(graph), fill_reducing_order(graph.adjacency)
    assert len(Symbolic(matrix, order).stages) > 1
    assert_matches_dense(factorise(matrix, order), matrix)


@pytest.mark.parametrize("columns", [0, 1, 8, 9])
def test_solves_take_any_number_of_columns_and_leave_them_intact(columns):
    matrix = precision(graphs.grid(5, 6))
    right = np.random.default_rng(0).normal(size=(30, columns))
    before = right.copy()
    assert_allclose(matrix @ factorise(matrix, np.arange(30)).solve(right), before, atol=1e-12)
    assert_array_equal(right, before)


def test_pivots_add_up_to_the_determinant_of_each_component():
    graph = archipelago()
    matrix, components = precision(graph), graph.topology.components
    pivots = factorise(matrix, fill_reducing_order(graph.adjacency)).log_pivots
    blocks = [matrix[components == c][:, components == c] for c in np.unique(components)]
    expected = [np.linalg.slogdet(block.toarray())[1] for block in blocks]
    assert_allclose(np.bincount(components, pivots), expected)


def test_one_analysis_serves_every_matrix_within_its_pattern():
    graph = delaunay(150)[0]
    analysis = Symbolic(precision(graph, 2), fill_reducing_order(graph.adjacency))
    for matrix in precision(graph, 2), precision(graph):
        assert_matches_dense(Cholesky(analysis, analysis.entries_of(matrix)), matrix)


def test_an_indefinite_matrix_is_refused():
    matrix = sparse.csr_array(graphs.grid(6, 6).laplacian() - 0.5 * sparse.eye_array(36))
    with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
        factorise(matrix, np.arange(36))


def test_orders_are_permutations_that_reduce_fill(order_of):
    graph = delaunay(3_000)[0]
    order, matrix = order_of(graph.adjacency), precision(graph)
    assert_array_equal(np.sort(order), np.arange(3_000))
    assert Symbolic(matrix, order).size < Symbolic(matrix, graph.topology.local_order).size / 2


@pytest.mark.parametrize("power", [2, 3])
def test_a_widened_order_has_under_twice_the_fill_of_ordering_the_power(power, order_of):
    graph = delaunay(2_000)[0]
    matrix = precision(graph, power)
    dissection = Symbolic(precision(graph), order_of(graph.adjacency))
    order = widened_order(graph.adjacency, dissection, power)
    links = abs(matrix - sparse.diags_array(matrix.diagonal()))
    assert_array_equal(np.sort(order), np.arange(2_000))
    assert Symbolic(matrix, order).size < 2 * Symbolic(matrix, order_of(links)).size
