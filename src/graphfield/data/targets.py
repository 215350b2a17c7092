"""Tell what kind of data y holds, and check it against the likelihood."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from graphfield import likelihoods
from graphfield.arrays import Array
from graphfield.data.rows import Rows, as_floats
from graphfield.errors import InputError
from graphfield.graph.phrases import listed, shown
from graphfield.hyperpriors import is_number
from graphfield.likelihoods import Bernoulli, Binomial, Categorical, Gaussian, Likelihood
from graphfield.limits import MAX_CLASSES

_IMPLIED = {"exposure": "poisson", "trials": "binomial", "noise_sd": "gaussian"}
_FEW_VALUES = 20
_FEWEST_COPIES = 3
_LARGEST_COUNT = 1e12


@dataclass(frozen=True, eq=False)
class Target:
    """The observations as numbers."""

    rows: Rows
    likelihood: Likelihood
    y: Array
    size: Array
    classes: pd.Index | None = None


def read_target(rows: Rows, likelihood: Any, exposure: Any, trials: Any, noise_sd: Any) -> Target:
    """Choose the likelihood where it is "auto", and convert and check the observations."""
    extras = {"exposure": exposure, "trials": trials, "noise_sd": noise_sd}
    given = [name for name, value in extras.items() if value is not None]
    chosen = _named(_implied(rows, given) if likelihood == "auto" else likelihood)
    takes = "noise_sd" if type(chosen) is Gaussian else chosen.size_name
    for name in given:
        if name != takes:
            fits = _IMPLIED[name]
            raise InputError(
                f"{name} does not go with the likelihood {chosen}. Leave it out, or use "
                f"likelihood={fits!r}."
            )
    if isinstance(chosen, Bernoulli | Categorical):
        return _classes(rows, chosen)
    y = rows.numbers(rows.values, "y")
    if isinstance(chosen, Gaussian):
        return _measurements(rows, chosen, y, noise_sd)
    if isinstance(chosen, Binomial) and trials is None:
        raise InputError("A binomial likelihood needs trials. For labels, use 'bernoulli'.")
    size = next((extras[name] for name in given), 1.0)
    return _counts(rows, chosen, y, rows.column(size, str(takes)))


def _named(likelihood: Any) -> Likelihood:
    if isinstance(likelihood, Likelihood):
        return likelihood
    name = str(likelihood).lower().replace("-", "_")
    if name not in likelihoods.NAMES:
        names = ", ".join(map(repr, ["auto", *likelihoods.NAMES]))
        raise InputError(f"likelihood is one of {names}, not {shown(likelihood)}.")
    return likelihoods.NAMES[name]


def _implied(rows: Rows, given: list[str]) -> str:
    """The name of the likelihood, where the data leave no doubt."""
    if given:
        return _IMPLIED[given[0]]
    values = rows.values.infer_objects()
    if not len(values) or values.dtype.kind in "cmM":
        return "gaussian"
    if values.dtype.kind == "b" or isinstance(values.dtype, pd.CategoricalDtype):
        return "categorical"
    numbers = as_floats(values)
    if values.dtype.kind not in "iuf":
        kind = pd.api.types.infer_dtype(values)
        if kind in ("mixed-integer-float", "decimal"):
            return _implied_by_numbers(numbers)
        numeric = ~np.isnan(numbers)
        if kind != "boolean" and numeric.mean() >= 0.5 and not numeric.all():
            rows.refuse(
                ~numeric,
                "y",
                values,
                "The other values are numbers: correct it or leave it empty. If they are all "
                "classes, pass likelihood='categorical'.",
            )
        if numeric.all() and (values.nunique() > _FEW_VALUES or (numbers % 1).any()):
            raise InputError(
                f"y holds numbers stored as text, such as {listed(values.unique(), 3)}. Convert "
                "them, or name the likelihood: 'gaussian', 'poisson' or 'categorical'."
            )
        if kind == "string" and values.nunique() > max(_FEW_VALUES, len(values) / 2):
            raise InputError(
                f"y is text that seldom repeats, such as {listed(values.unique(), 3)}. If it means "
                "numbers, remove the units and separators; if classes, pass "
                "likelihood='categorical'."
            )
        return "categorical"
    return _implied_by_numbers(numbers)


def _implied_by_numbers(numbers: Array) -> str:
    if not np.isfinite(numbers).all() or (numbers % 1).any():
        return "gaussian"
    distinct = np.unique(numbers)
    if np.isin(distinct, (0, 1)).all():
        return "bernoulli"
    _refuse_unlabelled_mark(distinct if len(distinct) <= _FEW_VALUES else distinct[:0])
    numbered = abs(distinct[0]) <= 1 and np.ptp(distinct) < len(distinct) <= MAX_CLASSES
    codes = 1 < len(distinct) <= len(numbers) / 2 and (len(distinct) <= _FEW_VALUES or numbered)
    if codes or distinct[0] == 0:
        raise InputError(
            f"y holds whole numbers ({listed(distinct.astype(int))}), which can be read in more "
            "than one way. Name the likelihood: 'categorical' for class codes, 'poisson' or "
            "'negative_binomial' for counts, or 'gaussian' for measurements."
        )
    return "gaussian"


def _refuse_unlabelled_mark(distinct: Array) -> None:
    if len(distinct) > 2 and distinct[0] == -1 and distinct[1] >= 0:
        raise InputError(
            f"y holds -1 beside {listed(distinct[1:].astype(int))}. If -1 means unlabelled, as in "
            "scikit-learn, replace it with NaN and use likelihood='categorical'. If it is a class, "
            "give the classes as text; if a measurement, use likelihood='gaussian'."
        )


def _classes(rows: Rows, likelihood: Likelihood) -> Target:
    values = rows.values.astype(object).infer_objects()
    if values.dtype.kind == "f":
        numbers = rows.numbers(values, "y")
        values = values if (numbers % 1).any() else values.astype(np.int64)
    elif "mixed" in pd.api.types.infer_dtype(values):
        values = values.map(str)
    codes, classes = pd.factorize(values, sort=True)
    blank = np.array([isinstance(name, str) and not name.strip() for name in classes], bool)
    rows.refuse(blank[codes], "y", values, "Use None for no label, or give that class a name.")
    if not len(values):
        classes = pd.Index([0, 1])
    if len(classes) < 2:
        raise InputError(
            f"y has a single class, {shown(classes[0])}, so there is nothing to tell apart. Label "
            "some nodes of another class; if these are numbers, name their likelihood."
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"y has {len(classes):,} classes, but the limit is {MAX_CLASSES:,}. Merge the rare "
            "ones, or check that this is the right column."
        )
    if classes.dtype.kind == "i":
        _refuse_unlabelled_mark(classes.to_numpy())
    ones = np.ones(len(codes))
    if len(classes) == 2:
        binary = likelihood if isinstance(likelihood, Bernoulli) else Bernoulli()
        return Target(rows, binary, codes[:, None].astype(float), ones, classes)
    if isinstance(likelihood, Bernoulli):
        raise InputError(
            f"A Bernoulli likelihood has two classes, but y has {len(classes)}: {listed(classes)}. "
            "Use likelihood='categorical'."
        )
    return Target(rows, likelihood, np.eye(len(classes))[codes], ones, classes)


def _measurements(rows: Rows, likelihood: Gaussian, y: Array, noise_sd: Any) -> Target:
    size = np.ones(len(y))
    if isinstance(noise_sd, np.ndarray) and noise_sd.ndim == 0:
        noise_sd = noise_sd.item()
    if pd.api.types.is_list_like(noise_sd):
        size = rows.numbers(rows.column(noise_sd, "noise_sd"), "noise_sd")
        rows.refuse(size <= 0, "noise_sd", size, "It must be positive.")
        noise_sd = float(np.sqrt(np.mean(size**2))) if len(size) else None
        size = size / (noise_sd or 1)
    known = likelihood if noise_sd is None else replace(likelihood, noise_sd=noise_sd)
    if not is_number(known.noise_sd):
        _refuse_copies(rows, y)
    return Target(rows, known, y[:, None], size)


def _refuse_copies(rows: Rows, y: Array) -> None:
    """Repeats that all agree would say that there is no noise at all."""
    copies = pd.Series(rows.nodes).duplicated().to_numpy()
    if copies.sum() >= _FEWEST_COPIES and np.ptp(y):
        first = np.empty(len(rows.ids))
        first[rows.nodes[~copies]] = y[~copies]
        rule = (
            f"It repeats an earlier row exactly, as all {copies.sum():,} repeats of an id do, "
            "which a join can cause. Drop the duplicates, or give noise_sd if they are real."
        )
        rows.refuse(copies & (first[rows.nodes] == y).all(), "y", y, rule)


def _counts(rows: Rows, likelihood: Likelihood, y: Array, sizes: pd.Series) -> Target:
    name = str(likelihood.size_name)
    size = rows.numbers(sizes, name)
    whole = "It must be a whole number from 0 to 10^12."
    rows.refuse((y < 0) | (y % 1 != 0) | (y > _LARGEST_COUNT), "The count", y, whole)
    if isinstance(likelihood, Binomial):
        rows.refuse((size < 0) | (size % 1 != 0) | (size > _LARGEST_COUNT), name, size, whole)
        rows.refuse(y > size, "The count", y, "That is more than its trials: correct one of them.")
    rows.refuse(size < 0, name, size, "It cannot be negative.")
    rule = f"Its {name} is 0, where nothing can be counted: correct one of them."
    rows.refuse((size == 0) & (y > 0), "The count", y, rule)
    informative = size > 0
    rows = replace(rows, kept=rows.kept[informative])
    return Target(rows, likelihood, y[informative, None], size[informative])
