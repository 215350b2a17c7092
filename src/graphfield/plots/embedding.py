"""Place the nodes of a connected graph in the plane. A point is the complex number x + iy."""

from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, ndimage
from scipy.sparse import csgraph

from graphfield.arrays import Array, Sparse

Points: TypeAlias = NDArray[np.complex128]

_STRESS_STEPS, _LANDMARKS, _SMOOTHINGS = 40, 60, 4
_FORCE_STEPS, _CELLS = 250, 128

_SMALL_WORLD = 0.6
"""In a small world the mean distance from the largest hub is under this many times log2(nodes)."""


def hops(adjacency: Sparse, source: int | None = None) -> Array:
    """The number of edges from a node to each other one, or between all pairs."""
    return np.asarray(csgraph.dijkstra(adjacency, unweighted=True, indices=source))


def by_stress(distances: Array, rng: Generator) -> Points:
    """Minimise Σ (|x_i − x_j| / d_ij − 1)² by majorisation, for a stack of distance matrices."""
    size = distances.shape[1]
    values, vectors = np.linalg.eigh(_inner_products(distances))
    start = vectors[..., -2:] * np.sqrt(values[:, None, -2:].clip(0))
    # Twins, such as two leaves of one hub, start at one point and need a nudge to part.
    points = start @ [1j, 1] + 0.05 * _noise(rng, size)
    inverse = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    weights = inverse**2
    solver = np.linalg.inv(np.eye(size) * weights.sum(axis=1)[..., None] - weights + 1 / size)
    for _ in range(_STRESS_STEPS):
        pull = inverse / np.abs(points[:, :, None] - points[:, None, :]).clip(1e-9)
        xy = np.stack([points.real, points.imag], axis=-1)
        points = solver @ (pull.sum(axis=2)[..., None] * xy - pull @ xy) @ [1, 1j]
    return np.asarray(points)


def embed(adjacency: Sparse, rng: Generator, *, all_pairs: bool) -> Points:
    """Place one graph by the method that suits it. `all_pairs` says that n² work is affordable."""
    links = (adjacency > 0).astype(float)
    from_hub = hops(links, int(np.diff(links.indptr).argmax()))
    space = _by_landmarks(links, from_hub)
    if _is_shell(space):
        return _unfolded(links, space / space.std(axis=0))
    if all_pairs:
        return np.asarray(by_stress(hops(links)[None], rng)[0])
    flat: Points = space[:, :2] @ [1, 1j]
    small_world = from_hub.mean() < _SMALL_WORLD * np.log2(len(flat))
    return _by_forces(links, flat, rng) if small_world else flat


def _by_landmarks(links: Sparse, first: Array) -> Array:
    """Three coordinates from the distances to a few far-flung nodes (pivot MDS)."""
    distances, nearest = [first], first.copy()
    for _ in range(_LANDMARKS - 1):
        distances.append(hops(links, int(nearest.argmax())))
        np.minimum(nearest, distances[-1], out=nearest)
    products = _inner_products(np.array(distances))
    values, vectors = np.linalg.eigh(products @ products.T)
    space = products.T @ (vectors[:, :-4:-1] / values[:-4:-1].clip(1e-9 * values[-1]) ** 0.25)
    # Distances are whole numbers, so the points come in terraces until neighbours are averaged.
    for _ in range(_SMOOTHINGS):
        space = (space + links @ space / np.diff(links.indptr)[:, None]) / 2
    return np.asarray(space)


def _inner_products(distances: Array) -> Array:
    """Centre the squares along both of the last two axes, as classical scaling does."""
    squares = distances**2
    squares -= squares.mean(axis=-1, keepdims=True)
    return np.asarray(-0.5 * (squares - squares.mean(axis=-2, keepdims=True)))


def _noise(rng: Generator, n: int) -> Points:
    return rng.standard_normal(2 * n).view(complex)


