"""How well priors that are not told the smoothness β adapt to it."""

import numpy as np
import pandas as pd

import graphfield as gf
from experiments.drawing import legend, panels
from experiments.families import Lattice
from experiments.rates import Study
from experiments.result import Result
from experiments.slopes import minimax_slope

BETAS = np.array([0.5, 1, 1.5, 2, 3, 4])
ALPHAS = {"Power, α = 0.5": 0.5, "Power, α = 2": 2, "Exponential": None}
PATHS = Lattice("path", 1, (256, 1024, 4096, 16_384))
NODES, DRAWS = 256, 8


def adaptation() -> Result:
    figure, (slopes, losses) = panels(2)
    table = pd.DataFrame({"β": [f"{beta:g}" for beta in BETAS]})
    table["Minimax slope"] = [minimax_slope(beta, 1) for beta in BETAS]
    slopes.plot(BETAS, table["Minimax slope"], "k:", label="minimax")
    oracle = np.array([_oracle_error(beta) for beta in BETAS])
    for name, alpha in ALPHAS.items():
        decays = [Study(PATHS, beta, alpha).exact_error() for beta in BETAS]
        table[name] = [decay.slope for decay in decays]
        slopes.plot(BETAS, table[name], "o-", label=name)
        losses.plot(BETAS, [decay.rms[0] for decay in decays] / oracle, "o-", label=name)
    table["Default prior / oracle"] = [_default_error(beta) for beta in BETAS] / oracle
    losses.plot(BETAS, table["Default prior / oracle"], "o-", label='prior="auto"')
    slopes.set(xlabel="smoothness β", ylabel="slope of the error against $n$")
    losses.set(xlabel="smoothness β", ylabel=f"error / oracle's, $n$ = {NODES}", ylim=(1, None))
    legend(slopes)
    legend(losses)
    return Result(figure, table)


def _oracle_error(beta: float) -> float:
    """The error of the best shrinkage of each coefficient, which needs the truth."""
    signal = NODES * gf.theory.smooth_coefficients(NODES, beta, 1) ** 2
    return float(np.sqrt(np.mean(signal / (1 + signal))))


def _default_error(beta: float) -> float:
    graph, f = PATHS.graph(NODES), PATHS.truth(NODES, beta)
    noises = np.random.default_rng(0).standard_normal((DRAWS, NODES))
    errors = [gf.fit(graph, f + noise, noise_sd=1).mean - f for noise in noises]
    return float(np.sqrt(np.mean(np.square(errors))))
