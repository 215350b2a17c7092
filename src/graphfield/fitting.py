"""`fit`: from a graph and observations to a posterior."""

from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from graphfield.data.dataset import Dataset, assemble
from graphfield.data.rows import read_rows
from graphfield.data.targets import read_target
from graphfield.engines.choice import Chooser
from graphfield.engines.diagonal import MOST_NODES, diagonal_engine
from graphfield.errors import InputError
from graphfield.graph.phrases import shown
from graphfield.inference import tabulated
from graphfield.inference.problem import Problem
from graphfield.inference.run import baseline_evidence, infer, infer_exactly
from graphfield.inference.surface import Context
from graphfield.io.graphs import as_graph
from graphfield.likelihoods import Bernoulli, Gaussian, Linked
from graphfield.linalg.threads import serial_blas
from graphfield.posterior.core import Posterior
from graphfield.priors import NAMES, Mixed, Prior
from graphfield.priors.areal import Independent
from graphfield.priors.base import Setting
from graphfield.priors.matern import automatic
from graphfield.progress import reporter

_METHODS = ("auto", "hierarchical", "empirical", "mcmc")

_SEARCH = 60
"""About how many evaluations a search for hyperparameters takes."""


def fit(
    graph: Any,
    y: Any,
    *,
    likelihood: Any = "auto",
    prior: Any = "auto",
    covariates: Any = None,
    exposure: Any = None,
    trials: Any = None,
    noise_sd: Any = None,
    intercept: bool = True,
    inference: str = "auto",
    engine: str = "auto",
    seed: int = 0,
    progress: Any = "auto",
) -> Posterior:
    """Estimate the smooth function behind observations on some nodes of a graph.

    Args:
        graph: A `Graph`, a path, or anything that `Graph` takes.
        y: An array in node order, with NaN or None where unobserved; or a Series or mapping keyed
            by id, where a repeated id is a further observation. None means no data yet, and
            returns a fixed prior.
        likelihood: ``"gaussian"``, ``"bernoulli"``, ``"probit"``, ``"categorical"``,
            ``"binomial"``, ``"poisson"``, ``"negative_binomial"``, or a `Likelihood`. ``"auto"``
            reads it from the data, and stops where they leave doubt.
        prior: One of `graphfield.priors`, or its name. ``"auto"`` averages Matérn priors.
        covariates: A DataFrame or array with a row for each node, or for each row of y. Text
            columns are categories.
        exposure: The exposure of counts, by node or by row.
        trials: The trials of binomial counts, by node or by row.
        noise_sd: Known Gaussian noise, as one number or one for each observation. None infers it,
            and a frozen SciPy distribution is its prior.
        intercept: Whether the model has a constant.
        inference: ``"hierarchical"`` integrates over the hyperparameters, ``"empirical"`` plugs in
            the best, and ``"mcmc"`` samples. ``"auto"`` integrates, unless the data pin them down.
        engine: ``"dense"``, ``"sparse"`` or ``"krylov"``. ``"auto"`` takes the cheapest.
        seed: The same input and seed give the same output.
        progress: Whether to show progress on standard error. ``"auto"`` does in a terminal.

    Raises:
        InputError: The input cannot be used. The message names the place and the remedy.

    >>> from graphfield.graphs import path
    >>> from graphfield.priors import Matern
    >>> posterior = fit(path(3), {0: 1.0, 2: 3.0}, prior=Matern(2, 3, 1), noise_sd=0.1)
    >>> posterior.mean.round(1).tolist()
    [1.0, 2.0, 3.0]
    """
    if inference not in _METHODS:
        raise InputError(
            f"inference is one of {', '.join(map(repr, _METHODS))}, not {inference!r}."
        )
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed must be a whole number of at least 0, not {shown(seed)}.")
    graph, chosen = as_graph(graph), _prior(prior)
    target = read_target(read_rows(graph.nodes, y), likelihood, exposure, trials, noise_sd)
    if y is not None and not len(target.y):
        raise InputError("y has no observation: every value is missing. Give at least two.")
    if y is None and covariates is not None:
        raise InputError("Covariates need observations. Give y, or leave them out.")
    amplitude = None if chosen is None else chosen.parameters().get("amplitude")
    data = assemble(graph, target, covariates, bool(intercept) and y is not None, amplitude)
    setting, priors = _setting(data.problem), _priors(chosen, data.problem)
    variants = priors[0].variants(setting)
    if y is None:
        data = _without_data(data, variants, setting)
    problem = data.problem

    searched = len(variants) > 1 or variants[0].hyperpriors(setting)
    searched = searched or problem.likelihood.hyperpriors(problem.spread)
    evaluations = _SEARCH if searched else 10 if isinstance(problem.likelihood, Linked) else 1
    choice, empirical = Chooser(engine, evaluations, int(seed)), inference == "empirical"
    tables = chosen is None and inference == "auto" and engine in ("auto", "dense")
    tables = tables and len(graph) <= MOST_NODES and tabulated.suits(problem)
    context = Context(problem, setting, diagonal_engine if tables else choice, empirical)
    with serial_blas(), reporter(progress) as report:
        watched = replace(context, progress=report)
        if tables:
            result = tabulated.tabulated_average(watched, priors)
        elif inference == "mcmc":
            result = infer_exactly(watched, priors, Chooser("dense"), int(seed))
        else:
            result = infer(
                watched, priors, Chooser("auto", _SEARCH, int(seed)), inference != "auto"
            )
    evidence = tabulated.tabulated_baseline if tables else baseline_evidence
    baseline = partial(evidence, context, Independent(amplitude))
    return Posterior(data, result, choice, baseline)


