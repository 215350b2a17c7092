"""The components' levels and as many of the slowest eigenvectors as a prior needs."""

import math

import numpy as np

from graphfield.arrays import Array
from graphfield.engines.covariance import Covariance
from graphfield.linalg import tall
from graphfield.operators.base import Operator

_LEVELS = 16
"""The vectors are confined to so many *major* components."""

_FIRST = 32

_EASY = 100.0
"""Conjugate gradients need no help with modes whose signal is below this many times the noise."""


class Subspace:
    """The vectors in use. They and their Gram matrix outlive a change of hyperparameters.

    All omitted modes together may have a `negligible` signal, in units of the noise.
    """

    def __init__(self, operator: Operator, negligible: float) -> None:
        self._negligible = negligible
        topology, self._operator = operator.topology, operator
        self.components = np.argsort(-topology.sizes, kind="stable")[:_LEVELS]
        self.components = self.components[topology.sizes[self.components] > topology.n / 100]
        self.values = np.empty(0)
        self._weights: Array | None = None
        self._most = operator.most_modes
        self._middle = 1.0 if operator.kind == "normalized" else float(topology.degrees.mean())
        self._keep(operator.null[:, None] * (topology.components[:, None] == self.components))

    def grow_for(self, covariance: Covariance) -> bool:
        """Take in the modes that this prior needs. Return whether they are all there is to it."""
        g, gain = covariance.scaling.g, covariance.gain
        if not len(self.values):
            needed = self._most >= _FIRST and gain * g(self._beyond()[1][:1])[0] > _EASY
            if not (needed and self._take(_FIRST)):
                return False
        while True:
            ranks, values = self._beyond()
            signal = gain * g(values)
            omitted = np.cumsum((signal * np.gradient(ranks))[::-1])[::-1]
            whole = omitted < self._negligible * min(1, gain * g(self.values).sum())
            whole &= len(self.components) == len(self._operator.topology.sizes)
            if whole[0]:
                return True
            if (whole & (ranks <= self._most)).any():
                wanted = ranks[whole.argmax()]
            else:
                wanted = min(ranks[signal > _EASY].max(initial=0), self._most // 2)
            k = len(self.values)
            if wanted <= k or not self._take(min(int(1.2 * wanted), 4 * k, self._most)):
                return False

    def gram(self, weights: Array) -> Array:
        """Vᵀ diag(weights) V over the observed nodes."""
        size = weights.sum()
        if self._weights is None or not np.allclose(weights / size, self._weights, 1e-12, 0):
            scaled = np.sqrt(weights / size)[:, None] * self.observed
            self._weights, self._gram = weights / size, tall.inner(scaled, scaled)
        return np.asarray(size * self._gram)

    def _beyond(self) -> tuple[Array, Array]:
        """Ranks beyond those known, and eigenvalues that go on growing as a power of the rank."""
        n, k = self._operator.topology.n, max(len(self.values), 1)
        if len(self.values):
            last, slope = self.values[-1], np.log2(self.values[-1] / self.values[k // 2 - 1])
        else:
            last = self._operator.slowest
            slope = math.log(self._middle / last, n / 2)
        ranks = np.geomspace(k, n, 400)
        return ranks, np.minimum(last * (ranks / k) ** slope, self._middle)

    def _take(self, count: int) -> bool:
        values, vectors = self._operator.modes(count)
        if len(values) <= max(len(self.values), 1):
            return False
        self.values = values
        vectors = np.hstack([self.vectors[:, : len(self.components)], vectors])
        vectors[~np.isin(self._operator.topology.components, self.components)] = 0
        self._keep(vectors)
        return True

    def _keep(self, vectors: Array) -> None:
        self.vectors: Array = vectors
        self.observed: Array = vectors[self._operator.observed]
        self._weights = None
