"""Rank-normalised split R-hat and bulk effective sample size, as Stan and ArviZ define them."""

import numpy as np
from scipy import fft
from scipy.special import ndtri

from graphfield.arrays import Array

LARGEST_R_HAT = 1.01
LEAST_ESS = 400

_CHUNK = 128


def diagnose(draws: Array) -> Array:
    """R-hat and the effective size of each quantity, from draws by chain, draw and quantity.

    >>> r_hat, ess = diagnose(np.random.default_rng(0).standard_normal((4, 1000, 1)))[0]
    >>> bool(r_hat < 1.01 and 3000 < ess < 5000)
    True
    """
    chains, length, count = draws.shape
    table = np.tile([1.0, chains * length], (count, 1))  # a constant is known perfectly
    varying = np.flatnonzero(np.ptp(draws, axis=(0, 1)) > 0)
    for start in range(0, len(varying), _CHUNK):
        at, half = varying[start : start + _CHUNK], length // 2
        part = draws[:, :, at].transpose(2, 0, 1)
        halves = np.concatenate([part[..., :half], part[..., -half:]], axis=1)
        bulk = _normal_scores(halves)
        tails = _normal_scores(np.abs(halves - np.median(halves, axis=(1, 2), keepdims=True)))
        with np.errstate(divide="ignore", invalid="ignore"):  # chains that never move give ∞
            table[at, 0] = np.fmax(_r_hat(bulk), _r_hat(tails))
        table[at, 1] = _effective_size(bulk)
    return table


def converged(table: Array) -> bool:
    """Whether every row of `diagnose` is within the usual limits."""
    return bool(np.all(table[:, 0] <= LARGEST_R_HAT) and np.all(table[:, 1] >= LEAST_ESS))


def _normal_scores(draws: Array) -> Array:
    """Replace each quantity's draws by the normal quantiles of their ranks. Ties share a rank."""
    flat = draws.reshape(len(draws), -1)
    size, scores = flat.shape[1], np.empty(flat.shape)
    quantiles = ndtri((np.arange(2 * size) / 2 + 5 / 8) / (size + 1 / 4))
    for row, values in zip(scores, flat, strict=True):
        _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
        row[:] = quantiles[2 * counts.cumsum() - counts - 1][inverse]
    return scores.reshape(draws.shape)


def _variances(draws: Array) -> tuple[Array, Array]:
    """The variance within chains, and the estimate of the whole that includes their differences."""
    within = draws.var(axis=2, ddof=1).mean(axis=1)
    return within, (1 - 1 / draws.shape[2]) * within + draws.mean(axis=2).var(axis=1, ddof=1)


def _r_hat(draws: Array) -> Array:
    within, whole = _variances(draws)
    return np.asarray(np.sqrt(whole / within))


def _effective_size(draws: Array) -> Array:
    """Sums of pairs of autocorrelations are positive and decreasing, so they are held to that."""
    (_, chains, length), (within, whole) = draws.shape, _variances(draws)
    padded = fft.next_fast_len(2 * length, real=True)
    power = np.abs(fft.rfft(draws - draws.mean(axis=2, keepdims=True), padded)) ** 2
    covariances = fft.irfft(power.mean(axis=1), padded)[:, : length // 2 * 2] / length
    correlations = 1 - (within[:, None] - covariances) / whole[:, None]
    correlations[:, 0] = 1
    pairs = np.minimum.accumulate(correlations[:, ::2] + correlations[:, 1::2], axis=1).clip(0)
    size = chains * length
    return np.asarray(size / np.maximum(2 * pairs.sum(axis=1) - 1, 1 / np.log10(size)))
