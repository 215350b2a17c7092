"""Average a random curve over independent replicates, until it is precise enough."""

import math
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from graphfield.arrays import Array, Indices
from graphfield.graph.phrases import listed
from graphfield.linalg.threads import spread
from graphfield.parallel import run

Curve: TypeAlias = Callable[[Array, Generator], Array]
"""One random replicate of the errors at some ascending densities."""

FEWEST = 12
"""Replicates before the first look at their spread."""

MOST = 500
"""Replicates at which the pursuit of a standard error ends."""

ROUND_OFF = 1e-10
"""The share of a curve's largest value below which a standard error needs no reducing."""


@dataclass(frozen=True)
class Sampling:
    """How many replicates to run, and where. The result does not depend on `n_jobs`."""

    seed: int
    replicates: int | None
    rtol: float
    n_jobs: int | None

    @property
    def at_once(self) -> int:
        """About how many replicates this machine holds in memory at a time."""
        processes = self.n_jobs or 1
        return 2 * processes if processes > 0 else 2 * (os.cpu_count() or 1)

    def average(self, curve: Curve, densities: Array) -> tuple[Array, Array]:
        """Return the mean of `curve` at the densities, and its standard error.

        Without a fixed number of replicates, add more at those densities where the standard
        error is not yet within `rtol` of the mean. They are usually few, in the curve's middle.

        >>> sampling = Sampling(seed=0, replicates=None, rtol=0.05, n_jobs=None)
        >>> mean, se = sampling.average(lambda x, rng: x * rng.random(), np.ones(1))
        >>> bool(se[0] <= 0.05 * mean[0])
        True
        """
        mean, se = np.empty((2, len(densities)))
        active, draws = np.arange(len(densities)), np.empty((0, len(densities)))
        wanted = self.replicates or FEWEST
        while True:
            jobs = np.array_split(np.arange(len(draws), wanted), (wanted - len(draws)) // 2)
            job = partial(_draws, partial(curve, densities[active]), self.seed)
            draws = np.vstack([draws, *run(job, jobs, self.n_jobs)])
            mean[active] = draws.mean(axis=0)
            se[active] = draws.std(axis=0, ddof=1) / math.sqrt(wanted)
            goal = np.maximum(self.rtol * mean[active], ROUND_OFF * mean.max())
            short = se[active] > goal
            if self.replicates or not short.any():
                return mean, se
            active, draws, goal = active[short], draws[:, short], goal[short]
            if wanted == MOST:
                warnings.warn(
                    f"After {MOST} replicates the standard error exceeds rtol={self.rtol:g} at "
                    f"density {listed(densities[active])}. Pass replicates= to run more.",
                    stacklevel=2,
                )
                return mean, se
            # A tenth over the estimate, or the goal would be approached in many small rounds.
            factor = min(1.1 * np.min(se[active] / goal) ** 2, 4)
            wanted = min(2 * math.ceil(wanted * factor / 2), MOST)


def _draws(curve: Callable[[Generator], Array], seed: int, indices: Indices) -> list[Array]:
    """Run two or three replicates side by side, each from its own stream of random numbers.

    On the shared pool even an eigendecomposition keeps to one BLAS thread, so that it rounds in
    the same way in every process.
    """
    streams = (np.random.SeedSequence(seed, spawn_key=(index,)) for index in indices.tolist())
    return spread(curve, map(np.random.default_rng, streams))
