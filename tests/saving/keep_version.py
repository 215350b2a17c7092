"""Keep small saved posteriors of the current format version, with what they answer.

Run it once when the version is raised. Files of earlier versions are never written again.
"""

import json
from pathlib import Path

import pandas as pd

import graphfield as gf
from graphfield.priors import BYM2, Diffusion, Matern, RandomWalk, Spectral
from graphfield.saving.archive import VERSION

FOLDER = Path(__file__).parent / "versions"


def answers(posterior):
    """What a file must go on giving, as lists."""
    frames = {
        "nodes": posterior.to_frame(),
        "loo": posterior.loo(),
        "hyperparameters": posterior.hyperparameters,
        "coefficients": posterior.coefficients,
    }
    return {
        **{f"{name}/{key}": x.tolist() for name in frames for key, x in frames[name].items()},
        "ids": posterior.graph.nodes.tolist(),
        "mean": posterior.mean.tolist(),
        "sd": posterior.sd.tolist(),
        "evidence": [posterior.log_evidence, posterior.log_bayes_factor],
        "suggest": posterior.suggest(1).tolist(),
    }


def fits():
    """Between them, every section of the format and every kind of spectrum."""
    edges = pd.DataFrame({"source": [*"aabcd"], "target": [*"bccde"], "weight": [1, 2, 1, 3, 1]})
    graph, seen = gf.Graph(edges, nodes=[*"abcdef"]), [*"abbcee"]
    numbers = pd.Series([1.2, 1.9, 1.6, 2.4, 3.1, 3.6], seen)
    counts = pd.Series([0, 2, 1, 3, 9, 7], seen)
    covariates = pd.DataFrame({"age": [3, 1, 4, 1, 5, 9], "soil": [*"xyxyyx"]}, graph.nodes)
    classes = pd.Series(["oak", "oak", "elm", "elm", "ash", "ash"], seen)
    spectral = Spectral(lambda x: 1 / (1 + x), amplitude=1)
    yield "gaussian", gf.fit(graph, numbers, covariates=covariates, prior=Matern(2, 3))
    yield "spectral", gf.fit(graph, numbers, prior=spectral, noise_sd=0.3)
    yield "counts", gf.fit(graph, counts, exposure=2.0, prior=BYM2(mixing=0.7))
    yield "labels", gf.fit(graph, counts > 1, likelihood="probit", prior=RandomWalk(2, 3, 1))
    yield "classes", gf.fit(graph, classes, prior=Diffusion(2), inference="empirical")
    overdispersed = {"likelihood": "negative_binomial", "prior": Matern(1, 2, 1)}
    yield "mcmc", gf.fit(graph, counts, inference="mcmc", **overdispersed)


if __name__ == "__main__":
    (FOLDER / str(VERSION)).mkdir()
    for name, posterior in fits():
        path = FOLDER / str(VERSION) / f"{name}.gf"
        posterior.save(path)
        path.with_suffix(".json").write_text(json.dumps(answers(posterior)) + "\n")
