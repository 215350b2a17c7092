"""Probes for the traces and diagonals of functions of a Laplacian.

A probe has a random sign at every node of one colour, and nodes close together have different
colours. The probes never change, so that every estimate is a smooth function of the parameters.
With as many colours as a component has nodes, its estimate is exact.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import Topology
from graphfield.linalg.blocks import width, zero_block
from graphfield.priors.spectra import Resolvent

_SPACING = 0.5


def probes(topology: Topology, first: int, colours: int, dtype: DTypeLike) -> Array:
    """The block of probes from colour `first` on."""
    order, signs = topology.shared(_colouring)
    lanes = np.arange(min(width(dtype), colours - first))
    places = np.add.outer(np.arange(first, topology.n, colours), lanes).ravel()
    places = places[places < topology.n]
    block = zero_block(topology.n, dtype)
    block[order[places], places % colours - first] = signs[places]
    return block


def interpolated(g: Resolvent, diagonal: Callable[[Resolvent], Array]) -> Array:
    """A diagonal from those at three fixed lengthscales near g's, to about 1%.

    A search then pays for a few diagonals and not one a step. The quadratic B-spline in the
    logarithms has no kinks for it to catch on.
    """
    place = math.log(g.slope / g.constant) / _SPACING
    nearest = round(place)
    x = place - nearest
    weights = {
        nearest - 1: (x - 0.5) ** 2 / 2,
        nearest: 0.75 - x * x,
        nearest + 1: (x + 0.5) ** 2 / 2,
    }
    found = g(np.zeros(1))
    for rung, weight in weights.items():
        found = found * diagonal(Resolvent(1.0, math.exp(_SPACING * rung), g.power)) ** weight
    return found


def _colouring(topology: Topology) -> tuple[Indices, Array]:
    """The order in which colours are dealt, and a sign for each place in it."""
    order = topology.local_order
    order = order[np.argsort(topology.components[order], kind="stable")]
    return order, np.random.default_rng(0).choice([-1.0, 1.0], topology.n)
