"""The rates that Kirichenko & van Zanten prove, measured with `gf.fit`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

import graphfield as gf
from experiments import closed_form
from experiments.drawing import legend, panels
from experiments.families import FAMILIES, Family
from experiments.result import Result
from experiments.slopes import Decay, minimax_slope

TOLERANCE = 0.08


@dataclass(frozen=True)
class Study:
    """A published prior, fitted to one observation at every node of a β-smooth function."""

    family: Family
    beta: float
    alpha: float | None
    """The `Power` prior's, or None for the `Exponential` prior."""
    labels: bool = False
    draws: int = 6

    @property
    def prior(self) -> gf.priors.Prior:
        if self.alpha is None:
            return gf.priors.Exponential.published(self.family.r)
        return gf.priors.Power.published(self.alpha, self.family.r)

    @property
    def sizes(self) -> list[int]:
        return [len(self.family.graph(n)) for n in self.family.sizes]

    def error(self) -> Decay:
        """The distance of the posterior mean from the truth: for labels, in probability."""
        return Decay(self.sizes, _squares(self)[..., 0])

    def radius(self) -> Decay:
        """The radius of the ball about the truth that holds 95% of the posterior."""
        return Decay(self.sizes, _squares(self)[..., 1])

    def exact_error(self) -> Decay:
        """The error of a regression by the closed form."""
        family = self.family
        squares = [
            closed_form.squared_errors(family.eigenvalues(n), self.beta, family.r, self.alpha)
            for n in family.sizes
        ]
        return Decay(self.sizes, np.array(squares))

    def trial(self, n: int, draw: int) -> tuple[float, float]:
        """Return the squares of the error and of the radius, for one draw of the data."""
        graph, f = self.family.graph(n), self.family.truth(n, self.beta)
        rng, model = np.random.default_rng([n, draw]), {"prior": self.prior, "intercept": False}
        if self.labels:
            truth = expit(f)
            y = (rng.random(len(f)) < truth).astype(int)
            posterior = gf.fit(graph, y, likelihood="bernoulli", **model)
            mean, samples = posterior.to_frame()["p_1"].to_numpy(), expit(posterior.sample(100))
        else:
            truth = f
            posterior = gf.fit(graph, f + rng.standard_normal(len(f)), noise_sd=1, **model)
            mean, samples = posterior.mean, posterior.sample(100)
        distances = np.mean((samples - truth) ** 2, axis=1)
        return np.mean((mean - truth) ** 2), np.quantile(distances, 0.95)


def regression() -> Result:
    result = _measure(Study.error, "error of the mean", labels=False)
    exact = [str(study.exact_error()) for study in _studies(labels=False)]
    return Result(result.figure, result.table.assign(**{"Closed form": exact}))


def classification() -> Result:
    result = _measure(Study.error, "error of the probabilities", labels=True)
    late = [str(study.error().without_smallest()) for study in _studies(labels=True)]
    return Result(result.figure, result.table.assign(**{"Without the smallest n": late}))


def radius() -> Result:
    result = _measure(Study.radius, "radius that holds 95%", labels=False)
    ratios = [study.radius().rms[-1] / study.error().rms[-1] for study in _studies(labels=False)]
    return Result(result.figure, result.table.assign(**{"Radius / error, largest n": ratios}))


@cache
def _squares(study: Study) -> NDArray:
    return np.array([[study.trial(n, i) for i in range(study.draws)] for n in study.family.sizes])


def _studies(labels: bool) -> list[Study]:
    return [Study(*choice, labels) for choice in product(FAMILIES, (1, 2), (2, None))]


def _measure(distance: Callable[[Study], Decay], name: str, labels: bool) -> Result:
    figure, axes = panels(len(FAMILIES), sharey=True)
    rows = []
    for study in _studies(labels):
        family, decay, prior = study.family, distance(study), type(study.prior).__name__
        ax, colour = axes[FAMILIES.index(family)], f"C{study.beta - 1}"
        style = "o-" if study.alpha else "s--"
        ax.loglog(decay.sizes, decay.rms, style, color=colour, label=f"{prior}, β = {study.beta}")
        rate = gf.theory.contraction_rate(decay.sizes, study.beta, family.r)
        ax.loglog(decay.sizes, rate * decay.rms[-1] / rate[-1], ":", color="0.5", zorder=0)
        ax.set(title=f"{family.name}, r = {family.r}", xlabel="nodes, $n$")
        ax.set_xticks(decay.sizes, map(str, decay.sizes))
        ax.set_xticks([], minor=True)

        proved = minimax_slope(study.beta, family.r)
        close = "yes" if abs(decay.slope - proved) <= TOLERANCE else "**no**"
        rows.append((family.name, study.beta, prior, proved, str(decay), close))
    axes[0].set_ylabel(name)
    legend(axes[0])
    columns = ["Graph", "β", "Prior", "Proved", "Ours", f"Within {TOLERANCE}"]
    return Result(figure, pd.DataFrame(rows, columns=columns))
