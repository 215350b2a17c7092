"""Infinite random graphs, known by the law of their degrees."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from graphfield import graphs
from graphfield.arrays import Array
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.limits import check_graph_size
from graphfield.theory.checks import integer, number, numbers
from graphfield.theory.counts import poisson_law, stratified
from graphfield.theory.propagation import Wiring

MAX_DEGREE = 100_000


@dataclass(frozen=True, init=False, repr=False)
class Ensemble:
    """An infinite graph whose nodes have independent degrees and are joined at random.

    Args:
        degree_probabilities: P(0), P(1), P(2), …, or a mapping or Series from degree to
            probability.

    >>> Ensemble({2: 0.5, 4: 0.5})
    <Ensemble: degrees 2 to 4, mean 3>
    """

    degree_probabilities: tuple[float, ...]

    def __init__(self, degree_probabilities: ArrayLike | Mapping[int, float]) -> None:
        if isinstance(degree_probabilities, Mapping | pd.Series):
            given = dict(degree_probabilities)
            degrees = [_degree("A degree", degree, 0) for degree in given]
            law = np.bincount(degrees, numbers("A degree's probability", list(given.values())))
        else:
            law = numbers("A degree's probability", degree_probabilities)
        if law.ndim != 1:
            raise InputError(
                "Give the probabilities of degree 0, 1, 2, … as one list. For a single degree, "
                "use Ensemble.regular."
            )
        if abs(law.sum() - 1) > 1e-6:
            raise InputError(
                f"The degrees' probabilities must sum to 1, not {law.sum():.7g}. "
                "Divide them by their sum."
            )
        law = np.trim_zeros(law / law.sum(), "b")
        object.__setattr__(self, "degree_probabilities", tuple(law.tolist()))

    @classmethod
    def regular(cls, degree: int) -> Self:
        """Return the ensemble in which every node has this degree: locally, the regular tree."""
        return cls({_degree("degree", degree, 2): 1.0})

    @classmethod
    def poisson(cls, mean: float) -> Self:
        """Return the Erdős–Rényi ensemble, with its islands and small components."""
        _degree("mean", np.ceil(number("mean", mean)), 0)
        return cls(poisson_law(mean))

    @classmethod
    def power_law(cls, exponent: float, min_degree: int = 2, max_degree: int = 100) -> Self:
        """Return the ensemble with P(k) ∝ k^−exponent for min_degree ≤ k ≤ max_degree."""
        exponent = number("exponent", exponent, 1, strict=True)
        low = _degree("min_degree", min_degree, 1)
        odds = (np.arange(low, _degree("max_degree", max_degree, low) + 1) / low) ** -exponent
        return cls(np.concatenate([np.zeros(low), odds / odds.sum()]))

    @property
    def law(self) -> Array:
        """The probabilities of degree 0, 1, 2, … as an array."""
        return np.array(self.degree_probabilities)

    @property
    def mean_degree(self) -> float:
        """The mean number of neighbours."""
        return float(np.arange(len(self.law)) @ self.law)

    @property
    def min_degree(self) -> int:
        """The smallest degree that occurs."""
        return int(np.flatnonzero(self.law)[0])

    @property
    def max_degree(self) -> int:
        """The largest degree that occurs."""
        return len(self.degree_probabilities) - 1

    @property
    def is_regular(self) -> bool:
        """Whether the graph is locally an infinite regular tree."""
        return 2 <= self.min_degree == self.max_degree

    def sample(self, size: int, seed: int = 0) -> Graph:
        """Return a graph of `size` nodes from the ensemble.

        Unless it is regular, the few loops and double edges of the random pairing are dropped.

        >>> Ensemble.regular(3).sample(10).n_edges
        15
        """
        size = integer("size", size, 1)
        if self.is_regular:
            return graphs.random_regular(size, self.max_degree, seed=seed)
        check_graph_size(size, size * self.mean_degree / 2)
        rng = np.random.default_rng(seed)
        wiring = Wiring.random(stratified(self.law, size, rng), rng)
        ends = np.stack([wiring.owners, wiring.owners[wiring.partners]])
        source, target = np.unique(ends[:, ends[0] != ends[1]], axis=1)
        adjacency = sparse.csr_array((np.ones(len(source)), (source, target)), (size, size))
        return Graph.from_parts(adjacency, pd.RangeIndex(size))

    def __repr__(self) -> str:
        if self.min_degree == self.max_degree:
            return f"<Ensemble: degree {self.max_degree}>"
        span = f"degrees {self.min_degree} to {self.max_degree}"
        return f"<Ensemble: {span}, mean {self.mean_degree:.4g}>"


def _degree(name: str, value: float, minimum: int) -> int:
    degree = integer(name, value, minimum)
    if degree > MAX_DEGREE:
        raise InputError(f"{name} must lie between {minimum} and {MAX_DEGREE:,}, not {degree:,}.")
    return degree
