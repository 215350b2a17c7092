"""Exact properties of a prior on a finite graph."""

from typing import Any

import numpy as np

from graphfield.errors import InputError
from graphfield.graph.ids import locate
from graphfield.io.graphs import as_graph
from graphfield.linalg.threads import serial_blas
from graphfield.priors import Prior
from graphfield.theory.models import Lesson, check_prior
from graphfield.theory.updating import running_errors


def bayes_error(
    graph: Any,
    prior: Prior,
    nodes: Any,
    noise_sd: float,
    *,
    teacher: Prior | None = None,
    teacher_noise_sd: float | None = None,
) -> float:
    """Return the posterior variance, averaged over the graph, given observations at `nodes`.

    This is tr(C − G C[X, :]) / V with G = C[:, X] (C[X, X] + σ² I)⁻¹. The ids X may repeat.
    Given a `teacher` with covariance T, or its noise τ, it is the mean squared error of the same
    predictor on the teacher's data: tr(T − 2 G T[X, :] + G (T[X, X] + τ² I) Gᵀ) / V.

    >>> from graphfield import graphs, priors
    >>> prior = priors.RandomWalk(a=2, p=2, amplitude=1)
    >>> round(bayes_error(graphs.ring(6), prior, [0, 0, 3], noise_sd=0), 4)
    0.3519
    """
    graph = as_graph(graph)
    lesson = Lesson.of(prior, noise_sd, teacher, teacher_noise_sd)
    counts = np.bincount(locate(graph.nodes, nodes), minlength=len(graph))
    with serial_blas():
        return float(running_errors(*lesson.dense(graph), counts[None])[0])


def neighbor_correlation(graph: Any, prior: Prior) -> float:
    """Return K₁, the mean over the edges of C_ij / √(C_ii C_jj).

    On a random regular graph it follows `tree_kernel` at distance 1 until p/a reaches the
    `loop_threshold`, and then rises to 1.

    >>> from graphfield import graphs, priors
    >>> round(neighbor_correlation(graphs.ring(6), priors.RandomWalk(a=2, p=1, amplitude=1)), 9)
    0.5
    """
    graph = as_graph(graph)
    if not graph.n_edges:
        raise InputError("The graph has no edges, so no neighbours to correlate.")
    covariance = check_prior("prior", prior).covariance(graph)
    i, j = graph.adjacency.nonzero()
    return float(np.mean(covariance[i, j] / np.sqrt(covariance[i, i] * covariance[j, j])))
