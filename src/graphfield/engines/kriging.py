"""What follows from products with K and solves with B = I + D K[X, X] D, where D = √W."""

import math
from abc import ABC, abstractmethod

import numpy as np

from graphfield.arrays import Array
from graphfield.engines.covariance import Covariance
from graphfield.linalg.threads import spread

DRAWS = 448
"""They put 99% of the standard deviations within 9% of the truth."""

ROUGH = 0.08
"""The accuracy of the products behind a draw. Its variance errs by the square of this."""

_BATCH = 16


class Kriging(ABC):
    """The posterior in its covariance form."""

    accuracy: float
    dtype: type

    def __init__(self, covariance: Covariance, w: Array, seed: int) -> None:
        self._covariance, self._w, self._root = covariance, w, np.sqrt(w)[:, None]
        self._seed = seed

    @abstractmethod
    def _inverse(self, columns: Array, rough: bool) -> Array:
        """B⁻¹ times the columns; `rough` asks only for the accuracy of a draw."""

    def solve(self, columns: Array) -> Array:
        return self._update(self._covariance.apply(columns, self.accuracy), 0.0, rough=False)[0]

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        batch = _BATCH * max(1, 20_000 // self._covariance.n)
        sizes = np.diff([*range(0, count, batch), count])
        batches = zip(sizes, rng.spawn(len(sizes)), strict=True)
        return np.hstack([self._errors(*each)[0] for each in batches], dtype=float)

    def _update(self, prior: Array, noise: Array | float, rough: bool) -> tuple[Array, Array]:
        """Predict fields from their noisy values: the errors, and the standardised residuals."""
        b = self._root.astype(prior.dtype) * prior[self._covariance.observed] + noise
        residuals = self._inverse(b, rough)
        prior -= self._predict(b, residuals, ROUGH if rough else self.accuracy)
        return prior, residuals

    def _predict(self, b: Array, x: Array, accuracy: float) -> Array:
        """K[:, X] D B⁻¹ b, from x = B⁻¹ b."""
        return self._covariance.apply(self._root.astype(x.dtype) * x, accuracy)

    def _errors(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Posterior draws by Matheron's rule, and the standardised residuals that go with them."""
        prior = self._covariance.draw(count, rng, self.dtype)
        noise = rng.standard_normal((len(self._w), count), dtype=prior.dtype)
        return self._update(prior, noise, rough=True)

    def _sampled_variances(self, effort: float) -> Array:
        """Mean squares of draws, and at observed nodes a better estimate.

        There, with h = w · variance, a draw's error has the variance h/w and its residual the
        variance (1 − h)/w, independently. Weighing the two gives an h within (0, 1) that is
        accurate at both ends, so leave-one-out variances, h/(w (1 − h)), are too.
        """
        observed, batches = self._covariance.observed, math.ceil(effort * DRAWS / _BATCH)
        # Each point of a design has draws of its own, so that their errors average out.
        seeds = np.random.default_rng([self._seed, int(effort * 1e12)]).spawn(batches)

        def squares(rngs: list[np.random.Generator]) -> tuple[Array, Array]:
            total, residual_total = np.zeros(self._covariance.n), np.zeros(len(observed))
            for rng in rngs:
                errors, residuals = self._errors(_BATCH, rng)
                total += np.einsum("ij,ij->i", errors, errors)
                residual_total += np.einsum("ij,ij->i", residuals, residuals)
            return total, residual_total

        parts = spread(squares, [seeds[lane::4] for lane in range(min(4, batches))])
        variances, left = (
            np.sum(same, 0) / (batches * _BATCH) for same in zip(*parts, strict=True)
        )
        taken = self._w * variances[observed]
        h = taken / (taken + left)
        weight = (1 - h) ** 2 / ((1 - h) ** 2 + h**2)
        share = weight * taken + (1 - weight) * (1 - left)
        variances[observed] = share.clip(h / 2, (1 + h) / 2) / self._w
        return np.asarray(variances)
