"""Priors from diffusion on the graph: in continuous time, and in steps."""

import math
from dataclasses import dataclass

from graphfield.graph.topology import LaplacianKind
from graphfield.hyperpriors import Hyperprior, LogNormal, Parameter, check_parameter, is_number
from graphfield.priors.base import Prior, Setting, check_options
from graphfield.priors.kernel import Kernel, Normalization
from graphfield.priors.spectra import Heat, Walk


@dataclass(frozen=True)
class Diffusion(Prior):
    """The covariance exp(−time · L), scaled to the variance amplitude²."""

    time: Parameter = None
    amplitude: Parameter = None
    laplacian: LaplacianKind = "normalized"
    normalize: Normalization = "component"

    def __post_init__(self) -> None:
        check_parameter("time", self.time)
        check_parameter("amplitude", self.amplitude)
        check_options(self.laplacian, self.normalize)

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        return {"time": setting.time(self.laplacian), "amplitude": setting.amplitude}

    def kernel(self, setting: Setting) -> Kernel:
        return Kernel(Heat(self.time), self.amplitude**2, self.laplacian, self.normalize)


@dataclass(frozen=True)
class RandomWalk(Prior):
    """The covariance (a − L)^p of the normalised Laplacian, scaled to the variance amplitude².

    It is p steps of a walk that moves with probability 1/a. An inferred p need not be whole.
    """

    a: Parameter = 2
    p: Parameter = None
    amplitude: Parameter = None
    normalize: Normalization = "component"

    def __post_init__(self) -> None:
        check_parameter("a", self.a, least=2, most=math.inf)
        check_parameter("p", self.p, least=0)
        check_parameter("amplitude", self.amplitude)
        check_options("normalized", self.normalize)

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        steps = self.a if is_number(self.a) and math.isfinite(self.a) else 2.0
        return {
            "a": LogNormal(1, 1, floor=2),
            "p": setting.time("normalized", steps),
            "amplitude": setting.amplitude,
        }

    def kernel(self, setting: Setting) -> Kernel:
        return Kernel(Walk(self.a, self.p), self.amplitude**2, "normalized", self.normalize)
