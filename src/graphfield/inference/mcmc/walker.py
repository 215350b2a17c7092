"""One Markov chain, and its two moves."""

import math
from collections.abc import Sequence

import numpy as np

from graphfield.errors import ConvergenceError
from graphfield.inference.mcmc.proposal import Proposal
from graphfield.inference.mcmc.target import Model, Target
from graphfield.inference.mcmc.whitening import Whitened
from graphfield.likelihoods import Linked

_LOCAL = 0.2
"""The share of moves that step from the present hyperparameters, which frees a chain in a tail."""

_SCATTER = 1.5
"""Chains start further apart than the posterior is wide, as R-hat needs."""

_ACCEPTANCE = 0.85
_SHORTEST, _LONGEST = 0.03, 2.0
"""The range of the leapfrog's step, in radians."""

_DIVERGED = 1e3
"""A move with log odds beyond this, either way, comes of rounding far out in a tail. To refuse both
ways keeps the chain reversible."""


class Walker:
    """Its state is a prior, that prior's `model`, and white noise z whose image is `x`."""

    def __init__(
        self, targets: Sequence[Target], proposals: Sequence[Proposal], rng: np.random.Generator
    ) -> None:
        self._targets, self.proposals, self._rng = targets, proposals, rng
        self._step = 1.0
        for _ in range(100):
            self.prior = self._any_prior()
            own = proposals[self.prior]
            if model := targets[self.prior].at(own.centre + _SCATTER * own.step(rng)):
                break
        else:
            raise ConvergenceError(
                "MCMC found nowhere to start. Fix some hyperparameters, or use inference='auto'."
            )
        self.model: Model = model
        self._z = rng.standard_normal(Whitened.noise_size(model.component.sites.problem))
        self.x = model.whitened.colour(self._z)
        self._remainder = model.remainder(self.x)

    def advance(self, tuning: float = 0.0) -> None:
        """Make both moves. In the warm-up, the leapfrog's step adapts at the rate `tuning`."""
        linked = isinstance(self.model.component.likelihood, Linked)
        if not linked:
            self._z = self._rng.standard_normal(len(self._z))
        # A proposal that overflows has a density of −∞ or NaN, and is rejected.
        with np.errstate(all="ignore"):
            moved = (len(self.model.u) > 0 or len(self._targets) > 1) and self._jump()
            if linked:
                change = math.exp(tuning * (self._glide() - _ACCEPTANCE))
                self._step = min(max(self._step * change, _SHORTEST), _LONGEST)
            elif not moved:
                self.x = self.model.whitened.colour(self._z)

    def _any_prior(self) -> int:
        bounds = np.cumsum([proposal.weight for proposal in self.proposals])
        return int(np.searchsorted(bounds, bounds[-1] * self._rng.random()))

    def _jump(self) -> bool:
        """A Metropolis–Hastings move of the prior and its hyperparameters, with z held."""
        rng, here, own = self._rng, self.model, self.proposals[self.prior]
        if rng.random() < _LOCAL:
            prior, u, odds = self.prior, here.u + own.step(rng), 0.0
        else:
            prior = self._any_prior()
            u = self.proposals[prior].draw(rng)
            odds = own.log_density(here.u) - self.proposals[prior].log_density(u)
        there = self._targets[prior].at(u)
        if there is None:
            return False
        x = there.whitened.colour(self._z)
        remainder = there.remainder(x)
        odds += there.log_density + remainder[0] - here.log_density - self._remainder[0]
        if not -rng.exponential() < odds < _DIVERGED:
            return False
        self.prior, self.model, self.x, self._remainder = prior, there, x, remainder
        return True

    def _glide(self) -> float:
        """A Hamiltonian move of z. Return the probability that it was accepted.

        The normal part of the density turns position and velocity through an angle, exactly, and
        R kicks the velocity in between. A quarter turn gives an independent draw if R is constant.

        The path is followed in x, where a kick costs one solve. Position and velocity each carry
        the kicks that they contain, from which the end in z follows at once.
        """
        rng, whitened, size = self._rng, self.model.whitened, len(self.x)
        whitened.expect_reuse()
        angle = rng.uniform(1.2, 1.9)
        steps = math.ceil(angle / (self._step * rng.uniform(0.6, 1.4)))
        step, fresh = angle / steps, rng.standard_normal(len(self._z))
        cos, sin, none = math.cos(step), math.sin(step), np.zeros(len(self._remainder[1]))
        position = np.append(self.x - whitened.mean, none)
        velocity = np.append(whitened.colour(fresh, about_mean=True), none)
        x, remainder, heat = self.x, self._remainder, 0.0
        for index in range(steps + 1):
            if index:
                position, velocity = (
                    cos * position + sin * velocity,
                    cos * velocity - sin * position,
                )
                x = whitened.mean + position[:size]
                remainder = self.model.remainder(x)
                if not abs(remainder[0] - self._remainder[0] - heat) < _DIVERGED:
                    return 0.0
            kick = remainder[1] * (step if 0 < index < steps else step / 2)
            push = whitened.gain(kick)
            heat += float(kick @ whitened.rows_of(velocity[:size] + push / 2))
            velocity += np.append(push, kick)
        odds = remainder[0] - self._remainder[0] - heat
        if odds > -rng.exponential():
            kicks = whitened.pull_back(position[size:])
            self._z = math.cos(angle) * self._z + math.sin(angle) * fresh + kicks
            self.x, self._remainder = x, remainder
        return math.exp(min(odds, 0)) if math.isfinite(odds) else 0.0
