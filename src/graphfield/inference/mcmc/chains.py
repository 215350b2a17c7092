"""The draws that MCMC keeps."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.inference.mcmc.diagnostics import diagnose
from graphfield.inference.moments import Moments


@dataclass(frozen=True, eq=False)
class Chains:
    """Arrays by chain and draw, and then by node or coefficient."""

    eta: Array
    coefficients: Array
    hyperparameters: dict[str, Array]
    prior: Indices
    """The place of each draw's prior in `Result.priors`."""

    @property
    def scalars(self) -> dict[str, Array]:
        """The hyperparameters, and the prior where there was a choice."""
        return {**self.hyperparameters, **({"prior": self.prior} if self.prior.any() else {})}

    @cached_property
    def diagnostics(self) -> Array:
        """R-hat and the effective size of the `scalars`, the coefficients and the nodes."""
        parts = [*(x[..., None] for x in self.scalars.values()), self.coefficients, self.eta]
        return np.vstack([diagnose(part) for part in parts])

    def moments(self, approximate: Moments) -> Moments:
        """The draws' own moments, with the approximation's leave-one-out."""
        eta, beta = pooled(self.eta), pooled(self.coefficients)
        gaps = beta - beta.mean(axis=0)
        noise = self.hyperparameters.get("noise_sd")
        return replace(
            approximate,
            mean=eta.mean(axis=0)[:, None],
            variance=eta.var(axis=0)[:, None],
            coefficients=beta.mean(axis=0)[:, None],
            coefficient_covariance=(gaps.T @ gaps / len(gaps))[..., None],
            cross=((eta - eta.mean(axis=0)).T @ gaps / len(gaps))[..., None],
            noise=approximate.noise if noise is None else float(np.mean(noise**2)),
        )


def pooled(draws: Array) -> Array:
    """Join the chains end to end."""
    return draws.reshape(draws.shape[0] * draws.shape[1], *draws.shape[2:])
