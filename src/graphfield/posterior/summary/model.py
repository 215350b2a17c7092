"""What was assumed, with every prior, and what the data made of the model's parameters."""

import re
from collections.abc import Iterator

import pandas as pd

from graphfield.data.dataset import Dataset
from graphfield.inference.result import Result
from graphfield.likelihoods import Categorical, Gaussian, Linked, Poisson
from graphfield.posterior.summary.figures import figure, span, table

_METHODS = {
    "fixed": "No hyperparameter is inferred.",
    "empirical": (
        "Those with a prior are set to their best values. The results leave out their uncertainty."
    ),
    "mode": "The results hold the hyperparameters at their most probable values.",
    "hierarchical": "The results include the uncertainty of these values.",
    "mcmc": "The results include the uncertainty of these values.",
}

_MEANINGS = {
    ("nu", "alpha"): "how smooth the pattern is",
    ("lengthscale", "time", "p"): "how far likeness reaches",
    ("c",): "how much detail the pattern has",
    ("r",): "the graph's dimension",
    ("amplitude", "scale"): "how much the nodes differ",
    ("mixing",): "the share of that which follows the graph",
    ("noise_sd",): "how much an observation differs from its node",
    ("dispersion",): "how much more the counts vary than Poisson counts",
}


def assumptions(data: Dataset, result: Result) -> Iterator[str]:
    """The likelihood, what the estimates mean under it, and the priors that were weighed."""
    problem = data.problem
    yield f"Likelihood: {problem.likelihood}. {_estimates(data)}"
    if isinstance(problem.likelihood, Gaussian) and (problem.size != 1).any():
        sds = problem.likelihood.noise_sd * problem.size
        yield f"Each observation's noise is as given, with an sd {span(sds.min(), sds.max())}."
    if data.at_average:
        yield "The covariates came by row, so results are at their average; predict gives others."
    if len(result.priors) == 1:
        yield f"Prior: {next(iter(result.priors)).removesuffix('()')}."
        return
    yield "Priors weighed, each by how well it suits the data:"
    yield "".join(f"  {weight:4.0%}  {name}\n" for name, weight in result.priors.items())


def hyperparameters(estimates: pd.DataFrame, result: Result) -> Iterator[str]:
    """Their table, and what each of them means."""
    names = list(estimates.index)
    yield table(estimates, prior=[_prior_of(name, result) for name in names])
    meanings = [
        f"{name} is {text}" for keys, text in _MEANINGS.items() for name in keys if name in names
    ]
    if meanings:
        yield f"Here {'; '.join(meanings)}."
    yield _METHODS[result.method]
    if len(result.priors) > 1:
        yield "The rows on smoothness and reach belong to the first of the priors weighed."


def coefficients(estimates: pd.DataFrame, data: Dataset) -> Iterator[str]:
    """Their table, how to read it, and their priors."""
    encoding, problem = data.encoding, data.problem
    if not encoding.names:
        return
    if isinstance(problem.likelihood, Categorical):
        yield "Each class has its own, in the table of coefficients."
    else:
        yield table(estimates)
    if isinstance(problem.likelihood, Poisson):
        yield "They are on the log scale: a coefficient b multiplies the rate by exp(b) per unit."
    elif isinstance(problem.likelihood, Linked):
        event = "a success" if data.classes is None else f"the class {data.classes[-1]}"
        yield f"They are on the scale of the link: a positive one makes {event} more likely."
    centre = figure(problem.centre[0], encoding.width / 10)
    centre = centre if len(problem.centre) == 1 else "the class's share"
    parts = [f"about {centre} for the intercept"] * encoding.intercept
    parts += ["about 0 for each covariate, once standardised"] * bool(encoding.levels)
    yield f"Priors: normal with sd {figure(encoding.width)}, {', and '.join(parts)}."


def _estimates(data: Dataset) -> str:
    likelihood = data.problem.likelihood
    if isinstance(likelihood, Categorical):
        return (
            "Each class's indicator is smoothed, and a softmax tuned by leave-one-out gives the "
            "probabilities. The evidence is that of this surrogate."
        )
    if data.classes is not None:
        return "The estimate is each class's probability at each node."
    if isinstance(likelihood, Linked):
        trials = likelihood.size_name == "trials"
        what = "probability of a success" if trials else "rate per unit of exposure"
        return f"The estimate is each node's {what}."
    return "The estimate is each node's value without the noise."


def _prior_of(name: str, result: Result) -> str:
    """A parameter that differs between the priors that were weighed is not fixed."""
    if name in result.hyperpriors:
        return result.hyperpriors[name]
    values = set(re.findall(rf"\b{re.escape(name)}=([^,)]+)", " ".join(result.priors)))
    return "as weighed above" if len(values) > 1 else "fixed"
