"""Decide which priors are worth a full fit, on a pilot where the graph is large."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphfield.engines.protocol import EngineChoice
from graphfield.inference import pilots
from graphfield.inference.candidates import (
    Candidate,
    fit_afresh,
    fitted,
    power_of,
    surface_for,
    usual,
)
from graphfield.inference.screening import screen
from graphfield.inference.search import climb
from graphfield.inference.surface import Context, Surface
from graphfield.likelihoods import Linked
from graphfield.priors.base import Prior

_SMALL = 6_000
"""With so few nodes no pilot is needed."""

_HUGE = 2_000_000
"""On an expander with so many entries, even trying a dearer family takes minutes."""

_QUICK = 0.02
"""With evaluations of so few seconds, a pilot is used only where its verdict is plain."""

_TOLL = 0.003
"""The log density per observation that a prior must gain for each multiple of the usual time."""

_DOUBT = 1.5
"""The nats by which a pilot must favour another family than the first, which is the cheapest."""

_PATCH_FREEDOM = 80
"""Patches are large enough to determine about this many parameters."""

_FEW = 1_000


@dataclass(frozen=True)
class Selection:
    """The candidates to average, fitted at full size, and the priors that lost."""

    kept: list[Candidate]
    dropped: list[Prior]


def select(context: Context, priors: Sequence[Prior], pilot_choice: EngineChoice) -> Selection:
    """Weigh the variants of each of the priors."""
    problem, setting = context.problem, context.setting
    families = [prior.variants(setting) for prior in priors]
    if (
        len(families) > 1
        and problem.topology.n > _SMALL
        and not problem.topology.shared(pilots.coarsen)
    ):
        # On an expander, the normalised Laplacian's short spectrum makes its priors the cheapest.
        families.sort(key=lambda family: family[0].parameters().get("laplacian") != "normalized")
        families = families[:1] if problem.topology.adjacency.nnz > _HUGE else families
    base = surface_for(context, families[0][usual(families[0], setting)])

    def toll_per_row(prior: Prior) -> float:
        extra = surface_for(context, prior, base.sites).seconds - base.seconds
        return _TOLL * max(extra, 0) / base.seconds * min(max(extra, 0) / 0.1, 1)

    large = problem.topology.n > _SMALL and base.seconds > _QUICK / 10 and len(base.start)
    found = _on_pilot(base, families, toll_per_row, pilot_choice) if large else None
    if found is None:
        first = fitted(base, climb(base, base.start))
        found = screen(first, families, lambda p: problem.rows * toll_per_row(p), _margin(first))
    kept = _worthwhile(found, base)
    dropped = [candidate.surface.prior for candidate in found[len(kept) :]]
    return Selection([_at_full_size(candidate, base) for candidate in kept], dropped)


def _margin(first: Candidate) -> float:
    """How far behind a prior may be and still have its relatives tried."""
    return 2.0 / (first.cooling if first.surface.ample else 1.0)


def _worthwhile(found: list[Candidate], base: Surface) -> list[Candidate]:
    """Those with weight enough to repay their time."""
    if found[0].surface.problem.rows < base.problem.rows:
        return found[:1]  # all rows would widen any gap that part of them shows
    if base.ample:
        least = math.log(0.1) / found[0].cooling
        return [c for c in found if c.score - found[0].score > least]
    return [c for c in found if c.score - found[0].score > math.log(0.2)][:3]


def _on_pilot(
    base: Surface,
    families: Sequence[Sequence[Prior]],
    toll_per_row: Callable[[Prior], float],
    choice: EngineChoice,
) -> list[Candidate] | None:
    """Screen on the pilot that suits the graph and the field, if one does."""
    context, problem = base.context, base.problem
    n, m = problem.topology.n, len(problem.observed)

    def run(first: Candidate) -> list[Candidate]:
        def toll(prior: Prior) -> float:
            doubt = 0.0 if prior in families[0] else _DOUBT
            return first.surface.problem.rows * toll_per_row(prior) + doubt

        return screen(first, families, toll, 2.0)

    coarse, quick = problem.topology.shared(pilots.coarsen), base.seconds < _QUICK
    if coarse is None:
        if quick or m <= _FEW:
            return None
        return run(fit_afresh(context.on(pilots.clusters(problem, _FEW // 2)), base.prior))
    merged = problem.moved(coarse.topology, coarse.cell)
    first = fit_afresh(context.on(merged, choice=choice, adapt=coarse.adapt), base.prior)
    rows, sites = first.surface.linear(first.mode.point).at_rows(), first.mode.point.component.sites
    freedom = first.surface.moments(first.mode.point).freedom
    residuals = sites.w * (sites.target - rows.mean)[:, 0]
    smooth = freedom < coarse.topology.n / 3 and not pilots.neighbours_alike(problem, residuals)
    if smooth and freedom < 0.05 * problem.rows:
        # The field is known so well that the noise is all but the whole error of a prediction.
        highest = max(power_of(base.prior, context.setting), 2)
        cheap = [prior for prior in families[0] if power_of(prior, context.setting) <= highest]
        return screen(first, [cheap], lambda prior: 0.0, 2.0)
    size = int(max(2 * coarse.topology.n, _PATCH_FREEDOM * n / max(freedom, n / 100), _FEW * n / m))
    if not smooth and size < n / 3:
        return run(fit_afresh(context.on(pilots.patches(problem, size), choice=choice), base.prior))
    return None if quick else run(first)


def _at_full_size(candidate: Candidate, base: Surface) -> Candidate:
    """Finish a pilot's search on the problem itself."""
    pilot, mode = candidate.surface, candidate.mode
    if pilot.problem is base.problem:
        return candidate
    linked = isinstance(base.problem.likelihood, Linked)
    sites = mode.point.component.sites if linked else base.sites
    surface = surface_for(base.context, pilot.prior, sites)
    growth = base.problem.rows / pilot.problem.rows
    # What the pilot's data say grows with the rows, and what the hyperpriors say does not.
    values, vectors = np.linalg.eigh(mode.precision)
    precision = vectors * (values + (growth - 1) * (values - 1).clip(0)) @ vectors.T
    tolerance = 1 + 2e-3 * growth * candidate.information
    found = climb(surface, mode.point.u, precision, trusted=True, tolerance=tolerance)
    return replace(fitted(surface, found), toll=candidate.toll)
