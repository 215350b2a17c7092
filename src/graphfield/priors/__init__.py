"""Gaussian priors on the nodes of a graph.

A number fixes a parameter. ``None`` infers it under a weak hyperprior, and a frozen SciPy
distribution infers it under that one.
"""

from graphfield.priors.areal import BYM2, Besag, Mixed
from graphfield.priors.base import Prior
from graphfield.priors.diffusion import Diffusion, RandomWalk
from graphfield.priors.matern import Matern
from graphfield.priors.published import Exponential, Power
from graphfield.priors.spectral import Spectral

NAMES: dict[str, Prior] = {
    "matern": Matern(),
    "diffusion": Diffusion(),
    "random_walk": RandomWalk(),
    "besag": Besag(),
    "bym2": BYM2(),
    "power": Power(),
    "exponential": Exponential(),
}
"""The names that `gf.fit` takes for these priors, with every parameter inferred."""

__all__ = [
    "BYM2",
    "NAMES",
    "Besag",
    "Diffusion",
    "Exponential",
    "Matern",
    "Mixed",
    "Power",
    "Prior",
    "RandomWalk",
    "Spectral",
]
