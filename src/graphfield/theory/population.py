"""Solve the cavity equations of an infinite random graph by population dynamics."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import sparse

from graphfield.arrays import Array, Indices
from graphfield.theory.counts import poisson_law, stratified
from graphfield.theory.messages import Chain

MEMBERS = 250
"""Messages in a population. Stratified draws keep so small a one free of noticeable bias."""

SETTLING = 15
"""Sweeps discarded beyond those that the kernel needs to reach its full range."""

MEASURED = 20
"""Sweeps in which the variances are measured."""


@dataclass(frozen=True)
class Population:
    """Messages that stand for those on all edges of a random graph with the given degree law.

    The seed fixes the degrees and the wiring, so they are common to all densities and kernels.
    """

    degree_law: Array
    seed: int

    def variances(self, chain: Chain, density: float, noise_variance: complex) -> Array:
        """Return a sample of the variance at a node, given the observations at all others.

        A message comes from a node of degree k with probability ∝ k P(k). That node sums the
        messages of its other k − 1 neighbours, and has Poisson(density) observations.
        """
        rng = np.random.default_rng(self.seed)
        count_law = poisson_law(density)
        edge_law = np.arange(len(self.degree_law)) * self.degree_law
        chain.check_room(MEMBERS)
        members = chain.silence(MEMBERS)
        if not edge_law.any():
            return chain.variances(members[:1])
        edge_law = edge_law / edge_law.sum()
        samples = []
        for sweep in range(-SETTLING - chain.length // 2, MEASURED):
            degrees = stratified(edge_law, MEMBERS, rng)
            precisions = stratified(count_law, MEMBERS, rng) / noise_variance
            sums = _random_sums(members, degrees - 1, rng) / degrees[:, None]
            # S_ij² = 1/(k_i k_j): the sender divides by its degree, and so does the receiver.
            members = chain.messages(sums, precisions) / degrees[:, None]
            if sweep >= 0:
                degrees = stratified(self.degree_law, MEMBERS, rng)
                sums = _random_sums(members, degrees, rng) / np.maximum(degrees, 1)[:, None]
                samples.append(chain.variances(sums))
        return np.concatenate(samples)


def _random_sums(members: Array, counts: Indices, rng: Generator) -> Array:
    """Return sums of `counts` random members, using all members about equally often."""
    bounds = np.concatenate([[0], counts.cumsum()])
    chosen = rng.permutation(bounds[-1]) % len(members)
    picks = sparse.csr_array((np.ones(len(chosen)), chosen, bounds), (len(counts), len(members)))
    return np.asarray(picks @ members)
