"""The things that are asked of inference."""

from collections.abc import Sequence

from graphfield.engines.protocol import EngineChoice
from graphfield.inference.candidates import fit_afresh, usual
from graphfield.inference.integration import average, log_evidence
from graphfield.inference.mcmc.sampler import check_feasible, sample
from graphfield.inference.result import Result
from graphfield.inference.screening import screen
from graphfield.inference.selection import select
from graphfield.inference.surface import Context
from graphfield.priors.areal import Independent
from graphfield.priors.base import Prior

_HOPELESS = 7.0
"""A prior so many nats behind the best has a thousandth of its weight, and is not sampled."""


def infer(
    context: Context, priors: Sequence[Prior], pilot_choice: EngineChoice, always_integrate: bool
) -> Result:
    """The posterior, averaged over the priors, their variants and their hyperparameters."""
    return average(select(context, priors, pilot_choice), always_integrate)


def infer_exactly(
    context: Context, priors: Sequence[Prior], exact: EngineChoice, seed: int
) -> Result:
    """The same posterior by MCMC, which the approximation guides. `exact` makes no estimates."""
    check_feasible(context.problem)
    families = [prior.variants(context.setting) for prior in priors]
    first = fit_afresh(context, families[0][usual(families[0], context.setting)])
    found = screen(first, families, lambda prior: 0.0, 2 * _HOPELESS)
    kept = [candidate for candidate in found if candidate.score > found[0].score - _HOPELESS]
    return sample(kept, infer(context, priors, exact, always_integrate=True), exact, seed)


def baseline_evidence(context: Context, prior: Independent) -> float:
    """The log evidence with an independent effect in place of the field."""
    return log_evidence(fit_afresh(context, prior))
