"""From the latent value η to what users read: numbers, rates or classes."""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from graphfield.arrays import Array
from graphfield.data.dataset import Dataset
from graphfield.errors import InputError
from graphfield.inference.moments import Moments
from graphfield.inference.softmax import Softmax
from graphfield.likelihoods import Categorical, Linked
from graphfield.likelihoods.quadrature import expectation

Columns: TypeAlias = dict[str, Any]


def z_score(level: float) -> float:
    """Half the width of a central interval, in standard deviations."""
    if not 0 < level < 1:
        raise InputError(f"level is {level}, but it must lie between 0 and 1, as 0.95 does.")
    return float(ndtri((1 + level) / 2))


class Scale(ABC):
    """Means and variances of η come with a column for each of y's."""

    def __init__(self, data: Dataset, moments: Moments) -> None:
        self._problem, self._moments = data.problem, moments

    @abstractmethod
    def describe(self, mean: Array, variance: Array, z: float) -> Columns:
        """The columns of `Posterior.to_frame`."""

    @abstractmethod
    def left_out(self) -> Columns:
        """The columns of `Posterior.loo`."""

    def exceedance(self, mean: Array, variance: Array, threshold: Array) -> Array:
        """The probability of lying above the threshold."""
        sd = np.sqrt(variance[:, 0]).clip(1e-150)
        return np.asarray(ndtr((mean[:, 0] - self._latent(threshold)) / sd))

    def _latent(self, value: Array) -> Array:
        likelihood = self._problem.likelihood
        return likelihood.latent(value) if isinstance(likelihood, Linked) else value


class Numbers(Scale):
    """Measurements with Gaussian noise."""

    def describe(self, mean: Array, variance: Array, z: float) -> Columns:
        mean, sd = mean[:, 0], np.sqrt(variance[:, 0])
        return {
            "mean": mean,
            "sd": sd,
            "lower": mean - z * sd,
            "upper": mean + z * sd,
            "predictive_sd": np.sqrt(variance[:, 0] + self._moments.noise),
        }

    def left_out(self) -> Columns:
        moments, y = self._moments, self._problem.y[:, 0]
        variance = moments.loo_variance[:, 0]
        predictive_sd = np.sqrt(variance + moments.loo_noise * self._problem.size**2)
        return {
            "observed": y,
            "mean": moments.loo_mean[:, 0],
            "sd": np.sqrt(variance),
            "predictive_sd": predictive_sd,
            "log_density": moments.loo_log_density,
            "pit": ndtr((y - moments.loo_mean[:, 0]) / predictive_sd),
        }


class Rates(Scale):
    """Counts: the rate per unit of exposure, or the probability of a success."""

    def __init__(self, data: Dataset, moments: Moments, likelihood: Linked) -> None:
        super().__init__(data, moments)
        self._likelihood = likelihood

    def describe(self, mean: Array, variance: Array, z: float) -> Columns:
        eta, reach, response = mean[:, 0], z * np.sqrt(variance[:, 0]), self._likelihood.response
        rate, sd = self._likelihood.response_moments(eta, variance[:, 0])
        return {
            "mean": rate,
            "sd": sd,
            "lower": response(eta - reach),
            "upper": response(eta + reach),
        }

    def left_out(self) -> Columns:
        moments, y, size = self._moments, self._problem.y[:, 0], self._problem.size
        eta, variance = moments.loo_mean[:, 0], moments.loo_variance[:, 0]
        rate, sd = self._likelihood.response_moments(eta, variance)
        # A large count's distribution function is a step in η, so it is folded into the normal.
        centre, precision = self._likelihood.guess(y, size)
        blurred = ndtr((centre - eta) / np.sqrt(variance + 1 / precision))

        def middle(eta: Array) -> Array:
            half = np.exp(self._likelihood.log_density(y, size, eta)) / 2
            return self._likelihood.cdf(y, size, eta) - half

        sharp = (variance * precision > 4) & (precision > 10) & (not self._overdispersed)
        return {
            "observed": y,
            "expected": size * rate,
            "mean": rate,
            "sd": sd,
            "log_density": moments.loo_log_density,
            "pit": np.where(sharp, blurred, expectation(middle, eta, variance).clip(0, 1)),
        }

    @property
    def _overdispersed(self) -> bool:
        return bool(self._likelihood.defaults(1.0))


class Classes(Scale):
    """Labels of two classes through a link, or of more through the softmax."""

    def __init__(self, data: Dataset, moments: Moments, classes: pd.Index) -> None:
        super().__init__(data, moments)
        self._classes, self._softmax = classes, None
        if isinstance(data.problem.likelihood, Categorical):
            labels = data.problem.y, moments.loo_mean
            self._softmax = Softmax.tuned(*labels, moments.mean).corrected(*labels)
            self._blank = data.problem.centre + data.problem.design.mean(0) @ moments.coefficients

    def describe(self, mean: Array, variance: Array, z: float) -> Columns:
        return self._columns(self._probabilities(mean, variance))

    def left_out(self) -> Columns:
        moments, y = self._moments, self._problem.y
        codes = y.argmax(axis=1) if self._softmax else y[:, 0].astype(np.intp)
        if self._softmax:
            logs = self._softmax.log_probabilities(moments.loo_mean)
            probabilities, own = np.exp(logs), logs[np.arange(len(y)), codes]
        else:
            own = moments.loo_log_density.clip(max=0)
            both = np.column_stack([np.exp(own), -np.expm1(own)])
            probabilities = np.where(y > 0, both[:, ::-1], both)
        return {
            "observed": self._classes[codes],
            **self._columns(probabilities),
            "log_density": own,
        }

    def exceedance(self, mean: Array, variance: Array, threshold: Array) -> Array:
        if self._softmax is None:
            return super().exceedance(mean, variance, threshold)
        return self._softmax.exceedance(mean, variance, threshold)

    def _probabilities(self, mean: Array, variance: Array) -> Array:
        if self._softmax:
            return self._softmax.probabilities(mean, self._blank)
        likelihood = self._problem.likelihood
        assert isinstance(likelihood, Linked)
        last = expectation(likelihood.response, mean[:, 0], variance[:, 0]).clip(0, 1)
        return np.column_stack([1 - last, last])

    def _columns(self, probabilities: Array) -> Columns:
        named = {f"p_{name}": probabilities[:, at] for at, name in enumerate(self._classes)}
        return {"label": self._classes[probabilities.argmax(axis=1)], **named}


def scale_of(data: Dataset, moments: Moments, estimates: dict[str, float]) -> Scale:
    """The scale that suits the data. `estimates` settle the likelihood's own parameters."""
    likelihood = data.problem.likelihood
    if data.classes is not None:
        return Classes(data, moments, data.classes)
    if isinstance(likelihood, Linked):
        settled = likelihood.at({name: estimates[name] for name in likelihood.defaults(1.0)})
        return Rates(data, moments, settled)
    return Numbers(data, moments)
