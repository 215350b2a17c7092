"""Sollich & Coti's figures 6 and 8 to 13, and the cavity method: learning curves."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

import graphfield as gf
from experiments.drawing import legend, panels, shades
from experiments.result import Result
from graphfield import theory

REGULAR = theory.Ensemble.regular(3)
NOISE_VARIANCES = (0.1, 0.01, 0.001, 0.0001)
DENSITIES = np.array([0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.4, 2, 3, 5, 7, 10])
AXES = {
    "xscale": "log",
    "yscale": "log",
    "xlabel": r"observations per node, $\nu$",
    "ylabel": r"Bayes error $\epsilon$",
}


@dataclass(frozen=True)
class Walk:
    """The globally normalised random-walk prior, and its learning curves."""

    a: float = 2
    p: int = 10

    def curve(
        self, graph: object, variance: float, density: ArrayLike, method: str, **options: object
    ) -> NDArray:
        prior = gf.priors.RandomWalk(self.a, self.p, 1, normalize="global")
        curve = theory.learning_curve(graph, prior, math.sqrt(variance), density, method, **options)
        return curve["error"].to_numpy()


def simulated() -> Result:
    figure, (ax,) = panels()
    _draw_simulations(ax, Walk(), "o-")
    table = {f"σ² = {v}": _simulation(Walk(), v) for v in NOISE_VARIANCES}
    return Result(figure, _at_round_densities(table))


def approximated() -> Result:
    return _against_tree(Walk())


def longer_walk() -> Result:
    return _against_tree(Walk(p=20))


def lazier_walk() -> Result:
    return _against_tree(Walk(a=4))


def size() -> Result:
    figure, ratios = approximated().figure, {}
    for variance, colour in zip(NOISE_VARIANCES, shades(4), strict=True):
        larger = _simulation(Walk(), variance, size=1000)
        figure.axes[0].plot(DENSITIES, larger, "o", color=colour, fillstyle="none", markersize=8)
        ratios[f"σ² = {variance}"] = larger / _simulation(Walk(), variance)
    figure.axes[0].set_title("V = 500 (filled) and 1,000 (open)")
    return Result(figure, _at_round_densities(ratios))


def large_p() -> Result:
    figure, (ax,) = panels()
    graph, walk, variance = gf.graphs.random_regular(500, 3), Walk(p=200), 0.1
    n = np.array([1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000])
    curves = {
        "Simulation": walk.curve(graph, variance, n / len(graph), "simulate"),
        "Eigenvalue approximation": walk.curve(graph, variance, n / len(graph), "eigenvalue"),
        "Constant kernel": theory.constant_error(n, math.sqrt(variance)),
    }
    for (name, error), style in zip(curves.items(), ("o", "-", "--"), strict=True):
        ax.plot(n, error, style, label=name)
    ax.set(**AXES | {"xlabel": "observations, $n$"})
    legend(ax)
    table = pd.DataFrame({"n": n, **curves})
    return Result(figure, table[table["n"].isin([1, 100, 10_000])])


def independent() -> Result:
    figure, (ax,) = panels()
    density, variance = np.geomspace(0.01, 100, 201), 0.0001
    curves = {
        "Exact": theory.independent_error(density, math.sqrt(variance), size=500),
        "Eigenvalue approximation": Walk(a=math.inf).curve(
            REGULAR, variance, density, "eigenvalue"
        ),
    }
    for name, error in curves.items():
        ax.plot(density, error, label=name)
    ax.set(**AXES)
    legend(ax)
    return Result(figure, pd.DataFrame({"ν": density, **curves})[50::50])


def cavity() -> Result:
    """The exact curve that the published approximation lacks, on three kinds of random graph."""
    figure, axes = panels(3, sharey=True)
    ensembles = {
        "Regular, degree 3": REGULAR,
        "Poisson, mean 3": theory.Ensemble.poisson(3),
        "Power law, exponent 2.5": theory.Ensemble.power_law(2.5),
    }
    density, rows = np.geomspace(0.1, 10, 7), []
    for ax, (name, ensemble) in zip(axes, ensembles.items(), strict=True):
        truth = Walk().curve(ensemble, 0.1, density, "simulate", size=1000, replicates=16)
        ax.plot(density, truth, "o", label="simulation")
        gaps = []
        for method, style in ("eigenvalue", "--"), ("cavity", "-"):
            error = Walk().curve(ensemble, 0.1, density, method)
            ax.plot(density, error, style, label=method)
            gaps.append(f"{np.abs(error / truth - 1).max():.1%}")
        ax.set(**AXES, title=name)
        ax.label_outer()
        rows.append((name, *gaps))
    legend(axes[0])
    return Result(figure, pd.DataFrame(rows, columns=["Degrees", "Eigenvalue", "Cavity"]))


@cache
def _simulation(walk: Walk, variance: float, size: int = 500) -> NDArray:
    """Every size gets the same number of nodes in all, and so about the same precision."""
    return walk.curve(
        REGULAR, variance, DENSITIES, "simulate", size=size, replicates=20_000 // size
    )


def _draw_simulations(ax: Axes, walk: Walk, style: str) -> None:
    for variance, colour in zip(NOISE_VARIANCES, shades(4), strict=True):
        error = _simulation(walk, variance)
        ax.plot(DENSITIES, error, style, color=colour, markersize=4, label=f"σ² = {variance}")
    ax.set(**AXES, ylim=(4e-6, 1.2), title=f"a = {walk.a}, p = {walk.p}, V = 500")
    legend(ax, loc="lower left")


def _against_tree(walk: Walk) -> Result:
    """Draw simulations as dots and the approximation as lines, and tabulate their ratio."""
    figure, (ax,) = panels()
    fine, ratios = np.geomspace(0.1, 10, 120), {}
    ax.plot(fine, walk.curve(REGULAR, 0, fine, "eigenvalue"), "C3--", label="σ² = 0")
    for variance, colour in zip(NOISE_VARIANCES, shades(4), strict=True):
        ax.plot(fine, walk.curve(REGULAR, variance, fine, "eigenvalue"), color=colour)
        approximation = walk.curve(REGULAR, variance, DENSITIES, "eigenvalue")
        ratios[f"σ² = {variance}"] = approximation / _simulation(walk, variance)
    _draw_simulations(ax, walk, "o")
    return Result(figure, _at_round_densities(ratios))


def _at_round_densities(columns: dict[str, NDArray]) -> pd.DataFrame:
    table = pd.DataFrame({"ν": [f"{density:g}" for density in DENSITIES], **columns})
    return table[np.isin(DENSITIES, [0.1, 0.3, 1, 3, 10])]
