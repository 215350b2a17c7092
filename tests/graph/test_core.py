import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import graphfield as gf


def edges(*rows):
    return pd.DataFrame(rows, columns=["source", "target", "weight"][: len(rows[0])])


def dense(graph):
    return graph.adjacency.toarray()


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(0, 9)), min_size=1))
def test_weights_are_the_mean_of_their_listings(rows):
    listings = {}
    for u, v, weight in rows:
        if u != v and weight:
            listings.setdefault(frozenset((u, v)), []).append(weight)
    expected = np.zeros((7, 7))
    for (u, v), weights in listings.items():
        expected[u, v] = expected[v, u] = np.mean(weights)
    graph = gf.Graph(edges(*rows), nodes=range(7))
    adjacency = graph.adjacency
    assert_allclose(dense(graph), expected)
    assert_array_equal(dense(graph), dense(graph).T)
    assert graph.n_edges == len(listings)
    assert isinstance(adjacency, sparse.csr_array)
    assert adjacency.has_canonical_format
    assert (adjacency.indices.dtype, adjacency.dtype) == (np.int32, np.float64)


def test_ids_are_sorted_whatever_the_order_of_rows():
    rows = edges((2, 0), (0, 10), (10, 1))
    assert gf.Graph(rows).nodes.tolist() == [0, 1, 2, 10]
    assert_array_equal(dense(gf.Graph(rows)), dense(gf.Graph(rows[::-1])))


def test_nodes_set_the_order_and_add_islands():
    graph = gf.Graph(edges(("a", "b", 2)), nodes=["c", "b", "a"])
    assert dense(graph).tolist() == [[0, 0, 0], [0, 0, 2], [0, 2, 0]]
    with pytest.raises(gf.InputError, match="lacks 1 id of the graph: 'a'"):
        gf.Graph(graph, nodes=["b", "c"])
    with pytest.raises(gf.InputError, match="more than one node: 'b'"):
        gf.Graph(graph, nodes=["a", "b", "b", "c"])


def test_nodes_name_the_rows_of_a_matrix():
    matrix = np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    for nodes in (["z", "y", "x"], [2, 0, 1]):
        assert_array_equal(dense(gf.Graph(matrix, nodes=nodes)), matrix)
    with pytest.raises(gf.InputError, match="2 ids, but the matrix has 3 rows"):
        gf.Graph(matrix, nodes=["a", "b"])


def test_a_one_way_edge_is_not_halved():
    matrix = np.array([[0, 1, 0], [1, 0, 0], [0, 1, 0]])
    for graph in gf.Graph(matrix), gf.Graph(matrix.T), gf.graphs.knn([[0], [1], [3]], k=1):
        assert dense(graph).tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


def test_duplicates_are_averaged_and_noted():
    graph = gf.Graph(edges(*zip("ababc", "babcb", [1, 1, 1, 2, 4], strict=True)))
    assert dense(graph).tolist() == [[0, 1, 0], [1, 0, 3], [0, 3, 0]]
    assert "Averaged the differing weights of 1 edge." in graph.notes
    for kind in "combinatorial", "normalized":
        assert abs(np.linalg.eigvalsh(graph.laplacian(kind).toarray())[0]) < 1e-14


def test_loops_are_dropped_and_their_nodes_stay():
    graph = gf.Graph(edges(("a", "a", np.inf), ("a", "b", 1), ("b", "c", 1), ("d", "d", 1)))
    assert (len(graph), graph.n_edges) == (4, 2)
    assert "Dropped 2 self loops." in graph.notes


@pytest.mark.parametrize(
    ("weight", "cause"),
    [(-1, "similarities"), (np.inf, "finite"), (np.nan, "finite"), ("high", "not a number")],
)
def test_a_bad_weight_names_its_edge(weight, cause):
    with pytest.raises(gf.InputError, match=f"'b'-'c'.*{cause}"):
        gf.Graph(edges(("a", "b", 1), ("b", "c", weight)))


def test_a_stored_zero_is_no_edge_and_the_input_is_untouched():
    matrix = sparse.csr_array(([1.0, 1, 0, 0], [1, 0, 2, 1], [0, 1, 3, 4]))
    graph = gf.Graph(matrix)
    assert (graph.adjacency.nnz, matrix.nnz) == (2, 4)
    assert not np.shares_memory(graph.adjacency.data, matrix.data)


@pytest.mark.parametrize("digits", [2, 16])
def test_row_standardised_neighbours_are_restored(digits):
    binary = dense(gf.graphs.lollipop(7, 2))
    standardised = (binary / binary.sum(axis=1, keepdims=True)).round(digits)
    assert_array_equal(dense(gf.Graph(standardised)), binary)
    assert_array_equal(dense(gf.Graph(standardised.T)), binary)


def test_weights_that_merely_sum_to_one_are_kept():
    assert dense(gf.Graph(edges(("a", "b", 0.5), ("a", "c", 0.5)))).max() == 0.5
    assert dense(gf.Graph(gf.graphs.ring(5).adjacency / 2)).max() == 0.5


def test_a_distance_is_a_weight_only_on_request():
    frame = edges(("a", "b")).assign(length=[7.0])
    assert dense(gf.Graph(frame)).max() == 1
    assert "'length'" in gf.Graph(frame).notes[0]
    assert dense(gf.Graph(frame, weight="Length")).max() == 7
    with pytest.raises(gf.InputError, match="Did you mean 'length'"):
        gf.Graph(frame, weight="lenght")
    with pytest.raises(gf.InputError, match="no column 'length'"):
        gf.Graph(gf.Graph(frame), weight="length")


def test_a_copy_shares_and_a_pickle_keeps_everything():
    graph = gf.graphs.grid(2, 3).with_note("A note.")
    assert gf.Graph(graph).topology is graph.topology
    again = pickle.loads(pickle.dumps(graph))
    assert_array_equal(dense(again), dense(graph))
    assert_array_equal(again.positions, graph.positions)
    assert again.notes == graph.notes


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.ones((2, 3)), "square"),
        (np.ones((2, 2), complex), "real numbers"),
        (np.ones((0, 0)), "no nodes"),
        ("roads.csv", "read_graph"),
        ({"a": "b"}, "not a graph"),
        (edges(("a", None)), "row 0 lacks an end"),
        (edges((1, "2"), (2, "3")), "numbers and as text"),
        (pd.DataFrame({"x": [1], "y": [2], "z": [3]}), "source and target"),
        (sparse.coo_array((10**12, 10**12)), "limit"),
    ],
)
def test_bad_sources(source, cause):
    with pytest.raises(gf.InputError, match=cause):
        gf.Graph(source)
