"""Numbers with normal noise."""

from dataclasses import dataclass

from graphfield.hyperpriors import Exponential, HalfNormal, Hyperprior, Parameter, check_parameter
from graphfield.likelihoods.base import Likelihood


@dataclass(frozen=True)
class Gaussian(Likelihood):
    """y ~ N(η, (noise_sd · size)²)."""

    noise_sd: Parameter = None

    def __post_init__(self) -> None:
        check_parameter("noise_sd", self.noise_sd)

    def amplitude(self, spread: float) -> Hyperprior:
        # A few observations of a smooth field vary much less than the field does.
        return Exponential(2.5 * spread)

    def defaults(self, spread: float) -> dict[str, Hyperprior]:
        return {"noise_sd": HalfNormal(spread)}
