"""Multinomial logistic regression on top of given logits, as far as the evidence supports it."""

import math

import numpy as np
from scipy.linalg import block_diag
from scipy.special import log_softmax

from graphfield.arrays import Array

_WIDTHS = 0.3, 1.0, 3.0, 10.0, 30.0
"""The prior standard deviations of the coefficients that are tried, in turn."""

_DOUBT = 3.0
"""The nats of evidence that any coefficients must gain over none."""


def supported_coefficients(logits: Array, features: Array, y: Array) -> Array:
    """B such that ``logits + features @ B`` best predicts the indicators y. It is often zero."""
    best = start = np.zeros((features.shape[1], y.shape[1]))
    highest, last = float(np.sum(y * log_softmax(logits, axis=1))) + _DOUBT, -math.inf
    for width in _WIDTHS:
        start, evidence = _ridge(logits, features, y, width, start)
        if evidence < last:
            break
        best, highest = (start, evidence) if evidence > highest else (best, highest)
        last = evidence
    return best


def _ridge(logits: Array, features: Array, y: Array, width: float, b: Array) -> tuple[Array, float]:
    """The mode under a normal prior, by Newton's method, and Laplace's log evidence."""

    def log_density(b: Array) -> tuple[float, Array]:
        logs = log_softmax(logits + features @ b, axis=1)
        return float(np.sum(y * logs) - np.sum(b**2) / (2 * width**2)), np.exp(logs)

    height, p = log_density(b)
    for _ in range(50):
        weighted = p[:, :, None] * features[:, None]
        flat = weighted.reshape(len(y), -1)
        curvature = block_diag(*(weighted.transpose(1, 2, 0) @ features)) - flat.T @ flat
        curvature += np.eye(b.size) / width**2
        slope = features.T @ (y - p) - b / width**2
        step = np.linalg.solve(curvature, slope.T.ravel()).reshape(b.shape[::-1]).T
        if np.sum(slope * step) < 1e-6:
            break
        while (trial := log_density(b + step))[0] < height:
            step /= 2
        b, (height, p) = b + step, trial
    return b, height - float(np.linalg.slogdet(width**2 * curvature)[1]) / 2
