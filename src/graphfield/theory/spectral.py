"""Learning curves in the eigenvalue approximation, on a finite graph or the regular tree."""

import numpy as np

from graphfield.arrays import Array
from graphfield.graph.core import Graph
from graphfield.theory.fixed_point import eigenvalue_error, mismatched_error
from graphfield.theory.models import Lesson
from graphfield.theory.trees import tree_spectrum


def graph_approximation(graph: Graph, lesson: Lesson, densities: Array) -> Array:
    """Return the curve from the eigenvalues of the covariance matrix."""
    student, teacher = lesson.dense(graph)
    if teacher is None:
        values, truth = np.linalg.eigvalsh(student.covariance), None
    else:
        values, vectors = np.linalg.eigh(student.covariance)
        truth = np.sum(vectors * (teacher.covariance @ vectors), axis=0)
    # Rounding errors would count towards the rank, which decides the curve without noise.
    values[values < np.sqrt(len(graph)) * np.finfo(float).eps * values.max()] = 0
    return _curve(lesson, values, truth, 1 / len(graph), densities)


def tree_approximation(degree: int, lesson: Lesson, densities: Array) -> Array:
    """Return the curve from the Kesten–McKay density."""
    nodes, weights = tree_spectrum(degree)
    values = lesson.student.on_tree(degree, nodes, weights)
    truth = lesson.teacher.on_tree(degree, nodes, weights) if lesson.teacher else None
    return _curve(lesson, values, truth, weights, densities)


def _curve(
    lesson: Lesson, values: Array, truth: Array | None, weights: Array | float, densities: Array
) -> Array:
    noise = lesson.student.noise_variance
    if lesson.teacher is None or truth is None:
        return np.array([eigenvalue_error(values, nu, noise, weights) for nu in densities])
    true_noise = lesson.teacher.noise_variance
    return np.array(
        [mismatched_error(values, nu, noise, truth, true_noise, weights) for nu in densities]
    )
