"""What inference hands back: arrays, numbers and text."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from graphfield.arrays import Array
from graphfield.inference.mcmc.chains import Chains
from graphfield.inference.moments import Moments
from graphfield.inference.surface import Component

Method: TypeAlias = Literal["fixed", "empirical", "mode", "hierarchical", "mcmc"]


@dataclass(frozen=True, eq=False)
class Result:
    """A mixture of Gaussian posteriors, in the node order of its problem."""

    moments: Moments
    components: list[Component]
    weights: Array
    hyperparameters: dict[str, Array]
    """Equally weighted draws of each, or a single value where it is fixed or plugged in."""
    hyperpriors: dict[str, str]
    priors: dict[str, float]
    """Each prior that was weighed, with its weight, the heaviest first."""
    log_evidence: float
    method: Method
    engine: str
    sd_error: float
    """The relative standard error of the standard deviations; 0 where the engine is exact."""
    evidence_error: float
    chains: Chains | None = None
    """The draws of MCMC, from which the moments then come."""