def _prior(prior: Any) -> Prior | None:
    if isinstance(prior, Prior):
        return prior
    name = prior.lower().replace("-", "_") if isinstance(prior, str) else None
    if name != "auto" and name not in NAMES:
        raise InputError(
            f"prior is one of {', '.join(map(repr, ['auto', *NAMES]))}, or an instance such as "
            f"gf.priors.Matern(nu=2), not {shown(prior)}."
        )
    return None if name == "auto" else NAMES[name]


def _priors(chosen: Prior | None, problem: Problem) -> list[Prior]:
    if chosen is not None:
        return [chosen]
    counts = isinstance(problem.likelihood, Linked) and not isinstance(
        problem.likelihood, Bernoulli
    )
    return [Mixed(prior) if counts else prior for prior in automatic()]


def _setting(problem: Problem) -> Setting:
    measured = type(problem.likelihood) is Gaussian and problem.rows
    spread = float(np.std(problem.y)) or problem.spread if measured else 1.0
    amplitude = problem.likelihood.amplitude(problem.spread)
    return Setting(problem.topology, amplitude, spread, partial(_dimension, problem))


def _dimension(problem: Problem) -> float:
    from graphfield.geometry import dimension_of

    return problem.topology.shared(dimension_of)


def _without_data(data: Dataset, variants: list[Prior], setting: Setting) -> Dataset:
    """Check that the prior is fixed. Noise that is not given is taken to be negligible."""
    free = [*variants[0].hyperpriors(setting), *["its smoothness"] * (len(variants) > 1)]
    likelihood = data.problem.likelihood
    if isinstance(likelihood, Gaussian) and likelihood.noise_sd is None and not free:
        kernel = variants[0].kernel(setting)
        noise = 1e-4 * min(data.problem.spread, (kernel.variance + kernel.independent) ** 0.5)
        likelihood = Gaussian(noise)
    free += likelihood.hyperpriors(1.0)
    if free:
        raise InputError(
            f"Without observations nothing can be inferred: fix {', '.join(free)}, as in "
            "prior=gf.priors.Matern(nu=2, lengthscale=3, amplitude=1), noise_sd=0.3."
        )
    return replace(data, problem=replace(data.problem, likelihood=likelihood))
