"""The posterior under Gaussian sites, as an affine map of white noise."""

from functools import cached_property

import numpy as np

from graphfield.arrays import Array
from graphfield.engines.protocol import Engine
from graphfield.graph.topology import Topology
from graphfield.inference.linear import Linear
from graphfield.inference.moments import noise_of
from graphfield.inference.problem import Problem
from graphfield.inference.surface import Component
from graphfield.priors.dense import DenseMoments
from graphfield.priors.kernel import Kernel, Scaling

_TABULATED = 10_000
"""A gain matrix with so few entries is quicker to store than to solve for each time."""


class FieldRoot:
    """B with B Bᵀ = K. It is S times a symmetric root, so like kernels colour noise alike."""

    def __init__(self, kernel: Kernel, topology: Topology) -> None:
        moments = topology.shared(DenseMoments, kernel.laplacian)
        scaling = Scaling(kernel, topology, moments)
        self._topology, self._vectors, self._null = topology, moments.vectors, scaling.null
        self._modes, self._levels = np.sqrt(scaling.g(moments.values)), np.sqrt(scaling.levels)
        self._scale = scaling.scale()

    def times(self, noise: Array) -> Array:
        """B times a vector."""
        return np.asarray(self._scale * self._symmetric(noise))

    def transposed_times(self, values: Array) -> Array:
        """Bᵀ times a vector."""
        return self._symmetric(self._scale * values)

    def _symmetric(self, x: Array) -> Array:
        levels = self._topology.at_nodes(self._levels * self._topology.total(self._null * x))
        return np.asarray(self._vectors @ (self._modes * (x @ self._vectors)) + levels * self._null)


class Whitened(Linear):
    """x = mean + A z, by Matheron's rule: a draw from the prior, corrected by the sites.

    x holds η less its centre at the nodes, then β. H x is the same at the rows. z holds the noise
    of the field, of the independent effect, of β and of the sites.
    """

    def __init__(self, engine: Engine | None, component: Component) -> None:
        kernel, sites, noise = component.kernel, component.sites, noise_of(component.likelihood)
        super().__init__(engine, kernel, sites, noise)
        problem = self._problem
        self._n = n = problem.topology.n
        self._root = None if kernel.spectrum is None else FieldRoot(kernel, problem.topology)
        self._w, self._targets = sites.w / noise**2, (sites.target - problem.centre)[:, 0]
        self._design = np.broadcast_to(problem.node_design, (n, problem.design.shape[1]))
        self._row_design = problem.design - self._design[problem.nodes]
        self._table: Array | None = None

    @staticmethod
    def noise_size(problem: Problem) -> int:
        """The length of z."""
        return 2 * problem.topology.n + int(problem.design.shape[1]) + problem.rows

    @cached_property
    def mean(self) -> Array:
        """The x of z = 0."""
        return self.gain(self._w * self._targets)

    def colour(self, z: Array, about_mean: bool = False) -> Array:
        """mean + A z, or A z alone."""
        n, rows = self._n, len(z) - len(self._w)
        beta = z[2 * n : rows]
        eta = self._independent**0.5 * z[n : 2 * n] + self._design @ beta
        prior = np.append(eta if self._root is None else eta + self._root.times(z[:n]), beta)
        misfit = (0 if about_mean else self._targets) - self.rows_of(prior)
        return np.asarray(prior + self.gain(self._w * misfit + np.sqrt(self._w) * z[rows:]))

    def pull_back(self, slopes: Array) -> Array:
        """Aᵀ Hᵀ times a vector over the rows: it turns a gradient in η into one in z."""
        shift = self.rows_of(self.gain(slopes))
        at_nodes, on_beta = self._from_rows(slopes - self._w * shift)
        field = np.zeros(self._n) if self._root is None else self._root.transposed_times(at_nodes)
        effect, beta = self._independent**0.5 * at_nodes, on_beta + at_nodes @ self._design
        return np.concatenate([field, effect, beta, np.sqrt(self._w) * shift])

    def rows_of(self, x: Array) -> Array:
        """H x."""
        return np.asarray(x[self._problem.nodes] + self._row_design @ x[self._n :])

    def gain(self, slopes: Array) -> Array:
        """A Aᵀ Hᵀ times a vector over the rows."""
        if self._table is not None:
            return np.asarray(self._table @ slopes)
        at_nodes, on_beta = self._from_rows(slopes)
        return self._joint_times(at_nodes[:, None], on_beta[:, None])[:, 0]

    def expect_reuse(self) -> None:
        """Prepare for many calls of `gain`."""
        if self._table is None and self._n * len(self._w) <= _TABULATED:
            members = np.equal.outer(np.arange(self._n), self._problem.nodes).astype(float)
            self._table = self._joint_times(members, self._row_design.T)

    def _from_rows(self, values: Array) -> tuple[Array, Array]:
        """Hᵀ times a vector, in two parts."""
        return np.bincount(self._problem.nodes, values, self._n), values @ self._row_design

    def _joint_times(self, at_nodes: Array, on_beta: Array) -> Array:
        """The posterior covariance of x, times columns."""
        root, unexplained = self.coefficient_root, self._unexplained
        beta = root @ (root.T @ on_beta)
        eta = self.covariance_times(at_nodes) + unexplained @ beta
        return np.vstack([eta, beta + root @ (root.T @ (unexplained.T @ at_nodes))])
