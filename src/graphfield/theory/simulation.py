"""One random replicate of a learning curve by simulation."""

import numpy as np
from numpy.random import Generator

from graphfield.arrays import Array
from graphfield.graph.core import Graph
from graphfield.theory.counts import arrivals
from graphfield.theory.models import Lesson
from graphfield.theory.updating import DenseModel, running_errors

_SETUP = 4  # A new graph's covariance costs about as much as observing all nodes this many times.
_MOST_REPEATS = 8


def simulate(
    student: DenseModel, teacher: DenseModel | None, densities: Array, rng: Generator
) -> Array:
    """Return the errors along one random sequence of observed nodes."""
    return running_errors(student, teacher, arrivals(len(student.covariance), densities, rng))


def simulate_on(graph: Graph, lesson: Lesson, densities: Array, rng: Generator) -> Array:
    """Return the mean errors of as many sequences as cost about the same as the covariance.

    Random graphs differ less than the sequences on them, so each graph is worth several.
    """
    models = lesson.dense(graph)
    observed = -np.expm1(-np.diff(densities, prepend=0)).sum()
    repeats = max(1, int(_SETUP / max(observed, _SETUP / _MOST_REPEATS)))
    return np.asarray(np.mean([simulate(*models, densities, rng) for _ in range(repeats)], axis=0))
