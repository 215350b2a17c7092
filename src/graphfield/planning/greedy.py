"""Choose nodes one after another, each to reduce the total posterior variance the most.

With Σ the posterior covariance, an observation of precision τ at node i takes away u uᵀ, where
u = Σ[:, i] / √(Σ[i, i] + 1/τ). So it gains ‖Σ[:, i]‖² / (Σ[i, i] + 1/τ).

A small graph compares every node. A large one estimates the norms from Σ times random probes,
and compares a shortlist exactly.
"""

import numpy as np
from scipy.linalg import blas

from graphfield.arrays import Array, Indices
from graphfield.inference.linear import Linear
from graphfield.memory import check_memory
from graphfield.planning.outlook import Outlook, covariance_columns

EXACT_NODES = 2_000
"""Up to this size, every node is compared."""

_PROBES = 64
_SHORTLIST = 16
_MOST_PICKS = 8
"""From one shortlist. The first choices gain the most, so they have one each."""

_TIE = 1e-9


def suggest(outlook: Outlook, free: Array, k: int, rng: np.random.Generator) -> Indices:
    """The k best of the nodes that are marked `free`, in the order chosen."""
    n, noise, free = len(free), 1 / outlook.precision, free.copy()
    if not k:
        return np.empty(0, np.intp)
    check_memory(8.0 * n * (k + 4 * _PROBES), f"Choosing {k:,} nodes", "Ask for fewer at a time.")
    linear = outlook.condition()
    if n <= EXACT_NODES:
        nodes = np.flatnonzero(free)
        return _pick(covariance_columns(linear, n, nodes), nodes, noise, k)[0]

    sketch = _Sketch(linear, noise, rng)
    chosen, updates, done = np.empty(k, np.intp), np.empty((n, k), order="F"), 0
    while done < k:
        nodes = sketch.shortlist(free)
        columns = covariance_columns(linear, n, nodes)
        columns -= (updates[nodes, :done] @ updates[:, :done].T).T
        new = slice(done, min(k, done + min(1 + done // 2, _MOST_PICKS)))
        chosen[new], updates[:, new] = _pick(columns, nodes, noise, new.stop - done)
        sketch.subtract(updates[:, new])
        free[chosen[new]], done = False, new.stop
    return chosen


def _pick(columns: Array, nodes: Indices, noise: Array, k: int) -> tuple[Indices, Array]:
    """Exact greedy choice among nodes, whose columns of Σ are overwritten, and each choice's u."""
    places, picks = np.arange(len(nodes)), np.empty(k, np.intp)
    updates = np.empty((len(columns), k), order="F")
    for step in range(k):
        spread = columns[nodes, places].clip(0) + noise[nodes]
        gains = np.einsum("ij,ij->j", columns, columns) / spread
        gains[picks[:step]] = -1
        # The first of equals is taken, so that rounding does not decide on a symmetric graph.
        best = picks[step] = np.argmax(gains >= (1 - _TIE) * gains.max())
        u = updates[:, step] = columns[:, best] / np.sqrt(spread[best])
        columns = blas.dger(-1.0, u, u[nodes], a=columns, overwrite_a=True)
    return nodes[picks], updates


class _Sketch:
    """Σ times random signs. The inner products of its rows estimate those of Σ's own."""

    def __init__(self, linear: Linear, noise: Array, rng: np.random.Generator) -> None:
        variance = linear.marginals(effort=0.25).nodes.variance
        # Variances are held in units of their mean, which single precision has the range for.
        self._unit = float(variance.mean())
        self._variance, self._noise = variance / self._unit, noise / self._unit
        self._floor = 4 * linear.field.sd_error * self._variance
        """An estimated variance says nothing once most of it has been subtracted."""
        self._probes = rng.choice(np.array([-1, 1], np.float32), (len(noise), _PROBES))
        images = linear.covariance_times(self._probes.astype(float)) / self._unit
        self._images = np.ascontiguousarray(images, np.float32)

    def shortlist(self, free: Array) -> Indices:
        """Free nodes of high estimated gain, each discounted by its likeness to those before."""
        images = self._images
        norms = np.einsum("ij,ij->i", images, images) + np.finfo(np.float32).tiny
        gains = norms / (np.maximum(self._variance, self._floor) + self._noise)
        gains[~free] = -1
        nodes = np.empty(min(_SHORTLIST, int(free.sum())), np.intp)
        for place in range(len(nodes)):
            best = nodes[place] = gains.argmax()
            likeness = np.square(images @ (images[best] / np.sqrt(norms[best]))) / norms
            gains *= np.maximum(1 - likeness, 0.01)
            gains[best] = -1
        return nodes

    def subtract(self, updates: Array) -> None:
        """Take u uᵀ from Σ for each column u."""
        updates = updates / np.sqrt(self._unit)
        self._variance -= np.einsum("ij,ij->i", updates, updates)
        narrow = updates.astype(np.float32)
        self._images -= narrow @ (narrow.T @ self._probes)
