"""How observations arise from the latent value η at their node.

`gf.fit` takes a name from `NAMES`, or an instance such as ``Bernoulli(link=MyLink())``.
"""

from graphfield.likelihoods.base import Likelihood, Linked
from graphfield.likelihoods.binomial import Bernoulli, Binomial
from graphfield.likelihoods.categorical import Categorical
from graphfield.likelihoods.gaussian import Gaussian
from graphfield.likelihoods.links import Link, Logistic, Probit
from graphfield.likelihoods.poisson import NegativeBinomial, Poisson

NAMES: dict[str, Likelihood] = {
    "gaussian": Gaussian(),
    "bernoulli": Bernoulli(),
    "probit": Bernoulli(Probit()),
    "categorical": Categorical(),
    "binomial": Binomial(),
    "poisson": Poisson(),
    "negative_binomial": NegativeBinomial(),
}
"""The likelihood that each name stands for."""

__all__ = [
    "NAMES",
    "Bernoulli",
    "Binomial",
    "Categorical",
    "Gaussian",
    "Likelihood",
    "Link",
    "Linked",
    "Logistic",
    "NegativeBinomial",
    "Poisson",
    "Probit",
]
