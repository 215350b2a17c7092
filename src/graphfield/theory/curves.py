"""Learning curves: how the error falls as observations are added at random nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from graphfield.arrays import Array
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.io.graphs import as_graph
from graphfield.parallel import check_jobs
from graphfield.priors import Prior
from graphfield.theory import cavity
from graphfield.theory.checks import integer, number, numbers
from graphfield.theory.ensemble import Ensemble
from graphfield.theory.models import Lesson, check_dense
from graphfield.theory.propagation import Wiring
from graphfield.theory.replicates import Curve, Sampling
from graphfield.theory.simulation import simulate, simulate_on
from graphfield.theory.spectral import graph_approximation, tree_approximation

SIZE = 500
"""The nodes of each graph that stands in for an ensemble."""

MAX_DENSITY = 1e6

_GraphCurve: TypeAlias = Callable[[Graph, Lesson, Array, Generator], Array]


def learning_curve(
    graph: Any,
    prior: Prior,
    noise_sd: float,
    density: ArrayLike,
    method: Literal["simulate", "eigenvalue", "cavity"] = "simulate",
    seed: int = 0,
    *,
    teacher: Prior | None = None,
    teacher_noise_sd: float | None = None,
    size: int | None = None,
    replicates: int | None = None,
    rtol: float = 0.02,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return the expected `bayes_error` when the observed nodes are drawn with replacement.

    Args:
        graph: An `Ensemble`, a `Graph`, a path, or anything that `Graph` takes.
        prior: A prior with every parameter fixed.
        noise_sd: The observations' noise. It may be 0, except for the cavity method.
        density: Observations per node. On V nodes, round(density · V) are drawn.
        method: ``"simulate"`` is exact up to its standard error. ``"eigenvalue"`` is fast, and
            right at both ends of the curve but too low in between. ``"cavity"`` is exact on trees
            and ensembles, for `RandomWalk` and `Diffusion` priors.
        seed: The same seed gives the same curve.
        teacher: The prior that the true function comes from, if not `prior`.
        teacher_noise_sd: The true noise, if not `noise_sd`.
        size: The nodes of the graphs drawn from an ensemble; 500 by default. If it is left out,
            the eigenvalue and cavity methods take the infinite graph itself where they can.
        replicates: Independent runs to average. By default, as many as `rtol` needs.
        rtol: The standard error to reach at every density, relative to the error.
        n_jobs: Processes that share the replicates. An active Dask client is used instead.

    Returns:
        The columns `density`, `error` and `se`, its standard error: 0 where nothing is random.

    >>> from graphfield.priors import RandomWalk
    >>> prior = RandomWalk(a=2, p=10, amplitude=1)
    >>> learning_curve(Ensemble.regular(3), prior, 0.1, [0.1, 1], method="eigenvalue").round(4)
       density   error   se
    0      0.1  0.5803  0.0
    1      1.0  0.0089  0.0
    """
    if method not in _METHODS:
        raise InputError(f"method is 'simulate', 'eigenvalue' or 'cavity', not {method!r}.")
    lesson = Lesson.of(prior, noise_sd, teacher, teacher_noise_sd)
    requested = numbers("density", density).ravel()
    if not len(requested) or requested.max() > MAX_DENSITY:
        raise InputError(f"density must hold one or more numbers from 0 to {MAX_DENSITY:,.0f}.")
    check_jobs(n_jobs)
    sampling = Sampling(
        integer("seed", seed),
        None if replicates is None else integer("replicates", replicates, 2),
        number("rtol", rtol, strict=True),
        n_jobs,
    )
    if size is not None:
        if not isinstance(graph, Ensemble):
            raise InputError("size= is for an Ensemble: a graph has its own number of nodes.")
        size = integer("size", size, 1)
    densities, order = np.unique(requested, return_inverse=True)
    source = graph if isinstance(graph, Ensemble) else as_graph(graph)
    error, se = _METHODS[method](source, _Request(lesson, densities, size, sampling))
    return pd.DataFrame({"density": requested, "error": error[order], "se": se[order]})


@dataclass(frozen=True)
class _Request:
    """The checked arguments, with the densities in ascending order."""

    lesson: Lesson
    densities: Array
    size: int | None
    sampling: Sampling

    def average(self, curve: Curve) -> tuple[Array, Array]:
        """Return the mean of a random curve, and its standard error."""
        return self.sampling.average(curve, self.densities)

    def over_graphs(self, ensemble: Ensemble, curve: _GraphCurve) -> tuple[Array, Array]:
        """Average a curve from dense matrices over graphs drawn from the ensemble."""
        size = self.size or SIZE
        check_dense(size, self.sampling.at_once)
        return self.average(partial(_on_random_graph, ensemble, size, curve, self.lesson))


def _simulate(source: Graph | Ensemble, request: _Request) -> tuple[Array, Array]:
    if isinstance(source, Ensemble):
        return request.over_graphs(source, simulate_on)
    check_dense(len(source), request.sampling.at_once)
    return request.average(partial(simulate, *request.lesson.dense(source)))


def _eigenvalue(source: Graph | Ensemble, request: _Request) -> tuple[Array, Array]:
    if isinstance(source, Graph):
        error = graph_approximation(source, request.lesson, request.densities)
    elif source.is_regular and request.size is None:
        error = tree_approximation(source.max_degree, request.lesson, request.densities)
    else:
        return request.over_graphs(source, _approximate_on)
    return error, np.zeros_like(error)


def _cavity(source: Graph | Ensemble, request: _Request) -> tuple[Array, Array]:
    if request.lesson.student.noise_variance == 0:
        raise InputError(
            "For the cavity method, noise_sd must be > 0. Use a small one, or method='simulate'."
        )
    tolerance = request.sampling.rtol / 100
    if isinstance(source, Graph):
        wiring = Wiring.of(source.topology)
        models = request.lesson.as_walks(connected=len(source.topology.sizes) == 1)
        system = cavity.System.on(wiring, *models)
        return request.average(partial(cavity.graph_curve, wiring, system, tolerance))
    # Without leaves and islands, all but a vanishing share of the nodes are connected.
    models = request.lesson.as_walks(connected=source.min_degree >= 2)
    # On the regular tree all nodes are alike, and the two normalisations agree.
    local = any(model.local for model in models if model) and not source.is_regular
    if local or request.size is not None:
        size = request.size or SIZE
        return request.average(partial(cavity.sampled_curve, source.law, size, *models, tolerance))
    return request.average(partial(cavity.population_curve, source.law, *models))


_METHODS = {"simulate": _simulate, "eigenvalue": _eigenvalue, "cavity": _cavity}


def _on_random_graph(
    ensemble: Ensemble,
    size: int,
    curve: _GraphCurve,
    lesson: Lesson,
    densities: Array,
    rng: Generator,
) -> Array:
    return curve(ensemble.sample(size, int(rng.integers(2**63))), lesson, densities, rng)


def _approximate_on(graph: Graph, lesson: Lesson, densities: Array, _: Generator) -> Array:
    return graph_approximation(graph, lesson, densities)
