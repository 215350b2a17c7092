"""Sollich & Coti's figures 1 to 5 and 7: the random-walk kernel on regular trees and graphs."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import graphfield as gf
from experiments.drawing import legend, panels, shades
from experiments.result import Result
from graphfield import theory

DEGREE, A = 3, 2


def tree_kernel() -> Result:
    figure, (ax,) = panels()
    steps, distances = (1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500, math.inf), np.arange(16)
    for p, colour in zip(steps, [*shades(len(steps) - 1), "C3"], strict=True):
        kernel = theory.tree_kernel(DEGREE, A, p, distances)
        ax.plot(distances, kernel, ".-", color=colour, label=f"p = {p}".replace("inf", "∞"))
    ax.set(xlabel="distance $l$", ylabel="$C_l$")
    legend(ax, ncols=2)

    near = np.arange(1, 5)
    printed = (1 + near * (DEGREE - 1) / DEGREE) * (DEGREE - 1) ** (-near / 2)
    table = {
        "Distance": near,
        "Published limit": printed,
        "Our limit": theory.tree_kernel(DEGREE, A, math.inf, near),
        "Recursion, p = 20,000": theory.tree_kernel(DEGREE, A, 20_000, near),
    }
    return Result(figure, pd.DataFrame(table))


def tree_walk() -> Result:
    figure, (ax,) = panels()
    figure.set_figheight(2.0)
    walk = theory.tree_walk(DEGREE, A, range(4))
    for distance, (down, stay, up) in enumerate(walk[["down", "stay", "up"]].to_numpy()):
        circle = {"boxstyle": "circle", "facecolor": "white"}
        ax.text(distance, 0, str(distance), ha="center", va="center", bbox=circle, size="large")
        _arrow(ax, (distance - 0.07, 0.14), (distance + 0.07, 0.14), -3.0, stay, 0.62)
        _arrow(ax, (distance + 0.13, 0.05), (distance + 0.87, 0.05), -0.25, up, 0.27)
        if down:
            _arrow(ax, (distance - 0.13, -0.05), (distance - 0.87, -0.05), -0.25, down, -0.3)
    ax.set(xlim=(-0.3, 4), ylim=(-0.45, 0.8))
    ax.set_axis_off()

    table = {
        "Move from l ≥ 1": ["down", "stay", "up"],
        "Published": ["1/(ad)", "1 − 1/a", "(d − 1)/(ad)"],
        "Ours": [_fraction(walk[move].iloc[1]) for move in ("down", "stay", "up")],
    }
    return Result(figure, pd.DataFrame(table))


def tree_shells() -> Result:
    figure, (ax,) = panels()
    steps, distances, rows = (500, 1000, 2000, 5000), np.arange(1501), []
    for p, colour in zip(steps, shades(4), strict=True):
        shells = theory.tree_log_shells(DEGREE, A, p, distances)
        ax.plot(distances, shells, color=colour, label=f"p = {p}")
        rows.append((p, f"{p / A * (DEGREE - 2) / DEGREE:.1f}", shells.argmax()))
    ax.set(xlabel="distance $l$", ylabel=r"$\ln S_l$", ylim=(-300, 10))
    legend(ax, loc="lower right")
    return Result(figure, pd.DataFrame(rows, columns=["p", "Peak at (p/a)(d − 2)/d", "Our peak"]))


def tree_tails() -> Result:
    figure, (left, right) = panels(2)
    inset = right.inset_axes((0.62, 0.62, 0.36, 0.36))
    distances, rows = np.arange(401), []
    limit = theory.tree_log_kernel(DEGREE, A, math.inf, distances)
    for p, colour in zip((100, 500, 2000, 5000), shades(4), strict=True):
        kernel = theory.tree_log_kernel(DEGREE, A, p, distances)
        left.plot(theory.tree_log_shells(DEGREE, A, p, distances), color=colour, label=f"p = {p}")
        right.plot(kernel, color=colour)
        inset.plot(kernel[:11], color=colour)
        rows.append((p, kernel[10], limit[10]))
    right.plot(limit, "C3--", label="p = ∞")
    inset.plot(limit[:11], "C3--")
    left.set(xlabel="distance $l$", ylabel=r"$\ln S_l$")
    right.set(xlabel="distance $l$", ylabel=r"$\ln C_l$", ylim=(-300, 100))
    legend(left)
    legend(right, loc="lower left")
    return Result(figure, pd.DataFrame(rows, columns=["p", "ln C₁₀", "Its limit"]))


def loops() -> Result:
    figure, (ax,) = panels()
    graph = gf.graphs.random_regular(500, DEGREE)
    moves = [1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 100, 200, 500, 1000]
    table = pd.DataFrame({"p/a": moves})
    for a, colour in (2, "C0"), (4, "C1"):
        priors = [gf.priors.RandomWalk(a, a * count, 1, normalize="global") for count in moves]
        finite = [theory.neighbor_correlation(graph, prior) for prior in priors]
        tree = [float(theory.tree_kernel(DEGREE, a, a * count, 1)) for count in moves]
        ax.semilogx(moves, finite, "o", color=colour, markersize=4, label=f"V = 500, a = {a}")
        ax.semilogx(moves, tree, color=colour, label=f"tree, a = {a}")
        table[f"V = 500, a = {a}"], table[f"Tree, a = {a}"] = finite, tree
    threshold = theory.loop_threshold(len(graph), DEGREE)
    ax.axvline(threshold, color="0.5", linestyle=":", label=f"ln V / ln(d − 1) = {threshold:.2f}")
    ax.set(xlabel="$p/a$", ylabel="$K_1$")
    legend(ax)
    return Result(figure, table[table["p/a"].isin([1, 5, 10, 20, 100])])


def spectrum() -> Result:
    figure, (ax,) = panels()
    laplacian = gf.graphs.random_regular(2000, DEGREE).laplacian("normalized")
    eigenvalues = 2 - np.linalg.eigvalsh(laplacian.toarray())
    x = np.linspace(0, 2, 4001)
    density = theory.kesten_mckay(DEGREE, 2 - x)
    ax.hist(eigenvalues, np.linspace(0, 2.001, 51), density=True, color="0.8", label="V = 2,000")
    ax.plot(x, density, "C3", label="Kesten–McKay")
    ax.set(xlabel="eigenvalue of $2I - L$", ylabel="density")
    legend(ax, loc="upper center")

    edge, area = 2 * math.sqrt(DEGREE - 1) / DEGREE, np.trapezoid(density, x)
    table = {
        "": ["lower edge", "upper edge", "area under the density"],
        "Published": [1 - edge, 1 + edge, 1 / DEGREE**2],
        "Ours": [eigenvalues[-1], eigenvalues[1], area],
    }
    return Result(figure, pd.DataFrame(table))


def _fraction(chance: float) -> str:
    return str(Fraction(chance).limit_denominator(100))


def _arrow(
    ax: Axes,
    start: tuple[float, float],
    end: tuple[float, float],
    bend: float,
    chance: float,
    height: float,
) -> None:
    """Draw a move of the walk, and write its chance at this height."""
    style = {"arrowstyle": "->", "connectionstyle": f"arc3,rad={bend}", "color": "C0"}
    ax.annotate("", end, start, arrowprops=style)
    ax.text((start[0] + end[0]) / 2, height, _fraction(chance), ha="center", va="center")
