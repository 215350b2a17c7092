"""Dense formulas, written apart from the package, and graphs to try them on."""

import numpy as np
from scipy import sparse, spatial
from scipy.sparse import csgraph

import graphfield as gf


def delaunay(n, seed=0):
    """A mesh on uniform points, and the points."""
    points = np.random.default_rng(seed).random((n, 2))
    return gf.graphs.mesh(spatial.Delaunay(points).simplices), points


def archipelago(n=60, seed=0):
    """Random weights on a mesh, a path of five, a pair and two islands, in shuffled order."""
    rng = np.random.default_rng(seed)
    parts = [delaunay(n, seed)[0], gf.graphs.path(5), gf.graphs.path(2)]
    upper = sparse.triu(
        sparse.block_diag([*(g.adjacency for g in parts), np.zeros((2, 2))])
    ).tocsr()
    upper.eliminate_zeros()
    upper.data = rng.uniform(0.3, 3, upper.nnz)
    order = rng.permutation(n + 9)
    return gf.Graph((upper + upper.T)[order][:, order])


def covariance(graph, function, laplacian="combinatorial", normalize="component", amplitude=1.0):
    a = graph.adjacency.toarray()
    degree = a.sum(axis=1)
    root = np.sqrt(np.where(degree > 0, degree, 1))
    normalized = laplacian == "normalized"
    values, vectors = np.linalg.eigh(
        np.eye(len(a)) - a / np.outer(root, root) if normalized else np.diag(degree) - a
    )
    k = vectors * function(np.where(values < 1e-11, 0, values)) @ vectors.T
    if normalize == "global":
        return amplitude**2 * k / k.diagonal().mean()
    if normalize == "local":
        return amplitude**2 * k / np.sqrt(np.outer(k.diagonal(), k.diagonal()))
    labels = csgraph.connected_components(a)[1]
    k /= k.diagonal()[labels == np.bincount(labels).argmax()].mean()
    for c in range(labels.max() + 1):
        block = np.ix_(labels == c, labels == c)
        v = (root if normalized else np.ones(len(a)))[labels == c]
        level = np.outer(v, v) / (v @ v)
        rest = k[block] - level @ k[block]
        spare = len(v) - np.trace(rest)
        k[block] = rest + spare * level if spare >= 0 else rest * len(v) / np.trace(rest)
    return amplitude**2 * k


def matern(graph, nu, lengthscale, amplitude=1.0, **options):
    return covariance(
        graph, lambda x: (2 * nu / lengthscale**2 + x) ** -nu, amplitude=amplitude, **options
    )


def besag(graph, amplitude=1.0):
    laplacian = graph.laplacian().toarray()
    labels = csgraph.connected_components(graph.adjacency)[1]
    k = np.eye(len(graph))
    for c in np.flatnonzero(np.bincount(labels) > 1):
        block = np.ix_(labels == c, labels == c)
        inverse = np.linalg.pinv(laplacian[block], rcond=1e-11)
        k[block] = inverse / np.exp(np.log(inverse.diagonal()).mean())
    return amplitude**2 * k


def posterior(k, nodes, y, noise_sd):
    """The mean, covariance and log evidence of Gaussian process regression."""
    c = k[np.ix_(nodes, nodes)] + np.diag(np.broadcast_to(noise_sd, len(y)) ** 2)
    gain = np.linalg.solve(c, k[nodes]).T
    evidence = -0.5 * (np.linalg.slogdet(2 * np.pi * c)[1] + y @ np.linalg.solve(c, y))
    return gain @ y, k - gain @ k[nodes], evidence
