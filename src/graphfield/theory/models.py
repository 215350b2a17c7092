"""A fixed prior with its noise, in the form that each method takes."""

from dataclasses import dataclass

import numpy as np

from graphfield import graphs
from graphfield.arrays import Array
from graphfield.errors import InputError
from graphfield.graph.core import Graph
from graphfield.memory import check_memory
from graphfield.priors import Diffusion, Matern, Prior, RandomWalk, Spectral
from graphfield.priors.base import Setting
from graphfield.priors.kernel import Kernel
from graphfield.priors.spectra import Heat, Walk
from graphfield.theory.cavity import WalkModel
from graphfield.theory.checks import integer, number
from graphfield.theory.counts import binomial_law, poisson_law
from graphfield.theory.updating import DenseModel

MAX_STEPS = 200
"""The longest walk for the cavity method, whose cost grows with its fourth power."""

_DENSE_COPIES = 10  # Two covariances, their updates, and the eigenbases that they come from.


@dataclass(frozen=True)
class Model:
    """A prior with every parameter fixed, and the variance of the observations' noise."""

    prior: Prior
    noise_variance: float

    def dense(self, graph: Graph) -> DenseModel:
        """Return the model as a matrix."""
        return DenseModel(self.prior.covariance(graph), self.noise_variance)

    def on_tree(self, degree: int, nodes: Array, weights: Array) -> Array:
        """Return the covariance's spectrum at the nodes of the regular tree's quadrature."""
        kernel = self._kernel()
        x = nodes * degree if kernel.laplacian == "combinatorial" else nodes
        assert kernel.spectrum is not None
        # Relative to the edge of the spectrum, where a long walk would underflow.
        match kernel.spectrum:
            case Walk(a, p):
                values = Walk(a - x.min(), p)(x - x.min())
            case Heat():
                values = kernel.spectrum(x - x.min())
            case _:
                values = kernel.spectrum(x)
        if not values.any():
            raise InputError(f"{self.prior} has no variance on the tree of degree {degree}.")
        return np.asarray(kernel.variance * values / (weights @ values))

    def as_walks(self, connected: bool) -> WalkModel:
        """Return the model as a mixture of walks, whose lengths are binomial or Poisson."""
        kernel = self._kernel()
        match kernel.spectrum:
            case Walk(a, p):
                weights = binomial_law(integer("For the cavity method, p", p), 1 / a)
            case Heat(time) if kernel.laplacian == "normalized":
                weights = poisson_law(time)
            case _:
                raise InputError(
                    f"The cavity method needs a RandomWalk prior, or a Diffusion on the normalized "
                    f"Laplacian, not {self.prior}. Use method='simulate'."
                )
        if len(weights) > MAX_STEPS:
            raise InputError(
                f"The cavity method follows walks of up to {MAX_STEPS} moves, but those of "
                f"{self.prior} reach {len(weights):,}. Use method='eigenvalue' or 'simulate'."
            )
        if kernel.normalize == "component" and not connected:
            raise InputError(
                "The graph has several components, which the cavity method cannot scale one by "
                "one. Give the prior normalize='global' or normalize='local'."
            )
        return WalkModel(weights, kernel.variance, kernel.normalize == "local", self.noise_variance)

    def _kernel(self) -> Kernel:
        """Return the kernel of a prior whose spectrum does not depend on the graph."""
        if not isinstance(self.prior, RandomWalk | Diffusion | Matern | Spectral):
            raise InputError(f"{self.prior} needs a finite graph. Use method='simulate'.")
        any_graph = Setting(graphs.path(2).topology)
        if free := ", ".join(self.prior.hyperpriors(any_graph)):
            raise InputError(f"{self.prior} has no one covariance: fix {free}.")
        return self.prior.kernel(any_graph)


@dataclass(frozen=True)
class Lesson:
    """The student's model, and the teacher's if the data come from another."""

    student: Model
    teacher: Model | None

    @classmethod
    def of(
        cls, prior: Prior, noise_sd: float, teacher: Prior | None, teacher_noise_sd: float | None
    ) -> "Lesson":
        """Check the arguments. What the teacher leaves out is as the student has it."""
        student = Model(check_prior("prior", prior), number("noise_sd", noise_sd) ** 2)
        truth = Model(
            prior if teacher is None else check_prior("teacher", teacher),
            number("teacher_noise_sd", noise_sd if teacher_noise_sd is None else teacher_noise_sd)
            ** 2,
        )
        if truth == student:
            return cls(student, None)
        if student.noise_variance == 0:
            raise InputError(
                "With a teacher that differs from the prior, noise_sd must be > 0: the data could "
                "contradict a student who allows for no noise."
            )
        return cls(student, truth)

    def dense(self, graph: Graph) -> tuple[DenseModel, DenseModel | None]:
        """Return both models as matrices."""
        check_dense(len(graph))
        return self.student.dense(graph), self.teacher.dense(graph) if self.teacher else None

    def as_walks(self, connected: bool) -> tuple[WalkModel, WalkModel | None]:
        """Return both models as mixtures of walks."""
        teacher = self.teacher.as_walks(connected) if self.teacher else None
        return self.student.as_walks(connected), teacher


def check_prior(name: str, prior: Prior) -> Prior:
    """Return `prior` if it is one."""
    if not isinstance(prior, Prior):
        raise InputError(
            f"{name} must come from gf.priors with every parameter fixed, such as "
            f"RandomWalk(a=2, p=10, amplitude=1), not be a {type(prior).__name__}."
        )
    return prior


def check_dense(size: int, copies: int = 1) -> None:
    """Refuse a graph whose covariance matrices would not fit in memory, `copies` times over."""
    check_memory(
        8.0 * copies * _DENSE_COPIES * size**2,
        f"Dense linear algebra on {size:,} nodes",
        "Use a smaller graph, or a learning curve with method='cavity'.",
    )
