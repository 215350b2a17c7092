"""A greedy walk through families of priors, which fits few of those that will lose."""

import math
from collections.abc import Callable, Sequence

from graphfield.errors import ConvergenceError
from graphfield.inference.candidates import Candidate, fitted, power_of, surface_for, usual
from graphfield.inference.search import climb
from graphfield.priors.base import Prior


def screen(
    first: Candidate,
    families: Sequence[Sequence[Prior]],
    toll: Callable[[Prior], float],
    margin: float,
) -> list[Candidate]:
    """Fit the priors that may come within `margin` nats of the best. The best come first.

    Each family lists its variants from rough to smooth. `first` is the first family's usual one,
    and the others are fitted to the same data.
    """
    walk = _Walk(first, toll, margin)
    middles = [usual(variants, first.surface.context.setting) for variants in families]
    starts = [(first, families[0], middles[0])]
    for variants, middle in zip(families[1:], middles[1:], strict=True):
        if (start := walk.visit(variants[middle], walk.best)) is not None:
            starts.append((start, variants, middle))
    # Families are compared at one smoothness, as the others may all gain alike from another.
    level = walk.best.score - margin
    for start, variants, middle in sorted(starts, key=lambda each: -each[0].score):
        if start.score >= level:
            walk.follow(start, variants[:middle][::-1], -1)
            walk.follow(start, variants[middle + 1 :], 1)
    return sorted(walk.found, key=lambda candidate: -candidate.score)


class _Walk:
    """The candidates so far, and what they say of the next."""

    def __init__(self, first: Candidate, toll: Callable[[Prior], float], margin: float) -> None:
        self.found, self._toll, self._margin = [first], toll, margin
        self._gains: dict[int, float] = {}
        """What so many steps from the usual variant gained, in the first family that took them."""

    @property
    def best(self) -> Candidate:
        """The leader so far."""
        return max(self.found, key=lambda candidate: candidate.score)

    def follow(self, start: Candidate, variants: Sequence[Prior], way: int) -> None:
        """Go on towards rougher or smoother variants, for as long as that seems to pay."""
        last, peak = start, start.score
        for steps, prior in enumerate(variants, 1):
            gain = self._gains.get(way * steps, math.inf)
            if start.score + gain < self.best.score - self._margin:
                return
            if (candidate := self.visit(prior, last)) is None:
                return
            self._gains.setdefault(way * steps, candidate.score - start.score)
            last, peak = candidate, max(peak, candidate.score)
            if last.score < peak - self._margin / 2:
                return

    def visit(self, prior: Prior, like: Candidate) -> Candidate | None:
        """Fit a prior, from where a like one ended, unless it is too dear or out of reach."""
        price, most_gain = self._toll(prior), self.best.information / 8
        if price > self._margin + most_gain:
            return None
        like.surface.release()
        surface = surface_for(like.surface.context, prior, like.mode.point.component.sites)
        start, precision, trusted = surface.start, None, False
        if like.surface.hyperpriors.keys() == surface.hyperpriors.keys():
            start, precision = start + like.mode.point.u - like.surface.start, like.mode.precision
            if "lengthscale" in surface.hyperpriors:
                # A smoother prior gives the same correlations at a shorter lengthscale.
                old, new = (power_of(s.prior, s.context.setting) for s in (like.surface, surface))
                start[0] -= 0.9 * math.log(new / old) if old and new else 0.0
            # Tempered weights forgive the error of a borrowed curvature.
            trusted = "amplitude" in surface.hyperpriors and like.cooling < 0.5
        floor = self.best.mode.point.log_density + price - self.best.toll - 2 * self._margin
        try:
            mode = climb(surface, start, precision, trusted, floor=floor)
        except ConvergenceError:
            return None
        self.found.append(fitted(surface, mode, price))
        surface.release()
        return self.found[-1]
