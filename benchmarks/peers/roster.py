"""Who takes part, and in what."""

from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.peers import environments
from benchmarks.peers.exchange import Kind


@dataclass(frozen=True)
class Entrant:
    """A library with a script in `entrants/`.

    Attributes:
        name: The library's.
        methods: How it is used, for each kind of task that it takes.
        environment: Returns the command that runs its scripts.
        arguments: What follows that command, before the task's folder.
        growth: Its time grows at least like this power of the number of nodes.
        rehearse: Whether an untimed run comes first, to compile what later runs find cached.
    """

    name: str
    methods: dict[Kind, str]
    environment: Callable[[], list[str]]
    arguments: tuple[str, ...]
    growth: float = 1.0
    rehearse: bool = False


def _module(name: str) -> tuple[str, ...]:
    return "-m", f"benchmarks.peers.entrants.{name}"


OURS = Entrant(
    "graphfield",
    dict.fromkeys(("regression", "classes", "counts"), "defaults"),
    environments.own,
    _module("with_graphfield"),
    rehearse=True,
)

PEERS = {
    "geometric-kernels": Entrant(
        "GeometricKernels",
        {"regression": "Matérn, up to 1,000 eigenpairs", "classes": "Matérn, one-hot regression"},
        environments.python,
        _module("with_geometric_kernels"),
    ),
    "geometric-kernels-100": Entrant(
        "GeometricKernels",
        {"regression": "Matérn, 100 eigenpairs"},
        environments.python,
        _module("with_few_eigenpairs"),
    ),
    "pygsp": Entrant(
        "PyGSP",
        dict.fromkeys(("regression", "classes"), "Tikhonov, cross-validated"),
        environments.python,
        _module("with_pygsp"),
    ),
    "scikit-learn": Entrant(
        "scikit-learn",
        {"classes": "label spreading, cross-validated"},
        environments.python,
        _module("with_sklearn"),
    ),
    "graphlearning": Entrant(
        "graphlearning",
        {"classes": "best of its learners, cross-validated"},
        environments.python,
        _module("with_graphlearning"),
    ),
    "pymc": Entrant(
        "PyMC",
        {"regression": "ICAR, nutpie", "counts": "BYM2, nutpie"},
        environments.python,
        _module("with_pymc"),
        growth=1.25,
    ),
    "pylgm": Entrant(
        "pyLGM",
        {"regression": "SAR, or Besag if weighted; empirical Bayes", "counts": "BYM2, INLA"},
        environments.python,
        _module("with_pylgm"),
        growth=1.5,
    ),
    "tmb": Entrant(
        "TMB",
        {"regression": "Matérn 2", "counts": "Matérn 2 and independent effects"},
        environments.r,
        (str(environments.TEMPLATE.with_name("with_tmb.R")), str(environments.COMPILED)),
        growth=1.5,
    ),
}
