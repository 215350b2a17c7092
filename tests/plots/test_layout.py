import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import KDTree, procrustes

import graphfield as gf


@pytest.mark.parametrize("shape", [(5, 8), (12, 20), (40, 60)])
def test_a_grid_keeps_its_shape(shape):
    truth = np.indices(shape).reshape(2, -1).T
    assert procrustes(truth, gf.plots.layout(gf.graphs.grid(*shape)))[2] < 0.03


def test_a_sphere_is_unfolded_so_that_its_sides_do_not_overlap():
    sphere = np.random.default_rng(0).normal(size=(2000, 3))
    sphere /= np.linalg.norm(sphere, axis=1, keepdims=True)
    points = gf.plots.layout(gf.graphs.knn(sphere, k=8))
    nearest = KDTree(points).query(points, k=2)[1][:, 1]
    assert np.linalg.norm(sphere - sphere[nearest], axis=1).max() < 0.5


def test_communities_come_apart():
    rng, n = np.random.default_rng(0), 1500
    source = np.repeat(np.arange(n), 5)
    crossing = rng.random(len(source)) < 0.05
    target = (source + 3 * rng.integers(n // 3, size=len(source)) + crossing) % n
    points = gf.plots.layout(sparse.coo_array((np.ones(len(source)), (source, target)), (n, n)) > 0)
    nearest = KDTree(points).query(points, k=2)[1][:, 1]
    assert np.mean(nearest % 3 == np.arange(n) % 3) > 0.9


def test_components_and_islands_lie_side_by_side():
    parts = [gf.graphs.grid(9, 9), gf.graphs.ring(6), gf.graphs.ring(6), gf.graphs.path(2)]
    blocks = [part.adjacency for part in parts] + [sparse.csr_array((1, 1))] * 3
    points = gf.plots.layout(sparse.block_diag(blocks))
    groups = np.split(points, np.cumsum([block.shape[0] for block in blocks])[:-1])
    for at, group in enumerate(groups):
        for other in groups[:at]:
            assert (group.min(0) > other.max(0)).any() or (other.min(0) > group.max(0)).any()
