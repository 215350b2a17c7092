import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import graphfield as gf


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_networkx(kind):
    karate = nx.karate_club_graph()
    graph = gf.Graph(kind(karate))
    assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(karate))


def test_networkx_ids_of_any_type_keep_their_order():
    source = nx.Graph([((1, 0), "x"), ("x", 3)])
    nx.set_node_attributes(source, {(1, 0): (0, 0), "x": (1, 2), 3: (4, 5)}, "pos")
    assert gf.Graph(source).nodes.tolist() == [(1, 0), "x", 3]
    assert gf.Graph(source, nodes=[3, "x", (1, 0)]).positions.tolist() == [[4, 5], [1, 2], [0, 0]]
    assert gf.Graph(nx.grid_2d_graph(2, 2)).nodes.nlevels == 1


def test_igraph():
    igraph = pytest.importorskip("igraph")
    graph = gf.Graph(igraph.Graph.TupleList([("b", "a", 2), ("a", "c", 3)], weights=True))
    assert graph.nodes.tolist() == ["b", "a", "c"]
    assert graph.adjacency.toarray().tolist() == [[0, 2, 0], [2, 0, 3], [0, 3, 0]]
    assert gf.Graph(igraph.Graph.Ring(5)).n_edges == 5


def test_libpysal():
    libpysal = pytest.importorskip("libpysal")
    w = libpysal.weights.W({"c": ["a"], "a": ["c", "b"], "b": ["a"]}, id_order=["c", "a", "b"])
    w.transform = "r"
    for source in w, libpysal.graph.Graph.from_W(w):
        graph = gf.Graph(source)
        assert graph.nodes.tolist() == ["c", "a", "b"]
        assert graph.adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


def test_pygsp():
    sensor = pytest.importorskip("pygsp").graphs.Sensor(20, seed=0)
    assert_array_equal(gf.Graph(sensor).adjacency.toarray(), sensor.W.toarray())
    assert_array_equal(gf.Graph(sensor).positions, sensor.coords)


def test_polygons_that_touch_are_neighbours():
    geopandas, shapely = pytest.importorskip("geopandas"), pytest.importorskip("shapely")
    corners = {"d": (0, 0), "c": (1, 0), "b": (2, 1), "a": (5, 5)}
    boxes = [shapely.box(x, y, x + 1, y + 1) for x, y in corners.values()]
    frame = geopandas.GeoDataFrame(geometry=boxes, index=list(corners))
    graph = gf.Graph(frame, nodes=list("abcd"))
    assert graph.topology.degrees.tolist() == [0, 1, 2, 1]
    assert list(graph.geometry) == boxes[::-1]
    with pytest.raises(gf.InputError, match="knn"):
        gf.Graph(frame.centroid)
    with pytest.raises(gf.InputError, match="'border' cannot be the weight"):
        gf.Graph(frame.assign(border=2.0), weight="border")


def test_a_labelled_matrix_is_aligned_by_name():
    frame = pd.DataFrame(np.array([[0, 2, 0], [2, 0, 3], [0, 3, 0]]), list("abc"), list("abc"))
    assert_array_equal(gf.Graph(frame[["c", "a", "b"]]).adjacency.toarray(), frame)