def _is_shell(space: Array) -> bool:
    """Whether the points surround a hollow, whose front and back would hide each other."""
    spread = space.std(axis=0)
    if spread[2] < 0.3 * spread[0]:
        return False
    radii = np.linalg.norm(space / spread, axis=1)
    return bool(radii.min() > 0.4 * np.median(radii))


def _unfolded(links: Sparse, space: Array) -> Points:
    """Open a shell at its rim, or if it has none, project it as Hammer's map does the globe.

    A Delaunay mesh is such a shell: the long edges of its hull draw the rim together like a purse.
    """
    triangles = (links @ links * links).tocoo()
    rim = triangles.row[triangles.data == 1]
    directions = space / np.linalg.norm(space, axis=1, keepdims=True)
    pole = directions[rim].sum(axis=0)
    if np.linalg.norm(pole) > len(rim) / 2:
        around = np.linalg.svd(pole[None])[2][1:]
        return _disc(directions @ pole, np.angle(space @ around.T @ [1, 1j]))
    x, y, z = directions.T
    half, parallel = np.arctan2(y, x) / 2, np.hypot(x, y)
    return np.asarray((2 * parallel * np.sin(half) + 1j * z) / np.sqrt(1 + parallel * np.cos(half)))


def _disc(outwardness: Array, angles: Array) -> Points:
    """Fill the unit disc evenly, with the points in this order from the centre."""
    ranks = outwardness.argsort().argsort()
    return np.asarray(np.sqrt(ranks / len(ranks)) * np.exp(1j * angles))


def _by_forces(links: Sparse, start: Points, rng: Generator) -> Points:
    """Let edges pull and all nodes push, with the forces of t-SNE and the edges as affinities."""
    n, edges = len(start), links.tocoo()
    inverse = 1 / links.sum(axis=1)
    affinity = (inverse[edges.row] + inverse[edges.col]) / 2
    mass = np.bincount(edges.row, affinity, n)
    start = start - np.median(start.real) - 1j * np.median(start.imag)
    start = start / start.std() + 0.01 * _noise(rng, n)
    points, velocity = 2 * _disc(np.abs(start), np.angle(start)), np.zeros(n, complex)
    for step in range(_FORCE_STEPS):
        gaps = points[edges.col] - points[edges.row]
        pulls = gaps * (affinity / (1 + gaps.real**2 + gaps.imag**2))
        pull = np.add.reduceat(pulls, links.indptr[:-1])
        # Communities form while the push is weak, and then spread out.
        push = _repulsion(points) * (0.15 if step < _FORCE_STEPS / 3 else 0.5)
        velocity = 0.85 * velocity + (pull + push) / mass
        points = points + velocity
    return np.asarray(points)


def _repulsion(points: Points) -> Points:
    """n Σ_j q_ij² (x_i − x_j) / Σ_jk q_jk with q = 1 / (1 + distance²), convolved on a grid."""
    xy = np.array([points.real, points.imag])
    xy -= xy.min(axis=1, keepdims=True)
    cell = xy.max() / (_CELLS - 1)
    xy /= cell
    size = 2 * _CELLS
    nearest = np.rint(xy).astype(np.intp)
    counts = np.bincount(nearest[0] * size + nearest[1], minlength=size**2).reshape(size, size)
    offsets = fft.fftfreq(size, 1 / size) * cell
    kernel = 1 / (1 + offsets[:, None] ** 2 + offsets**2)
    potential = fft.irfft2(fft.rfft2(counts) * fft.rfft2(kernel))
    # q² (x_i − x_j) is −∇q / 2.
    slopes = np.gradient(np.roll(potential, (1, 1), (0, 1))[: _CELLS + 2, : _CELLS + 2], cell)
    x, y = (ndimage.map_coordinates(slope, xy + 1, order=1) for slope in slopes)
    return np.asarray(-0.5 * (x + 1j * y) * len(points) / (potential * counts).sum())
