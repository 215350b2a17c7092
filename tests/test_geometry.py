import math

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import sparse
from textbook import delaunay

import graphfield as gf
from graphfield import geometry, graphs
from graphfield.geometry import dimension_of


def fitted_r(eigenvalues):
    n = len(eigenvalues)
    ranks = np.arange(3, 35 * n // 100)
    return 2 / np.polyfit(np.log(ranks / n), np.log(np.sort(eigenvalues)[ranks]), 1)[0]


def exact_r(graph):
    return fitted_r(np.linalg.eigvalsh(graph.laplacian().toarray()))


def edited(graph, add=(), delete=(), new_nodes=0):
    adjacency = np.pad(graph.adjacency.toarray(), (0, new_nodes))
    for edges, weight in (add, 1), (delete, 0):
        for u, v in edges:
            adjacency[u, v] = adjacency[v, u] = weight
    return gf.Graph(adjacency)


def log_normal_weights(graph, spread):
    upper = sparse.triu(graph.adjacency, format="csr")
    upper.data = np.random.default_rng(0).lognormal(0, spread, upper.nnz)
    return gf.Graph(upper + upper.T)


@pytest.mark.parametrize(
    ("graph", "slope", "r"),
    [
        (graphs.path(200), 1.9671, 1.017),
        (graphs.ring(200), 1.8953, 1.055),
        (graphs.ladder(100), 1.7828, 1.122),
        (graphs.lollipop(10, 190), 1.9909, 1.005),
        (graphs.grid(20, 20), 1.0096, 1.981),
        (graphs.torus(20, 20), 0.8999, 2.222),
        (graphs.grid(10, 10, 10), 0.6747, 2.964),
    ],
)
def test_reference_values(graph, slope, r):
    found = gf.dimension(graph)
    assert (round(found.slope, 4), round(found.r, 3)) == (slope, r)
    assert found.exact
    assert "not on a line" not in str(found)
    assert dimension_of(graph.topology) == found.r


def test_yeast(shared):
    found = gf.dimension(shared / "data/yeast/edges.csv")
    assert (found.n_nodes, round(found.slope, 4), round(found.r, 3)) == (127, 0.9381, 2.132)
    assert found.on_a_line


def test_the_small_world_ensemble():
    draws = [gf.dimension(graphs.small_world(200, 0.25, seed=seed)) for seed in range(50)]
    r = [draw.r for draw in draws]
    assert np.mean(r) == pytest.approx(1.51, abs=0.05)
    assert np.std(r) == pytest.approx(0.09, abs=0.03)
    assert np.median([draw.n_nodes for draw in draws]) == pytest.approx(174, abs=7)


@pytest.mark.parametrize("graph", [graphs.ring(600), graphs.grid(25, 25)])
@pytest.mark.parametrize(
    "edit",
    [
        {"add": [(0, 300), (100, 450), (7, 599)]},
        {"delete": [(30, 31)]},
        {"add": [(-1, 5), (-2, 200), (-2, -3)], "new_nodes": 3},
    ],
)
def test_a_few_edits_keep_the_dimension(graph, edit):
    assert gf.dimension(edited(graph, **edit)).r == pytest.approx(gf.dimension(graph).r, rel=0.04)


def test_a_product_with_a_small_graph_keeps_the_dimension():
    product = graphs.product(graphs.path(300), graphs.ring(3))
    assert gf.dimension(product, fraction=0.1).r == pytest.approx(1, abs=0.02)


def test_options_and_r_squared_follow_the_formula():
    ranks = np.arange(5, 63)  # 0.35 · 180, which floating point puts below 63
    x, y = np.log(ranks / 180), np.log(4 * np.sin(np.pi * ranks / 360) ** 2)
    found = gf.dimension(graphs.path(180), skip=5)
    assert_allclose([found.slope, found.intercept], np.polyfit(x, y, 1))
    assert found.r_squared == pytest.approx(np.corrcoef(x, y)[0, 1] ** 2)
    assert gf.dimension(graphs.path(180), fraction=1).fitted == range(3, 180)


def test_only_the_largest_component_counts_and_units_do_not():
    grid = graphs.grid(12, 12)
    matrix = 1e-9 * sparse.block_diag([graphs.path(30).adjacency, grid.adjacency, [[0]]])
    assert gf.dimension(matrix).r == pytest.approx(gf.dimension(grid).r)


@pytest.mark.parametrize(
    "shape", [(450, 450), (100, 100, 100), (50_000,), (2, 25_000), (20, 2_500)], ids=str
)
def test_large_shuffled_grids(shape):
    adjacency = graphs.grid(*shape).adjacency
    order = np.random.default_rng(0).permutation(adjacency.shape[0])
    found = gf.dimension(adjacency[order][:, order])
    paths = [4 * np.sin(np.pi * np.arange(n) / (2 * n)) ** 2 for n in shape]
    exact = fitted_r(sum(np.ix_(*paths)).ravel())
    assert found.r == pytest.approx(exact, rel=0.02)
    assert (found.exact, found.settled, found.on_a_line) == (False, True, True)
    if len(shape) == 3:
        assert round(exact, 2) == 3.48


@pytest.mark.parametrize(
    "graph",
    [
        delaunay(1_200)[0],
        log_normal_weights(delaunay(1_200)[0], 1),
        edited(delaunay(1_200)[0], add=[(0, v) for v in range(1, 1_200, 2)]),
        graphs.random_regular(1_200, 3),
    ],
    ids=["mesh", "weighted", "hub", "expander"],
)
def test_the_density_agrees_with_the_eigenvalues(graph, monkeypatch):
    monkeypatch.setattr(geometry, "_EXACT_NODES", 0)
    found = gf.dimension(graph)
    assert not found.exact
    assert found.r == pytest.approx(exact_r(graph), rel=0.02)


def test_a_blurred_density_is_replaced_or_else_admitted(monkeypatch):
    graph = log_normal_weights(delaunay(500)[0], 5)
    monkeypatch.setattr(geometry, "_EXACT_NODES", 0)
    monkeypatch.setattr(geometry, "_DEGREES", [16, 32])
    assert gf.dimension(graph).r == pytest.approx(exact_r(graph))
    monkeypatch.setattr(geometry, "_EXACT_IF_UNSETTLED", 0)
    assert "has not settled" in str(gf.dimension(graph.adjacency))


@pytest.mark.parametrize(
    "graph",
    [graphs.random_regular(500, 3), graphs.random_regular(20_000, 4), graphs.poisson(20_000, 6)],
)
def test_expanders_are_not_on_a_line(graph):
    assert "not on a line" in str(gf.dimension(graph))


def test_a_clique_has_no_dimension():
    clique = gf.Graph(np.ones((40, 40)))
    found = gf.dimension(clique)
    assert (found.r, found.on_a_line) == (math.inf, False)
    assert dimension_of(clique.topology) == 10


@pytest.mark.parametrize("graph", [graphs.path(1), graphs.path(17), gf.Graph(np.zeros((50, 50)))])
def test_tiny_components(graph):
    with pytest.raises(gf.InputError, match=r"too few.*need 18"):
        gf.dimension(graph)
    assert dimension_of(graph.topology) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [("fraction", 0), ("fraction", 35), ("fraction", math.nan), ("skip", 0), ("skip", 2.5)],
)
def test_bad_options(name, value):
    with pytest.raises(gf.InputError, match=f"{name} must be"):
        gf.dimension(graphs.path(100), **{name: value})


def test_the_plot_shows_the_eigenvalues_and_the_line():
    found, ax = gf.dimension(graphs.path(200)), Figure().subplots()
    assert found.plot(ax) is ax
    (x, y), _, line = (drawn.get_data() for drawn in ax.lines)
    assert_allclose(y, 4 * np.sin(np.pi * x / 2) ** 2)
    assert np.polyfit(*np.log(line), 1)[0] == pytest.approx(found.slope)
    assert ax.get_title() == "Dimension r = 1.02"
