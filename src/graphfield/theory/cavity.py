"""One random replicate of a learning curve by the cavity method (Urry & Sollich).

A mismatched curve is a derivative of a matched one. The posterior mean minimises the error, so
under the covariance C + δT and the noise σ² + δτ² the Bayes error changes at δ = 0 by the error
that the student's unchanged predictor makes on the teacher's data. An imaginary δ gives that
derivative to full precision.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from graphfield.arrays import Array
from graphfield.theory.counts import arrivals, poisson_law, remaining_variance, stratified
from graphfield.theory.messages import Chain
from graphfield.theory.population import Population
from graphfield.theory.propagation import Wiring

_DELTA = 1e-30


@dataclass(frozen=True)
class WalkModel:
    """A prior Σ_q w_q S^q, scaled to `variance` on average or at every node, and a noise."""

    weights: Array
    variance: float
    local: bool
    noise_variance: float


@dataclass(frozen=True)
class System:
    """A normalised kernel and a noise, both with an imaginary part if there is a teacher."""

    chain: Chain
    noise_variance: complex

    @classmethod
    def of(
        cls, student: WalkModel, teacher: WalkModel | None, diagonal: Callable[[Chain], Array]
    ) -> "System":
        """Normalise the models, given a function that returns a kernel's prior variances."""
        term = _normalized(student, diagonal)
        if teacher is None:
            return cls(Chain.of(term), student.noise_variance)
        weights, scales = _normalized(teacher, diagonal)
        return cls(
            Chain.of(term, (1j * _DELTA * weights, scales)),
            complex(student.noise_variance, _DELTA * teacher.noise_variance),
        )

    @classmethod
    def on(cls, wiring: Wiring, student: WalkModel, teacher: WalkModel | None) -> "System":
        """Normalise the models on one graph."""
        # Without data the messages stop changing once they span the longest walk.
        unobserved = partial(wiring.variances, precisions=np.zeros(wiring.size), tolerance=1e-12)
        return cls.of(student, teacher, unobserved)


def graph_curve(
    wiring: Wiring, system: System, tolerance: float, densities: Array, rng: Generator
) -> Array:
    """Return the errors on a given graph as random observations reach each of the densities."""
    errors = []
    for counts in arrivals(wiring.size, densities, rng).cumsum(axis=0):
        precisions = counts / system.noise_variance
        variances = wiring.variances(system.chain, precisions, tolerance)
        errors.append(np.mean(variances / (1 + precisions * variances)))
    return _errors(errors)


def population_curve(
    degree_law: Array,
    student: WalkModel,
    teacher: WalkModel | None,
    densities: Array,
    rng: Generator,
) -> Array:
    """Return the errors on an infinite random graph under global normalisation."""
    population = Population(degree_law, seed=int(rng.integers(2**63)))

    def mean_diagonal(chain: Chain) -> Array:
        return np.asarray(population.variances(chain, 0, 1).mean(keepdims=True))

    system = System.of(student, teacher, mean_diagonal)
    errors = []
    for density in densities:
        variances = population.variances(system.chain, density, system.noise_variance)
        errors.append(remaining_variance(variances, density, system.noise_variance))
    return _errors(errors)


def sampled_curve(
    degree_law: Array,
    size: int,
    student: WalkModel,
    teacher: WalkModel | None,
    tolerance: float,
    densities: Array,
    rng: Generator,
) -> Array:
    """Return the errors on an infinite random graph under local normalisation.

    A node's scale depends on all its branches, so a message is not independent of its receiver,
    as a population assumes. The messages run on a random wiring of `size` nodes instead.
    """
    wiring = Wiring.random(stratified(degree_law, size, rng), rng)
    system = System.on(wiring, student, teacher)
    errors = []
    for density in densities:
        precisions = stratified(poisson_law(density), size, rng) / system.noise_variance
        variances = wiring.variances(system.chain, precisions, tolerance)
        errors.append(remaining_variance(variances, density, system.noise_variance))
    return _errors(errors)


def _normalized(model: WalkModel, diagonal: Callable[[Chain], Array]) -> tuple[Array, Array]:
    """Return the weights and the nodes' scales of the model's covariance."""
    uniform = np.ones(1)
    raw = diagonal(Chain.of((model.weights, uniform)))
    if model.local:
        return model.variance * model.weights, raw**-0.5
    return model.variance * model.weights / raw.mean(), uniform


def _errors(values: list[Array]) -> Array:
    errors = np.array(values)
    return errors.imag / _DELTA if np.iscomplexobj(errors) else errors
