"""Run chains until they have converged, or have had their time."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from graphfield.arrays import Array
from graphfield.engines.protocol import EngineChoice
from graphfield.errors import InputError
from graphfield.hyperpriors import is_number
from graphfield.inference.averaging import SHARED
from graphfield.inference.candidates import Candidate
from graphfield.inference.mcmc.chains import Chains
from graphfield.inference.mcmc.diagnostics import converged
from graphfield.inference.mcmc.proposal import Proposal
from graphfield.inference.mcmc.target import Target
from graphfield.inference.mcmc.walker import Walker
from graphfield.inference.problem import Problem
from graphfield.inference.result import Result
from graphfield.likelihoods import Categorical

MAX_NODES = 5_000

CHAINS = 4
DRAWS = 1_000
"""Kept from each chain, or as few as a quarter of this where they are dear."""

_WARM_UP = 1.0, 0.3, 0.1
"""The rate at which the leapfrog adapts, in windows after each of which proposals are refitted."""

_WINDOW = 50

_SECONDS = 200.0
"""The predicted time beyond which chains are not lengthened."""

_MOST_SECONDS = 3_600.0
"""The predicted time of the shortest chains, beyond which none are started."""

_LONGEST_STRIDE = 8


class NotConvergedWarning(UserWarning):
    """The chains of ``inference="mcmc"`` disagree, or hold too few effective draws."""


def check_feasible(problem: Problem) -> None:
    """Refuse what cannot be sampled, before any work is spent on it."""
    if isinstance(problem.likelihood, Categorical):
        raise InputError(
            f"MCMC does not take {problem.y.shape[1]} classes: their model is a surrogate with no "
            "exact posterior to sample. Use inference='auto', or fit one class against the rest."
        )
    if problem.topology.n > MAX_NODES:
        raise InputError(
            f"MCMC takes graphs of up to {MAX_NODES:,} nodes, and this has {problem.topology.n:,}. "
            "Use inference='auto', or sample on a part of the graph."
        )


def sample(
    candidates: Sequence[Candidate], approximate: Result, exact: EngineChoice, seed: int
) -> Result:
    """Sample the candidates, which are equally likely beforehand, with their hyperparameters.

    The evidence and leave-one-out of the `approximate` result are kept.
    """
    context = candidates[0].surface.context
    targets = [Target(candidate, exact) for candidate in candidates]
    shares = softmax([candidate.score for candidate in candidates])
    seconds = CHAINS * float(shares @ [_seconds(target, context.problem) for target in targets])
    length, stride = 2 * round(np.clip(_SECONDS / seconds, DRAWS / 4, DRAWS) / 2), 1
    _check_time(seconds * (length + len(_WARM_UP) * _WINDOW))

    proposals = [Proposal.at_mode(*pair) for pair in zip(candidates, shares, strict=True)]
    walkers = [Walker(targets, proposals, rng) for rng in np.random.default_rng(seed).spawn(CHAINS)]
    for tuning in _WARM_UP:
        _warm_up(walkers, tuning, context.progress)

    states = _run(walkers, length, stride, context.progress)
    while True:
        chains, ranked = _chains(states, targets, context.problem)
        stride *= 2
        if converged(chains.diagnostics):
            break
        if stride > _LONGEST_STRIDE or stride * length * seconds > max(_SECONDS, DRAWS * seconds):
            warnings.warn(
                "MCMC has not converged, so its results may be wrong. See the posterior's summary "
                "and diagnostics.",
                NotConvergedWarning,
                stacklevel=4,
            )
            break
        more = _run(walkers, length // 2, stride, context.progress)
        states = np.concatenate([states[:, 1::2], more], axis=1)
    return _result(approximate, chains, ranked)


def _check_time(seconds: float) -> None:
    if seconds > _MOST_SECONDS:
        raise InputError(
            f"MCMC would take about {seconds / 60:,.0f} minutes with this prior. Choose one with a "
            "sparse precision, such as 'bym2' or Matern(nu=2), fix the hyperparameters, or use "
            "inference='auto'."
        )


def _seconds(target: Target, problem: Problem) -> float:
    """The predicted time of one iteration."""
    factorise = target.engine.seconds if target.engine and target.hyperpriors else 0.0
    return 1e-3 + factorise + 5e-9 * problem.topology.n**2 + 1e-6 * problem.rows


def _warm_up(walkers: list[Walker], tuning: float, progress: Callable[[str], None]) -> None:
    proposals = walkers[0].proposals
    seen: list[list[Array]] = [[] for _ in proposals]
    for _ in range(_WINDOW):
        progress("Warming up the chains")
        for walker in walkers:
            walker.advance(tuning)
            seen[walker.prior].append(walker.model.u)
    proposals = [
        proposal.refitted(np.reshape(own, (len(own), len(proposal.centre))), _WINDOW * len(walkers))
        for proposal, own in zip(proposals, seen, strict=True)
    ]
    for walker in walkers:
        walker.proposals = proposals


def _run(walkers: list[Walker], length: int, stride: int, progress: Callable[[str], None]) -> Array:
    """Every `stride`th state, by chain and draw: the prior, its coordinates, then x."""
    states = np.empty((len(walkers), length, 1 + len(walkers[0].model.u) + len(walkers[0].x)))
    for draw in range(length):
        progress(f"Sampling, draw {draw + 1:,} of {length:,}")
        for chain, walker in enumerate(walkers):
            for _ in range(stride):
                walker.advance()
            states[chain, draw] = np.concatenate([[walker.prior], walker.model.u, walker.x])
    return states


def _chains(states: Array, targets: list[Target], problem: Problem) -> tuple[Chains, list[Target]]:
    """The draws, with the priors renumbered from the most visited, and the priors in that order."""
    prior, d = states[..., 0].astype(np.intp), len(targets[0].hyperpriors)
    u, eta, beta = np.split(states[..., 1:], [d, d + problem.topology.n], axis=2)
    values = {name: np.empty(prior.shape) for name in targets[0].hyperpriors}
    for index, target in enumerate(targets):
        for at, (name, law) in enumerate(target.hyperpriors.items()):
            values[name][prior == index] = law.value(u[prior == index, at])
    order = np.argsort(-np.bincount(prior.ravel(), minlength=len(targets)), kind="stable")
    chains = Chains(eta + problem.centre, beta.copy(), values, np.argsort(order)[prior])
    return chains, [targets[index] for index in order]


def _result(approximate: Result, chains: Chains, ranked: list[Target]) -> Result:
    leader, moments = ranked[0], chains.moments(approximate.moments)
    weights = {str(t.prior): float(np.mean(chains.prior == at)) for at, t in enumerate(ranked)}
    given = leader.prior.parameters().items()
    fixed = {name: np.array([float(value)]) for name, value in given if is_number(value)}
    draws = {
        name: values.ravel() if name in SHARED else values[chains.prior == 0]
        for name, values in chains.hyperparameters.items()
    }
    return replace(
        approximate,
        moments=moments,
        hyperparameters={**approximate.hyperparameters, **fixed, **draws},
        hyperpriors={name: str(law) for name, law in leader.hyperpriors.items()},
        priors=weights | {name: 0.0 for name in approximate.priors if name not in weights},
        method="mcmc",
        engine=approximate.engine if leader.engine is None else leader.engine.name,
        sd_error=0.0,
        chains=chains,
    )
