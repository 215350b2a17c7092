"""The priors of disease mapping, and the independent effect that they add to a field."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from graphfield.hyperpriors import Arcsine, Hyperprior, Parameter, check_parameter
from graphfield.priors.base import Prior, Setting
from graphfield.priors.kernel import Kernel
from graphfield.priors.spectra import Resolvent


def _mix(kernel: Kernel, mixing: float) -> Kernel:
    """Hand the share 1 − mixing of a kernel's variance to an independent effect."""
    spectrum = kernel.spectrum if mixing > 0 else None
    variance, independent = mixing * kernel.variance, (1 - mixing) * kernel.variance
    return replace(kernel, spectrum=spectrum, variance=variance, independent=independent)


@dataclass(frozen=True)
class Besag(Prior):
    """The pseudo-inverse of L, scaled per component.

    Each component sums to zero, and the geometric mean of its variances is amplitude². An island
    is N(0, amplitude²).
    """

    amplitude: Parameter = None

    def __post_init__(self) -> None:
        check_parameter("amplitude", self.amplitude)

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        return {"amplitude": setting.amplitude}

    def kernel(self, setting: Setting) -> Kernel:
        spectrum = Resolvent(0.0, 1 / setting.topology.mean_weight, 1)
        return Kernel(spectrum, self.amplitude**2, normalize="geometric")


@dataclass(frozen=True)
class BYM2(Besag):
    """mixing · Besag + (1 − mixing) · amplitude² I."""

    mixing: Parameter = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_parameter("mixing", self.mixing, least=0, most=1)

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        return {"mixing": Arcsine(), "amplitude": setting.amplitude}

    def kernel(self, setting: Setting) -> Kernel:
        return _mix(super().kernel(setting), self.mixing)


@dataclass(frozen=True)
class Independent(Prior):
    """An independent effect at each node: the model that the graph must beat."""

    amplitude: Parameter = None

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        return {"amplitude": setting.amplitude}

    def kernel(self, setting: Setting) -> Kernel:
        return Kernel(None, 0.0, independent=self.amplitude**2)


@dataclass(frozen=True)
class Mixed(Prior):
    """Any prior with an amplitude, mixed with an independent effect as `BYM2` mixes `Besag`."""

    field: Prior
    mixing: Parameter = None

    def __post_init__(self) -> None:
        check_parameter("mixing", self.mixing, least=0, most=1)

    def variants(self, setting: Setting) -> list[Prior]:
        return [replace(self, field=field) for field in self.field.variants(setting)]

    def parameters(self) -> dict[str, Any]:
        return {**self.field.parameters(), "mixing": self.mixing}

    def defaults(self, setting: Setting) -> dict[str, Hyperprior]:
        return {"mixing": Arcsine(), **self.field.defaults(setting)}

    def at(self, values: Mapping[str, float]) -> Self:
        others = {name: value for name, value in values.items() if name != "mixing"}
        return replace(self, field=self.field.at(others), mixing=values.get("mixing", self.mixing))

    def kernel(self, setting: Setting) -> Kernel:
        return _mix(self.field.kernel(setting), self.mixing)

    def __str__(self) -> str:
        return f"{self.field} + independent"
