"""Three or more classes, as a regression on their indicators."""

from dataclasses import dataclass

from graphfield.likelihoods.gaussian import Gaussian


@dataclass(frozen=True)
class Categorical(Gaussian):
    """A surrogate: each class's indicator is a field with normal noise, under one prior.

    `graphfield.inference.softmax` turns the fields into probabilities.
    """
