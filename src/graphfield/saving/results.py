"""What inference found: moments, hyperparameters, and the draws of MCMC."""

from typing import get_args

from graphfield.inference.mcmc.chains import Chains
from graphfield.inference.moments import Moments
from graphfield.inference.problem import Problem
from graphfield.inference.result import Method, Result
from graphfield.saving import components
from graphfield.saving.archive import Archive, Json, expect


def store(archive: Archive, result: Result) -> Json:
    """Whatever has an order that matters is a list, not a JSON object."""
    archive["result/weights"] = result.weights
    for at, draws in enumerate(result.hyperparameters.values()):
        archive[f"hyperparameters/{at}"] = draws
    return {
        "moments": _store_moments(archive, result.moments),
        "mixture": components.store(archive, result.components),
        "hyperparameters": list(result.hyperparameters),
        "hyperpriors": list(result.hyperpriors.items()),
        "priors": list(result.priors.items()),
        "log_evidence": result.log_evidence,
        "log_evidence_error": float(result.evidence_error),
        "sd_error": float(result.sd_error),
        "method": result.method,
        "engine": result.engine,
        "chains": None if result.chains is None else _store_chains(archive, result.chains),
    }


def restore(archive: Archive, entry: Json, problem: Problem) -> Result:
    """The inverse of `store`."""
    parts, chains = components.restore(archive, entry["mixture"], problem), entry["chains"]
    priors = {str(name): float(weight) for name, weight in entry["priors"]}
    expect(parts and priors and entry["method"] in get_args(Method), "it describes no model")
    return Result(
        moments=_restore_moments(archive, entry["moments"], problem),
        components=parts,
        weights=archive.floats("result/weights", len(parts)),
        hyperparameters={
            name: archive.floats(f"hyperparameters/{at}", None)
            for at, name in enumerate(entry["hyperparameters"])
        },
        hyperpriors=dict(entry["hyperpriors"]),
        priors=priors,
        log_evidence=float(entry["log_evidence"]),
        method=entry["method"],
        engine=str(entry["engine"]),
        sd_error=float(entry["sd_error"]),
        evidence_error=float(entry["log_evidence_error"]),
        chains=None if chains is None else _restore_chains(archive, chains, problem, len(priors)),
    )


def _store_moments(archive: Archive, moments: Moments) -> Json:
    archive["result/mean"] = moments.mean
    archive["result/variance"] = moments.variance
    archive["result/coefficients"] = moments.coefficients
    archive["result/coefficient_covariance"] = moments.coefficient_covariance
    archive["result/cross_covariance"] = moments.cross
    archive["loo/mean"] = moments.loo_mean
    archive["loo/variance"] = moments.loo_variance
    archive["loo/log_density"] = moments.loo_log_density
    archive["loo/noise_variance"] = moments.loo_noise
    return {"noise_variance": float(moments.noise), "degrees_of_freedom": float(moments.freedom)}


def _restore_moments(archive: Archive, entry: Json, problem: Problem) -> Moments:
    columns, width = problem.y.shape[1], problem.design.shape[1]
    moments = Moments(
        mean=archive.floats("result/mean", "node", columns),
        variance=archive.floats("result/variance", "node", "spreads"),
        coefficients=archive.floats("result/coefficients", width, columns),
        coefficient_covariance=archive.floats(
            "result/coefficient_covariance", width, width, "spreads"
        ),
        cross=archive.floats("result/cross_covariance", "node", width, "spreads"),
        loo_mean=archive.floats("loo/mean", "row", columns),
        loo_variance=archive.floats("loo/variance", "row", "spreads"),
        loo_log_density=archive.floats("loo/log_density", "row"),
        loo_noise=archive.floats("loo/noise_variance", "row"),
        noise=float(entry["noise_variance"]),
        freedom=float(entry["degrees_of_freedom"]),
    )
    expect(moments.variance.shape[1] in (1, columns), "result/variance has the wrong shape")
    return moments


def _store_chains(archive: Archive, chains: Chains) -> Json:
    archive["chains/eta"] = chains.eta
    archive["chains/coefficients"] = chains.coefficients
    archive["chains/prior"] = chains.prior
    for at, draws in enumerate(chains.hyperparameters.values()):
        archive[f"chains/hyperparameters/{at}"] = draws
    return {"hyperparameters": list(chains.hyperparameters)}


def _restore_chains(archive: Archive, entry: Json, problem: Problem, priors: int) -> Chains:
    axes = "chain", "draw"
    return Chains(
        eta=archive.floats("chains/eta", *axes, "node"),
        coefficients=archive.floats("chains/coefficients", *axes, problem.design.shape[1]),
        hyperparameters={
            name: archive.floats(f"chains/hyperparameters/{at}", *axes)
            for at, name in enumerate(entry["hyperparameters"])
        },
        prior=archive.positions("chains/prior", priors, *axes),
    )
