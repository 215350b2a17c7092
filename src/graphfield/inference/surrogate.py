"""The surface for three or more classes, which is scored by how well it predicts the labels."""

from dataclasses import replace

from graphfield.arrays import Array
from graphfield.inference.gaussian import GaussianSurface
from graphfield.inference.latent import ROUGH_EFFORT
from graphfield.inference.linear import leave_out
from graphfield.inference.moments import noise_of
from graphfield.inference.softmax import Softmax
from graphfield.inference.surface import Point

_EVIDENCE_WEIGHT = 0.1
"""Indicators are far from normal, so their evidence only steadies the leave-one-out score."""


class SurrogateSurface(GaussianSurface):
    """The hyperprior times the leave-one-out probability of the labels."""

    def evidence(self, log_mass: float, mode: Point) -> float:
        """The integral weighs priors, but is no evidence. That of the indicators stands in."""
        return mode.log_evidence

    def _point(self, u: Array) -> Point:
        point = super()._point(u)
        w = self.sites.w / noise_of(point.component.likelihood) ** 2
        fields = leave_out(self.linear(point).at_rows(ROUGH_EFFORT), w, self.sites.target).mean
        score = Softmax.tuned(self.problem.y, fields, fields).log_score
        density = point.log_density - (1 - _EVIDENCE_WEIGHT) * point.log_evidence + score
        return replace(point, log_density=density)
