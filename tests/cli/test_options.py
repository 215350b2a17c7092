"""The command line spells out the library's names, so that its help need not import them."""

from typing import get_args

import pytest

from graphfield import likelihoods, priors
from graphfield.cli import options
from graphfield.engines import choice


@pytest.mark.parametrize(
    ("option", "names"),
    [
        (options.Likelihood, likelihoods.NAMES),
        (options.Prior, priors.NAMES),
        (options.Engine, choice.NAMES),
    ],
    ids=["likelihood", "prior", "engine"],
)
def test_the_choices_are_those_of_the_library(option, names):
    choices, description = get_args(option)
    assert set(get_args(choices)) == {"auto", *names}
    assert all(name in description.help for name in names if name != "auto")
