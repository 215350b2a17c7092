import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import graphfield as gf
from graphfield import graphs
from graphfield.graph.neighbours import nearest


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (graphs.path(5), nx.path_graph(5)),
        (graphs.ring(5), nx.cycle_graph(5)),
        (graphs.grid(3, 4), nx.grid_2d_graph(3, 4)),
        (graphs.grid(2, 3, 4), nx.grid_graph([4, 3, 2])),
        (graphs.torus(2, 4), nx.grid_2d_graph(2, 4, periodic=True)),
        (graphs.ladder(4), nx.ladder_graph(4)),
        (graphs.lollipop(4, 3), nx.lollipop_graph(4, 3)),
        (
            graphs.product(graphs.ring(3), graphs.path(4)),
            nx.cartesian_product(nx.cycle_graph(3), nx.path_graph(4)),
        ),
        (graphs.mesh([[0, 1, 2], [2, 1, 3]]), nx.diamond_graph()),
    ],
)
def test_fixed_graphs_match_networkx(graph, expected):
    assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(expected, sorted(expected)))
    assert graph.adjacency.data.all()


@pytest.mark.parametrize(
    ("n", "degree"), [(500, 3), (4, 1), (5, 2), (7, 4), (20, 9), (6, 5), (3, 0)]
)
def test_regular_graphs_are_regular(n, degree):
    for seed in range(5):
        assert (graphs.random_regular(n, degree, seed=seed).topology.degrees == degree).all()


def test_degree_distributions():
    degrees = graphs.poisson(20_000, 3).topology.degrees
    assert_allclose([degrees.mean(), degrees.var()], 3, rtol=0.04)
    assert graphs.poisson(6, 5).n_edges == 15
    counts = np.bincount(graphs.power_law(50_000, 3).topology.degrees.astype(int))
    assert counts[2] / counts[4] == pytest.approx(8, rel=0.1)


@pytest.mark.parametrize("make", [graphs.poisson, graphs.power_law, graphs.random_regular])
def test_the_seed_fixes_the_graph(make):
    first, same, other = (make(100, 3, seed=seed).adjacency for seed in (1, 1, 2))
    assert (first != same).nnz == 0 < (first != other).nnz


@pytest.mark.parametrize("dimensions", [3, 30])
@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "manhattan"])
def test_knn_matches_brute_force(metric, dimensions):
    points = np.random.default_rng(0).normal(size=(1500, dimensions))
    distances = cdist(points, points, metric.replace("manhattan", "cityblock"))
    np.fill_diagonal(distances, np.inf)
    chosen = distances <= np.partition(distances, 3)[:, [3]]
    assert_array_equal(graphs.knn(points, 4, metric).adjacency.toarray(), chosen | chosen.T)


@pytest.mark.parametrize("spread", [1, 1e-4, 0])
def test_neighbours_are_exact_in_tight_clusters(spread):
    rng = np.random.default_rng(0)
    points = 10 * rng.normal(size=(6, 12))[rng.integers(6, size=2900)]
    points += spread * rng.normal(size=points.shape)
    distances = cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    found = np.take_along_axis(distances, nearest(points, 5), axis=1)
    assert_allclose(found, np.sort(distances)[:, :5])


@pytest.mark.parametrize(
    "make",
    [
        lambda: graphs.path(0),
        lambda: graphs.ring(2.5),
        lambda: graphs.grid(10**6, 10**6),
        lambda: graphs.random_regular(5, 3),
        lambda: graphs.small_world(10, 2),
        lambda: graphs.knn(np.eye(3), k=3),
        lambda: graphs.knn([[0], [np.nan], [1]], k=1),
        lambda: graphs.mesh([[0, 1, -1]]),
        lambda: graphs.mesh([[0, 1, 10**12]]),
    ],
)
def test_bad_arguments(make):
    with pytest.raises(gf.InputError):
        make()
