"""Class probabilities from the regression on class indicators.

A node's scores are its indicator fields less their averages, which removes the pull of the classes
that happen to have more labels. The classes' shares return as a prior, shrunk towards equal ones.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import gammaln, log_softmax, softmax

from graphfield.arrays import Array, Indices
from graphfield.inference.multinomial import supported_coefficients

_SHARPNESS, _SHARPNESS_SPREAD = math.log(4.5), 0.8
"""The log-normal prior of the factor on the scores. With one label a class it is all there is."""

_MOST_ROWS = 5_000
_MOST_CORRECTED = 20
_DRAWS = 256


@dataclass(frozen=True, eq=False)
class Softmax:
    """p ∝ share · exp(sharpness · score), where a typical node's scores have length 1."""

    centre: Array
    unit: float
    log_shares: Array
    sharpness: float = 1.0
    log_score: float = 0.0
    """The leave-one-out log probability of the labels, and the sharpness's log prior."""
    correction: Array | None = None
    """Adds to the logits a linear function of all classes' fields."""

    @classmethod
    def tuned(cls, y: Array, left_out: Array, reference: Array) -> Self:
        """Fit the sharpness to leave-one-out fields. `reference` has those of typical nodes."""
        centre, counts = reference.mean(axis=0), y.sum(axis=0)
        unit = max(math.sqrt(np.mean(np.sum((reference - centre) ** 2, axis=1))), 1e-9)
        weight, equal = _weight_of_counts(counts), 1 / len(counts)
        plain = cls(centre, unit, np.log(weight * counts / len(y) + (1 - weight) * equal))
        rows = _telling_rows(y)
        y, scores = y[rows], plain.scores(left_out[rows])
        priors = np.log(weight * (counts - y) / (counts.sum() - 1) + (1 - weight) * equal)

        log_sharpness = _SHARPNESS
        for _ in range(50):  # Fisher scoring
            sharpness, excess = math.exp(log_sharpness), log_sharpness - _SHARPNESS
            logs = log_softmax(sharpness * scores + priors, axis=1)
            p = np.exp(logs)
            gaps = sharpness * (scores - np.sum(p * scores, axis=1, keepdims=True))
            slope = np.sum(y * gaps) - excess / _SHARPNESS_SPREAD**2
            curvature = np.sum(p * gaps**2) + max(-np.sum(y * gaps), 0) + _SHARPNESS_SPREAD**-2
            if abs(slope) < 1e-6 * curvature:
                break
            log_sharpness += float(np.clip(slope / curvature, -1, 0.5))
        score = float(np.sum(y * logs)) - 0.5 * (excess / _SHARPNESS_SPREAD) ** 2
        return cls(centre, unit, plain.log_shares, sharpness, score)

    def corrected(self, y: Array, left_out: Array) -> Self:
        """Let each class's logit draw on the other fields too, if the labels show the need.

        Least squares on indicators never favours a class that lies between two others.
        """
        rows = _telling_rows(y)
        if y.shape[1] > _MOST_CORRECTED or not len(rows):
            return self
        logits, features = self.log_probabilities(left_out[rows]), self._features(left_out[rows])
        return replace(self, correction=supported_coefficients(logits, features, y[rows]))

    def scores(self, fields: Array) -> Array:
        """Fields fade with the distance from labels faster than their evidence does, so the
        scores grow as the root of their length."""
        centred = (fields - self.centre) / self.unit
        return np.asarray(centred / np.sqrt(np.linalg.norm(centred, axis=-1, keepdims=True) + 0.05))

    def log_probabilities(self, fields: Array) -> Array:
        """The classes' log probabilities, along the last axis."""
        logits = self.sharpness * self.scores(fields) + self.log_shares
        if self.correction is not None:
            logits += self._features(fields) @ self.correction
        return np.asarray(log_softmax(logits, axis=-1))

    def probabilities(self, fields: Array, blank: Array) -> Array:
        """Where no label has moved the fields from `blank`, these are the classes' shares."""
        reach = np.linalg.norm(fields - blank, axis=-1, keepdims=True) / self.unit
        informed, shares = reach / (reach + 1e-4), np.exp(self.log_shares)
        return np.asarray(shares + informed * (np.exp(self.log_probabilities(fields)) - shares))

    def exceedance(self, mean: Array, variance: Array, threshold: Array) -> Array:
        """The share of draws of each node's fields that put a class above the threshold."""
        noise = np.random.default_rng(0).standard_normal((_DRAWS // 2, mean.shape[1]))
        above, sd = np.zeros_like(mean), np.sqrt(variance)
        for z in np.vstack([noise, -noise]):
            above += np.exp(self.log_probabilities(mean + sd * z)) > threshold[:, None]
        return above / _DRAWS

    def _features(self, fields: Array) -> Array:
        return np.column_stack([(fields - self.centre) / self.unit, np.ones(len(fields))])


def _telling_rows(y: Array) -> Indices:
    """Rows to tune on. One that is alone in its class says nothing: without it, that is unknown."""
    rows = np.flatnonzero(y @ y.sum(axis=0) > 1)
    return (
        rows
        if len(rows) <= _MOST_ROWS
        else np.random.default_rng(0).choice(rows, _MOST_ROWS, False)
    )


def _weight_of_counts(counts: Array) -> float:
    """How far to trust the labels' shares over equal ones, under symmetric Dirichlet priors."""
    each = np.geomspace(0.3, 1000, 40)
    whole, total = each * len(counts), counts.sum()
    logs = np.sum(gammaln(counts + each[:, None]) - gammaln(each[:, None]), axis=1)
    return float(
        softmax(logs + gammaln(whole) - gammaln(whole + total)) @ (total / (total + whole))
    )
