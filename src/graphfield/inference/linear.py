"""The linear Gaussian model: covariates and an independent effect, wrapped around any engine."""

import math
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from graphfield.arrays import Array
from graphfield.engines.protocol import Conditional, Engine
from graphfield.inference.sites import Sites
from graphfield.priors.kernel import Kernel


class Normal(NamedTuple):
    """Means, with a column for each of y's, and the variances that the columns share."""

    mean: Array
    variance: Array


class Marginals(NamedTuple):
    """η at the nodes and at the rows."""

    nodes: Normal
    rows: Normal
    cross: Array
    """The covariance of each node's η with β."""


@dataclass(frozen=True)
class _NoField:
    """The `Conditional` of a field that is zero."""

    n: int
    w: Array
    columns: Array
    logdet = sd_error = logdet_error = 0.0

    @property
    def gram(self) -> Array:
        return np.asarray(self.columns.T @ (self.w[:, None] * self.columns))

    def means(self, everywhere: bool) -> Array:
        return np.zeros((self.n if everywhere else len(self.w), self.columns.shape[1]))

    def variances(self, everywhere: bool, effort: float = 1.0) -> Array:
        return np.zeros(self.n if everywhere else len(self.w))

    def solve(self, columns: Array) -> Array:
        return np.zeros_like(columns)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        return np.zeros((self.n, count))


class Linear:
    """The posterior of η given sites whose standard deviations are multiplied by `noise`.

    An independent effect of variance u is noise to the engine: it turns a node's precision w into
    w / (1 + u w). The coefficients come from the engine's Gram matrix of the design.
    """

    def __init__(self, engine: Engine | None, kernel: Kernel, sites: Sites, noise: float) -> None:
        self._problem = problem = sites.problem
        self._pooled, self._independent = sites.pooled, kernel.independent
        w, columns = self._pooled.w / noise**2, self._pooled.columns
        self._kept = 1 / (1 + kernel.independent * w)
        self.field: Conditional
        if engine is None or kernel.spectrum is None:
            self.field = _NoField(problem.topology.n, w * self._kept, columns)
        else:
            self.field = engine.condition(kernel, w * self._kept, columns)
        self._logdet = self.field.logdet - float(np.log(self._kept).sum())
        self._logdet += problem.rows * math.log(2 * math.pi * noise**2) - self._pooled.log_precision

        gram, c = self.field.gram + self._pooled.within / noise**2, problem.y.shape[1]
        if not (math.isfinite(self._logdet) and np.isfinite(gram).all()):
            raise np.linalg.LinAlgError("The evidence is not finite.")
        values, self._axes = np.linalg.eigh(gram[c:, c:])
        self._values, self._shifts = values.clip(0), self._axes.T @ gram[c:, :c]
        self._total = float(gram[:c, :c].trace())
        self._scale = 1.0

    def misfit(self, scale: Array | float = 1.0) -> Array:
        """yᵀ C⁻¹ y where the field and the noise are `scale` times as large. It takes arrays."""
        square = np.square(scale)
        explained = (1 / np.add.outer(square, self._values)) @ np.sum(self._shifts**2, axis=1)
        return np.asarray(np.maximum(self._total - explained, 1e-15 * self._total) / square)

    def log_evidence(self, scale: Array | float = 1.0) -> Array:
        """The log density of the targets, at any `scale` and without a new factorisation."""
        square = np.square(scale)
        coefficients = np.log1p(np.multiply.outer(1 / square, self._values)).sum(axis=-1)
        logdet = self._logdet + self._problem.rows * np.log(square) + coefficients
        return np.asarray(-0.5 * (self._problem.outputs * logdet + self.misfit(scale)))

    def scaled(self, scale: float) -> Self:
        """The posterior where the field and the noise are `scale` times as large."""
        scaled = copy(self)
        scaled._scale = scale
        return scaled

    @property
    def coefficients(self) -> Array:
        """The mean of β, with a column for each of y's."""
        return np.asarray(self._axes @ (self._shifts / (self._values + self._scale**2)[:, None]))

    @property
    def coefficient_root(self) -> Array:
        """R such that R Rᵀ is the covariance of β."""
        return np.asarray(self._axes / np.sqrt(1 + self._values / self._scale**2))

    def at_rows(self, effort: float = 1.0) -> Normal:
        """The marginals of the rows alone, which some engines have more cheaply."""
        means = self._with_effect(self.field.means(False))
        variances = self._observed_variances(self.field.variances(False, effort))
        slots = self._problem.slots
        return self._predict(means[slots], variances[slots], self._problem.design)

    def marginals(self, effort: float = 1.0) -> Marginals:
        """The marginals everywhere. An estimate takes the share `effort` of its usual draws."""
        problem, means = self._problem, self._means
        field = self.field.variances(True, effort)
        variances = field + self._independent
        variances[problem.observed] = self._observed_variances(field[problem.observed])
        root = self.coefficient_root
        return Marginals(
            self._predict(means, variances, problem.node_design),
            self._predict(means[problem.nodes], variances[problem.nodes], problem.design),
            self._unexplained @ (root @ root.T),
        )

    def covariance_times(self, columns: Array) -> Array:
        """The posterior covariance of η at the nodes, times columns."""
        kept, loading = self._kept_everywhere, self._unexplained @ self.coefficient_root
        own = kept * (self.field.solve(kept * columns) + self._independent * columns)
        return np.asarray(self._scale**2 * own + loading @ (loading.T @ columns))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Draws of η, by node, column of y and draw."""
        problem, kept, root = self._problem, self._kept_everywhere, self.coefficient_root
        c = problem.y.shape[1]
        draws = self._scale * kept * self.field.sample(c * count, rng)
        if self._independent:
            sd = self._scale * np.sqrt(self._independent * kept)
            draws += sd * rng.standard_normal(draws.shape)
        draws += self._unexplained @ (root @ rng.standard_normal((len(root), c * count)))
        mean = problem.centre + self._means[:, :c] + self._unexplained @ self.coefficients
        return np.asarray(draws.reshape(-1, c, count) + mean[..., None])

    @cached_property
    def _means(self) -> Array:
        """Each pooled column, smoothed by the field and the independent effect."""
        means, observed = self.field.means(True).copy(), self._problem.observed
        means[observed] = self._with_effect(means[observed])
        return means

    @cached_property
    def _unexplained(self) -> Array:
        return self._problem.node_design - self._means[:, self._problem.y.shape[1] :]

    @cached_property
    def _kept_everywhere(self) -> Array:
        kept = np.ones((self._problem.topology.n, 1))
        kept[self._problem.observed, 0] = self._kept
        return kept

    def _with_effect(self, means: Array) -> Array:
        return np.asarray(means + (1 - self._kept[:, None]) * (self._pooled.columns - means))

    def _observed_variances(self, field: Array) -> Array:
        return np.asarray(self._kept * (self._kept * field + self._independent))

    def _predict(self, means: Array, variances: Array, design: Array) -> Normal:
        c = self._problem.y.shape[1]
        unexplained = design - means[:, c:]
        loading = unexplained @ self.coefficient_root
        return Normal(
            self._problem.centre + means[:, :c] + unexplained @ self.coefficients,
            self._scale**2 * variances + np.einsum("ij,ij->i", loading, loading),
        )


def leave_out(rows: Normal, w: Array, target: Array) -> Normal:
    """The marginal of each row's η without the row's own site."""
    rest = np.maximum(1 - w * rows.variance, 1e-15)
    mean = rows.mean + (w * rows.variance / rest)[:, None] * (rows.mean - target)
    return Normal(mean, rows.variance / rest)
