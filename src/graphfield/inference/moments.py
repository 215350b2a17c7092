"""The first two moments of a posterior, and how they mix over hyperparameters and priors."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from graphfield.arrays import Array
from graphfield.inference.linear import Linear, leave_out
from graphfield.inference.propagation import Cavities
from graphfield.inference.sites import Sites
from graphfield.likelihoods import Gaussian, Likelihood


def noise_of(likelihood: Likelihood) -> float:
    """The factor on the sites' standard deviations."""
    return float(likelihood.noise_sd) if isinstance(likelihood, Gaussian) else 1.0


@dataclass(frozen=True, eq=False)
class Moments:
    """Arrays by node, coefficient or row. Their last axis runs over the columns of y."""

    mean: Array
    variance: Array
    coefficients: Array
    coefficient_covariance: Array
    cross: Array
    """The covariance of η with β, by node and coefficient."""
    loo_mean: Array
    loo_variance: Array
    """Of η given all other rows."""
    loo_log_density: Array
    loo_noise: Array
    """The mean square of `noise_sd` given all other rows."""
    noise: float
    """The mean square of `noise_sd`."""
    freedom: float
    """The effective number of parameters that the data determine."""

    @classmethod
    def of(cls, linear: Linear, sites: Sites, likelihood: Likelihood, effort: float) -> Self:
        """The moments at one value of the hyperparameters."""
        (nodes, rows, cross), noise = linear.marginals(effort), noise_of(likelihood)
        cavities, w, root = Cavities(sites, rows), sites.w / noise**2, linear.coefficient_root
        if isinstance(likelihood, Gaussian):
            log_density = cavities.site_log_densities(noise)
        else:
            log_density = cavities.tilted(likelihood).log_mass
        loo = leave_out(rows, w, sites.target)
        return cls(
            nodes.mean,
            nodes.variance[:, None],
            linear.coefficients,
            (root @ root.T)[..., None],
            cross[..., None],
            loo.mean,
            loo.variance[:, None],
            log_density,
            np.full(len(w), noise**2),
            noise**2,
            float(w @ rows.variance),
        )

    def mixed(self, other: Self, share: float) -> Self:
        """The mixture that gives the other posterior this share.

        Without a row, each part's weight is divided by the density that it gave that row.
        """
        if not 0 < share < 1:
            return other if share else self
        rest, both = 1 - share, share * (1 - share)
        gap, coefficient_gap = other.mean - self.mean, other.coefficients - self.coefficients
        own, others = math.log(rest) - self.loo_log_density, math.log(share) - other.loo_log_density
        loo, loo_gap = expit(others - own)[:, None], other.loo_mean - self.loo_mean
        return type(self)(
            self.mean + share * gap,
            rest * self.variance + share * other.variance + both * gap**2,
            self.coefficients + share * coefficient_gap,
            rest * self.coefficient_covariance
            + share * other.coefficient_covariance
            + both * coefficient_gap[:, None] * coefficient_gap,
            rest * self.cross + share * other.cross + both * gap[:, None] * coefficient_gap,
            self.loo_mean + loo * loo_gap,
            (1 - loo) * (self.loo_variance + loo * loo_gap**2) + loo * other.loo_variance,
            -np.logaddexp(own, others),
            self.loo_noise + loo[:, 0] * (other.loo_noise - self.loo_noise),
            rest * self.noise + share * other.noise,
            rest * self.freedom + share * other.freedom,
        )


def mixture(parts: Iterable[tuple[float, Moments]]) -> Moments:
    """Mix weighted parts one at a time, so that only two are ever held."""
    total, mixed = 0.0, None
    for weight, part in parts:
        total += weight
        mixed = part if mixed is None else mixed.mixed(part, weight / total)
    assert mixed is not None
    return mixed
