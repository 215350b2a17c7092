"""Average the posteriors of several priors."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from scipy.special import logsumexp, softmax

from graphfield.arrays import Array
from graphfield.inference.designs import Design
from graphfield.inference.moments import Moments, mixture
from graphfield.inference.result import Method, Result
from graphfield.inference.surface import Surface
from graphfield.priors.base import Prior

DRAWS = 4_000
"""Of each hyperparameter."""

SHARED = ("amplitude", "mixing", "noise_sd", "dispersion")
"""These mean the same under every prior. The others are reported for the heaviest alone."""


@dataclass(frozen=True, eq=False)
class Part:
    """One prior's posterior."""

    surface: Surface
    design: Design
    moments: Moments
    draws: Callable[[int], dict[str, Array]]
    """So many draws of each hyperparameter, or its one value."""
    method: Method
    sd_error: float = 0.0
    evidence_error: float = 0.0


def temperature(information: float, rows: int) -> float:
    """The power to which evidences are raised before they weigh priors.

    Real data come from none of the priors. A gap in log evidence is then a sum of noisy terms, one
    for each parameter that the data fix, and overstates the case. The floor lets a large gap tell.
    """
    return float(np.clip(3 / math.sqrt(max(min(information, rows), 1.0)), 0.25, 1))


def mix(parts: Sequence[Part], dropped: Sequence[Prior], cooling: float) -> Result:
    """Weigh the parts by their evidence, raised to the power `cooling`."""
    masses = np.array([part.design.log_mass for part in parts])
    order = np.argsort(-masses, kind="stable")
    parts, weights = [parts[at] for at in order], softmax(cooling * masses[order])
    pairs, leader = list(zip(weights, parts, strict=True)), parts[0].surface
    weighed = {str(part.surface.prior): float(weight) for weight, part in pairs}
    evidences = [
        part.surface.evidence(part.design.log_mass, part.design.points[0]) for part in parts
    ]
    methods = {part.method for part in parts}
    return Result(
        moments=mixture((weight, part.moments) for weight, part in pairs),
        components=[point.component for part in parts for point in part.design.points],
        weights=np.concatenate([weight * part.design.weights for weight, part in pairs]),
        hyperparameters={**_fixed(leader), **_pooled(pairs)},
        hyperpriors={name: str(law) for name, law in leader.hyperpriors.items()},
        priors={**weighed, **dict.fromkeys(map(str, dropped), 0.0)},
        log_evidence=float(logsumexp(evidences)) - math.log(len(parts) + len(dropped)),
        method=methods.pop() if len(methods) == 1 else "hierarchical",
        engine="dense" if leader.engine is None else leader.engine.name,
        sd_error=max(part.sd_error for part in parts),
        evidence_error=max(part.evidence_error for part in parts),
    )


def _fixed(surface: Surface) -> dict[str, Array]:
    given = {**surface.prior.parameters(), **vars(surface.problem.likelihood)}
    return {name: np.array([float(x)]) for name, x in given.items() if isinstance(x, Real)}


def _pooled(pairs: list[tuple[float, Part]]) -> dict[str, Array]:
    """The heaviest prior's draws, with the others' mixed in where the names mean the same."""
    (share, leader), *others = pairs
    draws = leader.draws(DRAWS)
    if others and leader.method not in ("fixed", "empirical"):
        rest = [part.draws(math.ceil(weight * DRAWS)) for weight, part in others]
        own = np.linspace(0, DRAWS - 1, round(share * DRAWS)).astype(np.intp)
        for name in draws.keys() & SHARED:
            draws[name] = np.concatenate([draws[name][own], *(other[name] for other in rest)])
    return draws
