"""Likelihoods by name, with their parameters."""

from graphfield.errors import InputError
from graphfield.hyperpriors import Parameter, is_number
from graphfield.likelihoods import (
    Bernoulli,
    Binomial,
    Categorical,
    Gaussian,
    Likelihood,
    Link,
    Logistic,
    NegativeBinomial,
    Poisson,
    Probit,
)
from graphfield.saving.archive import Json

_FAMILIES: dict[str, type[Likelihood]] = {
    "gaussian": Gaussian,
    "categorical": Categorical,
    "bernoulli": Bernoulli,
    "binomial": Binomial,
    "poisson": Poisson,
    "negative_binomial": NegativeBinomial,
}
_LINKS: dict[str, type[Link]] = {"logistic": Logistic, "probit": Probit}


def store(likelihood: Likelihood) -> Json:
    """A parameter that was inferred is null."""
    entry: Json = {"family": _name(likelihood)}
    if isinstance(likelihood, Gaussian):
        entry["noise_sd"] = _fixed(likelihood.noise_sd)
    elif isinstance(likelihood, NegativeBinomial):
        entry["dispersion"] = _fixed(likelihood.dispersion)
    elif isinstance(likelihood, Binomial):
        entry["link"] = _name(likelihood.link)
    return entry


def restore(entry: Json) -> Likelihood:
    """The inverse of `store`."""
    family = _FAMILIES[entry["family"]]
    if issubclass(family, Gaussian):
        return family(entry["noise_sd"])
    if issubclass(family, NegativeBinomial):
        return family(entry["dispersion"])
    if issubclass(family, Binomial):
        return family(_LINKS[entry["link"]]())
    return family()


def _name(part: Likelihood | Link) -> str:
    for name, known in (*_FAMILIES.items(), *_LINKS.items()):
        if type(part) is known:
            return name
    raise InputError(
        f"Cannot save a fit with your own {type(part).__name__}: a saved file holds no code. Use "
        "pickle, which finds a class by its module and name, or keep the table of to_frame()."
    )


def _fixed(parameter: Parameter) -> float | None:
    return float(parameter) if is_number(parameter) else None
