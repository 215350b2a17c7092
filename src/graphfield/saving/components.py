"""The Gaussian models of which a posterior is a mixture. Draws and plans are made from them."""

from collections.abc import Sequence
from typing import TypeVar, get_args

import numpy as np

from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.inference.problem import Problem
from graphfield.inference.sites import Sites
from graphfield.inference.surface import Component
from graphfield.priors.kernel import Kernel, Normalization
from graphfield.priors.spectra import Checked, Heat, Resolvent, Spectrum, Walk
from graphfield.saving import likelihoods
from graphfield.saving.archive import Archive, Json, expect
from graphfield.saving.tabulation import Tabulated

Item = TypeVar("Item")

_HEADROOM = 1.25
"""Iterations may look a little beyond the bound on the eigenvalues."""


def store(archive: Archive, components: Sequence[Component]) -> Json:
    """Sites and spectra are stored once, however many components share them."""
    sites = _numbered([component.sites for component in components])
    spectra = _numbered([_family(component.kernel) for component in components])
    archive["sites/precision"] = np.stack([each.w for each in sites])
    archive["sites/target"] = np.stack([each.target for each in sites])
    topology = components[0].sites.problem.topology
    return {
        "spectra": [
            _store_spectrum(archive, f"spectra/{at}", spectrum, _top(topology, laplacian))
            for (spectrum, laplacian), at in spectra.items()
        ],
        "components": [
            {
                "spectrum": spectra[_family(component.kernel)],
                "laplacian": component.kernel.laplacian,
                "normalize": component.kernel.normalize,
                "variance": float(component.kernel.variance),
                "independent": float(component.kernel.independent),
                "likelihood": likelihoods.store(component.likelihood),
                "sites": sites[component.sites],
            }
            for component in components
        ],
    }


def restore(archive: Archive, entry: Json, problem: Problem) -> list[Component]:
    """The inverse of `store`."""
    precisions = archive.floats("sites/precision", "sites", "row")
    targets = archive.floats("sites/target", "sites", "row", problem.y.shape[1])
    sites = [Sites(problem, *pair) for pair in zip(precisions, targets, strict=True)]
    spectra = [
        _restore_spectrum(archive, f"spectra/{at}", each)
        for at, each in enumerate(entry["spectra"])
    ]
    return [
        Component(
            _kernel(each, spectra[each["spectrum"]]),
            likelihoods.restore(each["likelihood"]),
            sites[each["sites"]],
        )
        for each in entry["components"]
    ]


def _numbered(items: list[Item]) -> dict[Item, int]:
    return {item: at for at, item in enumerate(dict.fromkeys(items))}


def _family(kernel: Kernel) -> tuple[Spectrum | None, LaplacianKind]:
    return kernel.spectrum, kernel.laplacian


def _top(topology: Topology, laplacian: LaplacianKind) -> float:
    degree = float(topology.degrees.max()) if laplacian == "combinatorial" else 1.0
    return 2 * _HEADROOM * (degree or 1.0)


def _kernel(entry: Json, spectrum: Spectrum | None) -> Kernel:
    laplacian, normalize = entry["laplacian"], entry["normalize"]
    known = laplacian in get_args(LaplacianKind) and normalize in get_args(Normalization)
    expect(known, "a prior is of no known kind")
    variance, independent = float(entry["variance"]), float(entry["independent"])
    return Kernel(spectrum, variance, laplacian, normalize, independent)


def _store_spectrum(archive: Archive, name: str, g: Spectrum | None, top: float) -> Json:
    match g:
        case None:
            return {"kind": "none"}
        case Resolvent():
            return _formula("resolvent", constant=g.constant, slope=g.slope, power=g.power)
        case Heat():
            return _formula("heat", time=g.time)
        case Walk():
            return _formula("walk", a=g.a, p=g.p) if np.isfinite(g.a) else _formula("heat", time=0)
        case Checked():
            g = g.function
    table = g if isinstance(g, Tabulated) else Tabulated.of(g, top)
    archive[f"{name}/breaks"], archive[f"{name}/series"] = table.breaks, table.series
    return _formula("table", at_zero=table.at_zero)


def _formula(kind: str, **numbers: float) -> Json:
    return {"kind": kind, **{name: float(number) for name, number in numbers.items()}}


def _restore_spectrum(archive: Archive, name: str, entry: Json) -> Spectrum | None:
    numbers = {key: float(value) for key, value in entry.items() if key != "kind"}
    match entry["kind"]:
        case "none":
            return None
        case "resolvent":
            return Resolvent(numbers["constant"], numbers["slope"], numbers["power"])
        case "heat":
            return Heat(numbers["time"])
        case "walk":
            return Walk(numbers["a"], numbers["p"])
    series = archive.floats(f"{name}/series", None, None)
    return Tabulated(archive.floats(f"{name}/breaks", len(series) + 1), series, numbers["at_zero"])
