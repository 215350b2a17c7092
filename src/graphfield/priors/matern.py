"""The Matérn prior, and the automatic average over Matérn priors."""

from dataclasses import dataclass, replace

from graphfield.graph.topology import LaplacianKind
from graphfield.hyperpriors import Hyperprior, LogNormal, Parameter, check_parameter
from graphfield.priors.base import Prior, Setting, check_options
from graphfield.priors.kernel import Kernel, Normalization
from graphfield.priors.spectra import Resolvent

_SMOOTHNESS = (1, 2, 4, 8)


@dataclass(frozen=True)
class Matern(Prior):
    """The covariance (2ν/ℓ² + L)^−ν, scaled to the variance amplitude².

    ``nu=None`` averages over ν = 1, 2, 4 and 8. A distribution makes ν continuous.

    >>> from graphfield.graphs import path
    >>> Matern(nu=1, lengthscale=2**0.5, amplitude=1).covariance(path(2)).round(3).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """

    nu: Parameter = None
    lengthscale: Parameter = None
    amplitude: Parameter = None
    laplacian: LaplacianKind = "combinatorial"
    normalize: Normalization = "component"

    def __post_init__(self) -> None:
        for name in ("nu", "lengthscale", "amplitude"):
            check_parameter(name, getattr(self, name))
        check_options(self.laplacian, self.normalize)

    def variants(self, setting: Setting) -> list[Prior]:
        return [replace(self, nu=nu) for nu in _SMOOTHNESS] if self.nu is None else [self]

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        return {
            "nu": LogNormal(2, 1),
            "lengthscale": setting.lengthscale(self.laplacian),
            "amplitude": setting.amplitude,
        }

    def kernel(self, setting: Setting) -> Kernel:
        spectrum = Resolvent(1.0, self.lengthscale**2 / (2 * self.nu), self.nu)
        return Kernel(spectrum, self.amplitude**2, self.laplacian, self.normalize)


def automatic() -> list[Prior]:
    """The priors that ``prior="auto"`` weighs, each at every smoothness."""
    return [
        Matern(),
        Matern(laplacian="normalized", normalize="local"),
        Matern(normalize="local"),
    ]
