"""The cavity equations at one node, for a kernel that is a polynomial in S = D^-½ A D^-½.

Give each node the state x = (u, Su, S²u, …) of a signal u. The kernel Σ_q w_q S^q turns u into
f = wᵀx, and observations of precision g feed back u = source − g f. Each state depends only on
the neighbours' states, so on a tree a whole branch can be replaced by one matrix, its *message*:
the response of its root's state to a push. With N the matrix that shifts a state by one step,

    H = (I − N M N)⁻¹,   M = Σ_j S_ij² · (the message from neighbour j),

and the node's own observations update H as they would a covariance.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from graphfield.arrays import Array, Indices
from graphfield.memory import check_memory

_COPIES = 14  # The arrays of all messages at the peak of a sweep, in two replicates at once.


@dataclass(frozen=True)
class Chain:
    """The kernel as a linear system: u enters a node's state by `inputs`, f leaves by `outputs`.

    Both have one row per node, or one row for all. `links` marks the entries of N M N that can
    be other than zero, between its second row and its last column but one.
    """

    inputs: Array
    outputs: Array
    links: Array

    @classmethod
    def of(cls, *terms: tuple[Array, Array]) -> "Chain":
        """Return the chain of a sum of kernels diag(s) (Σ_q w_q S^q) diag(s), given as (w, s)."""
        if len(terms) == 2 and np.array_equal(terms[0][1], terms[1][1]):
            (first, scales), (second, _) = terms
            total = np.zeros(max(len(first), len(second)), np.result_type(first, second))
            total[: len(first)] += first
            total[: len(second)] += second
            terms = ((total, scales),)
        columns = np.broadcast_arrays(*(scales[:, None] for _, scales in terms))
        pairs = [(weights, column) for (weights, _), column in zip(terms, columns, strict=True)]
        steps = block_diag(*(np.eye(len(weights), k=-1) for weights, _ in pairs)).diagonal(-1)
        return cls(
            inputs=np.hstack([column * np.eye(1, len(weights)) for weights, column in pairs]),
            outputs=np.hstack([column * weights for weights, column in pairs]),
            links=np.outer(steps, steps),
        )

    @property
    def length(self) -> int:
        """The number of entries in a node's state."""
        return int(self.inputs.shape[1])

    def at(self, nodes: Indices) -> "Chain":
        """Return the chain with one row for each of `nodes`."""
        if len(self.inputs) == 1:
            return self
        return Chain(self.inputs[nodes], self.outputs[nodes], self.links)

    def check_room(self, count: int) -> None:
        """Refuse to pass so many messages if they would not fit in memory."""
        check_memory(
            _COPIES * count * self.length**2 * self.outputs.itemsize,
            f"The cavity method, with {count:,} messages of {self.length}×{self.length} numbers,",
            "Use a shorter walk, a smaller graph or method='eigenvalue'.",
        )

    def silence(self, count: int) -> Array:
        """Return `count` messages from branches that are not there, each as a flat row."""
        return np.zeros((count, self.length**2))

    def messages(self, incoming: Array, precisions: Array) -> Array:
        """Return H − g H b cᵀH / (1 + g cᵀH b) for each sum M of messages and precision g."""
        response = np.linalg.inv(self._system(incoming))
        column = response @ self.inputs[:, :, None]
        row = self.outputs[:, None, :] @ response
        g = precisions[:, None, None]
        gain = g / (1 + g * (self.outputs[:, None, :] @ column))
        return np.asarray(response - (gain * column) * row).reshape(incoming.shape)

    def variances(self, incoming: Array) -> Array:
        """Return cᵀH b, the variance at a node given all observations but its own.

        >>> chain = Chain.of((np.array([0.5, 0.0, 0.5]), np.ones(1)))  # (I + S²)/2
        >>> leaf = chain.messages(chain.silence(1), precisions=np.zeros(1))
        >>> chain.variances(chain.silence(1)).tolist(), chain.variances(leaf).tolist()
        ([0.5], [1.0])
        """
        states = np.linalg.solve(self._system(incoming), self.inputs[:, :, None])
        return np.asarray(np.sum(self.outputs * states[:, :, 0], axis=1))

    def _system(self, incoming: Array) -> Array:
        """Return I − N M N."""
        sums = incoming.reshape(-1, self.length, self.length)
        system = np.zeros_like(sums)
        np.multiply(sums[:, :-1, 1:], -self.links, out=system[:, 1:, :-1])
        diagonal = np.arange(self.length)
        system[:, diagonal, diagonal] += 1
        return system
