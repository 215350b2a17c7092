"""Estimate a smooth function on a graph, with honest uncertainty and nothing to tune.

Names load on first use, so that ``graphfield --help`` does not wait for NumPy and pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphfield.errors import InputError

if TYPE_CHECKING:
    from graphfield import estimators, graphs, likelihoods, plots, priors, theory
    from graphfield.fitting import fit
    from graphfield.geometry import dimension
    from graphfield.graph.core import Graph
    from graphfield.io.graphs import read_graph
    from graphfield.many import fit_many
    from graphfield.posterior.core import Posterior, load

__all__ = [
    "Graph",
    "InputError",
    "Posterior",
    "dimension",
    "estimators",
    "fit",
    "fit_many",
    "graphs",
    "likelihoods",
    "load",
    "plots",
    "priors",
    "read_graph",
    "theory",
]

_HOMES = {
    "Graph": "graph.core",
    "Posterior": "posterior.core",
    "dimension": "geometry",
    "fit": "fitting",
    "fit_many": "many",
    "load": "posterior.core",
    "read_graph": "io.graphs",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
