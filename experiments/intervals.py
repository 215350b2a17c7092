"""Whether credible intervals cover, and what is lost by plugging in the best hyperparameters."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import graphfield as gf
from experiments.drawing import legend, panels
from experiments.families import GRID, PATH, Family
from experiments.result import Result

LEVELS = [0.5, 0.68, 0.8, 0.9, 0.95, 0.99]
NODES, NOISE_SD = 256, 0.3
FIELD = gf.priors.Matern(nu=2, lengthscale=5, amplitude=1)


@dataclass(frozen=True)
class Survey:
    """Noisy observations at random nodes, fitted without knowing the noise."""

    family: Family
    beta: float | None
    """The smoothness of a fixed truth, or None for a new draw from `FIELD` each time."""
    prior: Any = "auto"
    intercept: bool = True
    observed: int = NODES
    inference: str = "auto"

    def scores(self, draws: int) -> pd.DataFrame:
        """Return, for each draw, the squared error and the share of nodes covered at each level."""
        return pd.DataFrame(map(self._trial, range(draws)), columns=["square", *LEVELS])

    def _trial(self, draw: int) -> list[float]:
        graph, rng = self.family.graph(NODES), np.random.default_rng(draw)
        if self.beta is None:
            f = np.linalg.cholesky(FIELD.covariance(graph)) @ rng.standard_normal(NODES)
        else:
            f = self.family.truth(NODES, self.beta)
        y = f + NOISE_SD * rng.standard_normal(NODES)
        y[rng.permutation(NODES)[self.observed :]] = np.nan
        posterior = gf.fit(
            graph, y, prior=self.prior, intercept=self.intercept, inference=self.inference
        )
        frames = [posterior.to_frame(level) for level in LEVELS]
        covered = [np.mean((frame["lower"] <= f) & (f <= frame["upper"])) for frame in frames]
        return [np.mean((posterior.mean - f) ** 2), *covered]


def empirical_bayes() -> Result:
    figure, (errors, coverages) = panels(2)
    surveys = {
        "Matérn": Survey(GRID, None, gf.priors.Matern(nu=2)),
        "Power": Survey(PATH, 1, gf.priors.Power.published(2, PATH.r), intercept=False),
    }
    counts, rows = [10, 20, 50, NODES], []
    for (name, survey), colour in zip(surveys.items(), ("C0", "C1"), strict=True):
        table = pd.DataFrame({"Prior": name, "Observed": counts})
        for inference, style in ("hierarchical", "o-"), ("empirical", "s--"):
            scores = [
                replace(survey, observed=count, inference=inference).scores(8 + 320 // count)
                for count in counts
            ]
            error = table[f"Error, {inference}"] = [s["square"].mean() ** 0.5 for s in scores]
            table[f"Coverage, {inference}"] = [_percent(s[0.95]) for s in scores]
            errors.semilogx(counts, error, style, color=colour, label=f"{name}, {inference}")
            coverages.semilogx(counts, [s[0.95].mean() for s in scores], style, color=colour)
        rows.append(table)
    coverages.axhline(0.95, color="0.5", linestyle=":")
    errors.set(xlabel="observations", ylabel="error of the mean")
    coverages.set(xlabel="observations", ylabel="coverage of 95% intervals")
    legend(errors)
    return Result(figure, pd.concat(rows))


def coverage() -> Result:
    figure, axes = panels(3, sharey=True)
    truths = {
        "path, β = 1": (PATH, 1),
        "path, β = 2": (PATH, 2),
        "grid, Matérn draws": (GRID, None),
    }
    rows = []
    for ax, (truth, (family, beta)) in zip(axes, truths.items(), strict=True):
        surveys = {
            "Default": Survey(family, beta),
            "Power": Survey(family, beta, gf.priors.Power.published(2, family.r), False),
            "Exponential": Survey(family, beta, gf.priors.Exponential.published(family.r), False),
        }
        rows.append({"Truth": truth})
        for name, survey in surveys.items():
            scores = replace(survey, observed=NODES // 2).scores(16)
            ax.plot(LEVELS, scores[LEVELS].mean(), "o-", label=name)
            rows[-1][name] = _percent(scores[0.95])
        ax.plot([0.5, 1], [0.5, 1], ":", color="0.5")
        ax.set(title=truth, xlabel="level of the intervals")
    axes[0].set_ylabel("share of nodes covered")
    legend(axes[0])
    return Result(figure, pd.DataFrame(rows))


def _percent(shares: pd.Series) -> str:
    return f"{100 * shares.mean():.0f} ± {100 * shares.sem():.0f}%"
