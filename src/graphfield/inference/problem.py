"""The data of one fit, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from graphfield.arrays import Array, Indices
from graphfield.graph.topology import Topology
from graphfield.likelihoods import Likelihood


@dataclass(frozen=True, eq=False)
class Problem:
    """η = centre + design · β + field at each row's node, with β ~ N(0, I).

    The columns of the design are scaled so that β has this prior. With an intercept, it is first.
    """

    topology: Topology
    likelihood: Likelihood
    nodes: Indices
    """The node of each row."""
    y: Array
    """A column of values, or for `Categorical` an indicator column for each class."""
    size: Array
    design: Array
    node_design: Array
    """The design at which results are reported: a row for each node, or one row for all."""
    centre: Array
    spread: float
    """The scale of η that default hyperpriors are stated relative to."""

    @property
    def rows(self) -> int:
        """The number of observations."""
        return len(self.nodes)

    @property
    def outputs(self) -> int:
        """The number of free columns of y. Indicators add up to one, so one of them is not."""
        return max(int(self.y.shape[1]) - 1, 1)

    @cached_property
    def observed(self) -> Indices:
        """The nodes that have a row, in order."""
        return np.flatnonzero(np.bincount(self.nodes, minlength=self.topology.n))

    @cached_property
    def slots(self) -> Indices:
        """The place of each row's node in `observed`."""
        place = np.empty(self.topology.n, np.intp)
        place[self.observed] = np.arange(len(self.observed))
        return place[self.nodes]

    def add_up(self, values: Array) -> Array:
        """Sum rows over each observed node."""
        return np.asarray(self._membership @ values)

    @cached_property
    def _membership(self) -> sparse.csc_array:
        entries = np.ones(self.rows), self.slots, np.arange(self.rows + 1)
        return sparse.csc_array(entries, shape=(len(self.observed), self.rows))

    def moved(self, topology: Topology, image: Indices) -> Self:
        """The rows on another graph, where node i becomes ``image[i]``, or is dropped at −1.

        Such a problem serves to find hyperparameters, so it has no design at its nodes.
        """
        kept = np.flatnonzero(image[self.nodes] >= 0)
        return replace(
            self,
            topology=topology,
            nodes=image[self.nodes[kept]],
            y=self.y[kept],
            size=self.size[kept],
            design=self.design[kept],
            node_design=np.zeros((1, self.design.shape[1])),
        )
