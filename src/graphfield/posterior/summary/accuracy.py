"""How the result was computed, and how far its numbers can be trusted."""

from collections.abc import Iterator

from graphfield.data.dataset import Dataset
from graphfield.inference.mcmc.chains import Chains
from graphfield.inference.mcmc.diagnostics import LARGEST_R_HAT, LEAST_ESS, converged
from graphfield.inference.result import Result
from graphfield.likelihoods import Linked


def warnings(result: Result) -> Iterator[str]:
    """What must be read before anything else."""
    if result.chains is not None and not converged(result.chains.diagnostics):
        yield (
            f"MCMC has not converged, so these results may be wrong: {_worst(result.chains)}. They "
            f"should be at most {LARGEST_R_HAT} and at least {LEAST_ESS}. Fix the hyperparameters "
            "that the diagnostics show to be slow, or use inference='auto'."
        )


def computation(data: Dataset, result: Result) -> Iterator[str]:
    """The method, and the size of its errors."""
    problem, chains = data.problem, result.chains
    error = f" ± {result.evidence_error:.1f}" if result.evidence_error else ""
    evidence = f" Log evidence {result.log_evidence:,.2f}{error}." if problem.rows else ""
    yield f"The {result.engine} engine.{evidence}"
    if chains is not None:
        count, length = chains.prior.shape
        state = "have" if converged(chains.diagnostics) else "have not"
        yield (
            f"MCMC kept {count} chains of {length:,} draws. The chains {state} converged: "
            f"{_worst(chains)}. The evidence and leave-one-out are approximated as without MCMC."
        )
        if len(result.priors) > 1:
            yield "MCMC weighs the priors by their full evidence, which the other methods temper."
    elif isinstance(problem.likelihood, Linked) and problem.rows:
        yield "The posterior is approximated by expectation propagation."
    if result.sd_error:
        yield (
            "Standard deviations are estimated from draws, with a numerical error of about "
            f"{result.sd_error:.1%} each."
        )


def _worst(chains: Chains) -> str:
    r_hat, ess = chains.diagnostics.T
    return f"the largest R-hat is {r_hat.max():.3f} and the least effective size {ess.min():,.0f}"
