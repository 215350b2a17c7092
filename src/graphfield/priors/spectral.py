"""A prior from the user's own function of the Laplacian."""

from dataclasses import dataclass

from graphfield.errors import InputError
from graphfield.graph.topology import LaplacianKind
from graphfield.hyperpriors import Hyperprior, Parameter, check_parameter
from graphfield.priors.base import Prior, Setting, check_options
from graphfield.priors.kernel import Kernel, Normalization
from graphfield.priors.spectra import Checked, Spectrum


@dataclass(frozen=True)
class Spectral(Prior):
    """The covariance function(L), scaled to the variance amplitude².

    `function` maps an array of eigenvalues to finite, non-negative numbers. Large graphs
    approximate it by a polynomial, so there it must be smooth.
    """

    function: Spectrum
    amplitude: Parameter = None
    laplacian: LaplacianKind = "combinatorial"
    normalize: Normalization = "component"

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError("Spectral takes a function of the eigenvalues: lambda x: 1 / (1 + x).")
        check_parameter("amplitude", self.amplitude)
        check_options(self.laplacian, self.normalize)

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        return {"amplitude": setting.amplitude}

    def kernel(self, setting: Setting) -> Kernel:
        return Kernel(Checked(self.function), self.amplitude**2, self.laplacian, self.normalize)
