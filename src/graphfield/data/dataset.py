"""One fit's data: the arrays that inference takes, and what turns its results back."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphfield.arrays import Array, Indices
from graphfield.data.covariates import Encoding, read_covariates
from graphfield.data.targets import Target
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.graph.lattice import find_lattice
from graphfield.graph.phrases import shown
from graphfield.graph.topology import Topology
from graphfield.hyperpriors import is_number
from graphfield.inference.problem import Problem
from graphfield.likelihoods import Gaussian, Linked

_RENUMBER = 20_000
"""From this size on, sparse kernels are quicker with neighbours close together in memory."""

_FEWEST_RESIDUALS = 5
_EXACT = 3e-7
"""Residuals below this share of y drown in the rounding of its sum of squares."""

_LINKED_WIDTH, _WIDTH = 2.5, 100.0
"""The prior sd of a standardised coefficient: under a link, and in spreads of y without one."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The problem numbers its nodes in an order of its own: its node i is ``order[i]``."""

    graph: Graph
    problem: Problem
    order: Indices
    encoding: Encoding
    classes: pd.Index | None

    @property
    def ids(self) -> pd.Index:
        """The id of each row."""
        return self.graph.nodes[self.order[self.problem.nodes]]

    @property
    def at_average(self) -> bool:
        """Whether results are at the average of covariates that came by row."""
        return bool(self.encoding.levels) and len(self.problem.node_design) < len(self.graph)

    def restore(self, values: Array) -> Array:
        """Put values at the problem's nodes into the graph's order."""
        restored = np.empty_like(values)
        restored[self.order] = values
        return restored


def numbering(topology: Topology) -> tuple[Indices, Topology]:
    """The order in which a problem takes a graph's nodes, and the graph in that order."""
    if topology.n < _RENUMBER or topology.shared(find_lattice) is not None:
        return np.arange(topology.n), topology
    return topology.local_order, topology.induced(topology.local_order)


def assemble(
    graph: Graph, target: Target, covariates: Any, intercept: bool, amplitude: Any
) -> Dataset:
    """Join checked observations and covariates. A fixed `amplitude` helps to set the scale."""
    likelihood, y, size = target.likelihood, target.y, target.size
    centre, spread = np.zeros(y.shape[1]), 1.0
    if isinstance(likelihood, Gaussian):
        centre = y.mean(axis=0) if intercept else centre
        spread = _spread(target, centre, amplitude)
    elif isinstance(likelihood, Linked) and intercept:
        centre = likelihood.guess(y.sum(axis=0), size.sum(keepdims=True))[0]
    width = _LINKED_WIDTH if isinstance(likelihood, Linked) else _WIDTH * spread
    encoding, design, node_design = read_covariates(target.rows, covariates, intercept, width)

    if type(likelihood) is Gaussian and encoding.levels:
        spread = _unexplained(target, y - centre, design, spread, amplitude)

    order, topology = graph.topology.shared(numbering)
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    node_design = node_design[order] if len(node_design) > 1 else node_design
    nodes = rank[target.rows.nodes]
    problem = Problem(topology, likelihood, nodes, y, size, design, node_design, centre, spread)
    return Dataset(graph, problem, order, encoding, target.classes)


def _spread(target: Target, centre: Array, amplitude: Any) -> float:
    """The size of y about its centre, or of the noise or the field where that is known larger."""
    y, likelihood = target.y, target.likelihood
    assert isinstance(likelihood, Gaussian)
    known = _known_sizes(likelihood, amplitude)
    if not len(y):
        return max(known, default=1.0)
    largest = float(np.abs(y).max())
    if not (1e-100 < largest < 1e100 or largest == 0):
        raise InputError(f"y reaches {largest:g}. Use units that keep it from 1e-100 to 1e100.")
    if np.ptp(y) <= 1e-14 * largest and not is_number(likelihood.noise_sd):
        raise InputError(
            f"y does not vary: every observation is {shown(y[0, 0])}, so nothing sets a scale. Add "
            "observations that differ, or supply noise_sd and a prior with an amplitude."
        )
    return max(float(np.sqrt(np.mean((y - centre) ** 2))), *known, 0.0)


def _unexplained(
    target: Target, centred: Array, design: Array, spread: float, amplitude: Any
) -> float:
    """The spread that the covariates leave to the field and the noise."""
    freedom, likelihood = len(design) - design.shape[1], target.likelihood
    assert isinstance(likelihood, Gaussian)
    if freedom < _FEWEST_RESIDUALS:
        return spread
    residuals = centred - design @ np.linalg.lstsq(design, centred)[0]
    left = max([math.sqrt(np.sum(residuals**2) / freedom), *_known_sizes(likelihood, amplitude)])
    if left < _EXACT * spread and not is_number(likelihood.noise_sd):
        raise InputError(
            "The covariates determine y all but exactly, so nothing is left to estimate. Drop the "
            "one that y was computed from, or subtract its effect from y."
        )
    return max(left, _EXACT * spread)


def _known_sizes(likelihood: Gaussian, amplitude: Any) -> list[float]:
    return [float(value) for value in (likelihood.noise_sd, amplitude) if is_number(value)]
