import numpy as np
import pandas as pd
import pytest

import graphfield as gf
from graphfield.graph.ids import locate, with_rows


def chain(*ids):
    return gf.Graph(pd.DataFrame({"source": ids[:-1], "target": ids[1:]}))


@pytest.mark.parametrize("nodes", [["01001", "01003", "100000"], [1001, 1003, 100000]])
@pytest.mark.parametrize(
    "ids",
    [
        [1003, 100000, 1003],
        [1003.0, 100000.0, 1003.0],
        ["1003.0", "1e+05", "1003.0"],
        ["01003", " 100000", "01003"],
        pd.Categorical([1003, 100000, 1003]),
    ],
)
def test_certain_spellings_are_matched(nodes, ids):
    assert locate(pd.Index(nodes), ids).tolist() == [1, 2, 1]


def test_uncertain_spellings_are_not():
    nodes = pd.Index(["01", "1", "a7"])
    assert locate(nodes, ["1", "01"]).tolist() == [1, 0]
    for ids in [1], ["001"], ["A7"]:
        with pytest.raises(gf.InputError, match="not certain"):
            locate(nodes, ids)
        with pytest.raises(gf.InputError, match="not certain"):
            with_rows(chain(*nodes), ["01", "a7", *ids])
    with pytest.raises(gf.InputError, match="'01'"):
        locate(pd.Index([1, 2]), ["1", "01"])


def test_tuples_are_ids():
    nodes = pd.Index([(0, 1), (1, 0), "x"], tupleize_cols=False)
    assert locate(nodes, pd.Series({(1, 0): 1.0, (0, 1): 2.0}).index).tolist() == [1, 0]


def test_a_stranger_points_to_nodes():
    with pytest.raises(gf.InputError, match=r"'z'.*nodes="):
        locate(pd.Index(["a", "b"]), ["a", "z"])
    with pytest.raises(gf.InputError, match="Row 2 has no id"):
        locate(pd.Index(["a", "b"]), ["a", None])


@pytest.mark.parametrize(("own", "given"), [(0, 1), (1, 0)])
def test_counting_from_another_base_is_spotted(own, given):
    graph, ids = chain(*range(own, own + 9)), range(given, given + 9)
    for attempt in lambda: locate(graph.nodes, ids), lambda: with_rows(graph, ids):
        with pytest.raises(gf.InputError, match=f"from {own} and the data from {given}"):
            attempt()


@pytest.mark.parametrize("linked", [range(9), range(1, 10), range(1, 9)])
def test_the_first_and_last_nodes_may_be_islands(linked):
    graph = with_rows(chain(*linked), range(10))
    assert graph.nodes.tolist() == list(range(10))
    assert np.flatnonzero(graph.topology.degrees).tolist() == list(linked)
    assert f"Added {10 - len(linked)} island" in graph.notes[-1]


@pytest.mark.parametrize(
    ("linked", "ids"),
    [
        (["01001", "01003"], [1001, 1003, 2016]),
        ([1001, 1003], ["01001", "01003", "02016"]),
        ([1001, 1003], ["1001", "1003", "elsewhere"]),
        ([1001, 1003], [1001.0, 1003.0, 2016.0]),
    ],
)
def test_islands_join_in_any_spelling(linked, ids):
    graph = with_rows(chain(*linked), ids)
    assert graph.topology.degrees[locate(graph.nodes, ids)].tolist() == [1, 1, 0]


def test_a_table_about_another_graph_stops():
    with pytest.raises(gf.InputError, match="2 of the table's 3 rows"):
        with_rows(chain("a", "b"), ["a", "x", "y"])


def test_a_matrix_is_numbered_as_the_table_is():
    matrix = gf.Graph(gf.graphs.path(3).adjacency)
    assert with_rows(matrix, [2, 0]).nodes.tolist() == [0, 1, 2]
    assert with_rows(matrix, [3, 1, 2]).nodes.tolist() == [1, 2, 3]
    for ids in ["a", "b", "c"], [0, 3], [1, 4]:
        with pytest.raises(gf.InputError, match="matrix without ids"):
            with_rows(matrix, ids)
