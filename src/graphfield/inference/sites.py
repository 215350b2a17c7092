"""Gaussian pseudo-observations: the one form in which every likelihood reaches an engine."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphfield.arrays import Array
from graphfield.inference.problem import Problem


class Pooled(NamedTuple):
    """Rows merged into one for each observed node. Columns are the targets, then the design."""

    w: Array
    columns: Array
    within: Array
    """The weighted Gram matrix of the rows about their nodes' means."""
    log_precision: float
    """Σ log w over the rows."""


@dataclass(frozen=True, eq=False)
class Sites:
    """Each row says that its η is N(target, 1/w)."""

    problem: Problem
    w: Array
    target: Array

    @cached_property
    def pooled(self) -> Pooled:
        """All that the evidence needs of the rows."""
        problem, weights = self.problem, self.w[:, None]
        columns = np.hstack([self.target - problem.centre, problem.design])
        w = problem.add_up(self.w)
        share = weights / w[problem.slots, None]
        means = problem.add_up(share * columns)
        columns -= means[problem.slots]
        return Pooled(w, means, columns.T @ (weights * columns), float(np.log(self.w).sum()))
