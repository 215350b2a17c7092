"""Whether the graph helps, and how well the fit predicts what it has not seen."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.special import bdtr

from graphfield.data.dataset import Dataset
from graphfield.graph.phrases import counted, shown
from graphfield.likelihoods import Gaussian, Poisson
from graphfield.posterior.summary.figures import figure

_CLEAR, _MODEST = 5, 2
"""Log Bayes factors: odds of about 150 and of 7 to one."""

_FEW = 10
_WILD = 12
"""Times the median error: eight standard deviations of a normal one."""


def verdict(factor: float, data: Dataset) -> Iterator[str]:
    """The log Bayes factor, in words."""
    if not data.problem.rows:
        return
    evidence = f"(log Bayes factor {round(factor, 1) + 0.0:,} against independent nodes)"
    if factor > _CLEAR:
        yield f"Yes: neighbours are clearly alike {evidence}."
    elif factor > _MODEST:
        yield f"Probably: neighbours seem alike, but the evidence is modest {evidence}."
    elif factor > -_MODEST:
        yield (
            f"The graph does not help here, as far as these data show {evidence}. Add "
            "observations, or check that its edges join nodes that should be alike."
        )
    else:
        yield (
            f"No: the graph does not help here, and the data speak against this prior {evidence}. "
            "Check that its edges join nodes that should be alike."
        )


def outliers(left_out: Callable[[], pd.DataFrame], data: Dataset) -> Iterator[str]:
    """Measurements so far from what the others predict that they may have spoilt the fit."""
    if type(data.problem.likelihood) is not Gaussian or data.problem.rows < _FEW:
        return
    loo = left_out()
    miss = (loo["observed"] - loo["mean"]).abs().to_numpy() / data.problem.size
    far = np.flatnonzero(miss > _WILD * np.median(miss))
    if len(far) and np.sum(miss[far] ** 2) > np.sum(miss**2) / 2:
        worst = int(miss.argmax())
        yield (
            f"Most of the error comes from {counted(len(far), 'observation')} far from all others, "
            f"above all {figure(loo['observed'].iloc[worst])} at node {shown(loo.index[worst])}. "
            "If that is a mistake or a code for a missing value, remove it and fit again."
        )


def wide_rates(posterior: Callable[[], pd.DataFrame], data: Dataset) -> Iterator[str]:
    """Rates so uncertain that their mean comes from the far tail."""
    if isinstance(data.problem.likelihood, Poisson):
        table = posterior()
        if count := int((table["mean"] > table["upper"]).sum()):
            yield (
                f"At {counted(count, 'node')} the rate is so uncertain that its mean lies above "
                "its interval: use the interval. If zeros and large counts lie side by side, "
                "likelihood='negative_binomial' suits them better."
            )


def held_out(left_out: Callable[[], pd.DataFrame], data: Dataset) -> Iterator[str]:
    """Leave-one-out scores, each beside that of ignoring the graph and the covariates."""
    if data.problem.rows < 2:
        return
    loo = left_out()
    yield from _numbers(loo, data) if data.classes is None else _classes(loo)
    if len(loo) < _FEW:
        yield "With so few observations, these figures say little."


def _classes(loo: pd.DataFrame) -> Iterator[str]:
    shares = loo["observed"].value_counts(normalize=True).to_numpy()
    yield (
        f"Leave-one-out accuracy {(loo['label'] == loo['observed']).mean():.1%}, against "
        f"{shares.max():.1%} for always naming the commonest class."
    )
    yield (
        f"The probabilities have log loss {-loo['log_density'].mean():.3f}, against "
        f"{-shares @ np.log(shares):.3f} for the classes' overall shares. Lower is better."
    )


def _numbers(loo: pd.DataFrame, data: Dataset) -> Iterator[str]:
    y, counts = loo["observed"], "expected" in loo
    size = data.problem.size if counts else np.ones(len(y))
    guesses = loo["expected" if counts else "mean"], size * y.sum() / size.sum()
    rmse, flat = (figure(math.sqrt(np.mean((y - guess) ** 2))) for guess in guesses)
    yield (
        f"Leave-one-out predictions are typically off by {rmse} (RMSE), against {flat} for the "
        f"overall {'rate' if counts else 'mean'} alone."
    )
    covered = int(loo["pit"].between(0.025, 0.975).sum())
    yield (
        f"Their 95% intervals hold {covered / len(y):.1%} of the observations, and the mean log "
        f"density is {loo['log_density'].mean():.3f}."
    )
    if covered < 0.9 * len(y) and bdtr(covered, len(y), 0.95) < 0.01:
        cause = "counts that vary more than the likelihood allows" if counts else "uneven noise"
        yield f"That is too few, so the intervals are too narrow. Look for outliers or {cause}."
