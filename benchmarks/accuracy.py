"""Held-out error of the default fit on public data. Figures are means over the splits."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import graphfield as gf
from benchmarks.measuring import (
    Row,
    against_labels,
    against_values,
    best_label_spreading,
    timed_fit,
    warm_up,
)
from benchmarks.problems import dataset, digits_problem, split
from benchmarks.tables import markdown

LIKELIEST_MATERN = {"prior": gf.priors.Matern(2), "inference": "empirical"}
COUNTY_TARGETS = ("election", "income", "education", "unemployment")

Split = tuple[gf.Graph, pd.Series, pd.Series]


def measurements(splits: Iterable[Split], **options: Any) -> Row:
    """Fit and score each split."""
    rows = []
    for graph, known, held_out in splits:
        posterior, seconds = timed_fit(graph, known, likelihood="gaussian", **options)
        rows.append(against_values(posterior, held_out) | {"seconds": seconds})
    return dict(pd.DataFrame(rows).mean())


def labels(splits: Iterable[Split]) -> Row:
    """Fit and score each split, beside label spreading at its best."""
    rows = []
    for graph, known, held_out in splits:
        posterior, seconds = timed_fit(graph, known, likelihood="categorical")
        scores = against_labels(posterior.to_frame(), held_out) | {"seconds": seconds}
        rows.append(scores | best_label_spreading(graph, known, held_out))
    return dict(pd.DataFrame(rows).mean())


def splits_of(name: str, column: str, size: float, seeds: int) -> list[Split]:
    """Train on so many of a data set's values, or on this share of them."""
    graph, table = dataset(name)
    count = int(size if size > 1 else size * table[column].count())
    return [(graph, *split(table[column], count, seed)) for seed in range(seeds)]


def counties(column: str, covariates: bool) -> Row:
    """The other six columns of 2012 are the covariates, with gaps filled by the mean."""
    others = dataset("us_counties")[1].iloc[:, :7].drop(columns=column)
    filled = others.fillna(others.mean()) if covariates else None
    return measurements(splits_of("us_counties", column, 0.6, 2), covariates=filled)


def small_maps() -> Iterator[Split]:
    """Each state of 50 to 300 counties, with one standardised column in turn and 60% known."""
    graph, table = dataset("us_counties")
    table = table.iloc[:, :6].dropna()
    states = table.groupby(table.index.str[:2]).groups.values()
    for seed, ids in enumerate(ids for ids in states if 50 <= len(ids) <= 300):
        values, at = table.loc[ids].iloc[:, seed % 6], graph.nodes.get_indexer(ids)
        state = gf.Graph(graph.adjacency[at][:, at], values.index)
        yield state, *split((values - values.mean()) / values.std(), int(0.6 * len(at)), seed)


def digits(per_class: int, seeds: int) -> Iterator[Split]:
    """So many labels of each digit."""
    graph, truth = digits_problem()
    for seed in range(seeds):
        known = truth.groupby(truth).sample(per_class, random_state=seed)
        yield graph, known, truth.drop(known.index)


def pubmed() -> list[Split]:
    """The standard 60 training labels and 1,000 test labels."""
    graph, table = dataset("pubmed")
    return [(graph, *(table["label"][table["split"] == part] for part in ("train", "test")))]


def scotland() -> tuple[gf.Posterior, float]:
    """BYM2 for the lip cancer counts, with the covariate of the Stan case study."""
    graph, table = dataset("scotland")
    options = {"exposure": table["expected"], "covariates": table[["aff"]] / 10}
    return timed_fit(graph, table["observed"], prior="bym2", **options)


def new_york() -> tuple[gf.Posterior, float]:
    """BYM2 for the injuries, with populations raised to 10 as in the Stan case study."""
    graph, table = dataset("nyc_injuries")
    return timed_fit(graph, table["injuries"], exposure=table["population"].clip(10), prior="bym2")


def yeast_error() -> float:
    """The leave-one-out error for ICSC in the largest component."""
    graph, table = dataset("yeast")
    at = np.flatnonzero(graph.topology.components == graph.topology.sizes.argmax())
    left_out = gf.fit(graph.adjacency[at][:, at], table["ICSC"].to_numpy()[at]).loo()
    return float(np.mean(left_out["label"] != left_out["observed"]))


def _print(rows: dict[str, Row]) -> None:
    table = pd.DataFrame(rows.values(), list(rows)).reset_index(names="data")
    print(markdown(table, digits=4), end="\n\n", flush=True)


def main() -> None:
    warm_up()
    rows = {}
    for name, splits in ("PeMS", splits_of("pems", "speed", 250, 10)), ("states", [*small_maps()]):
        rows[name] = measurements(splits)
        rows[f"{name}, Matérn 2 by maximum likelihood"] = measurements(splits, **LIKELIEST_MATERN)
    for column in COUNTY_TARGETS:
        rows[f"counties, {column}"] = counties(column, False)
        rows[f"counties, {column}, with covariates"] = counties(column, True)
    _print(rows)

    classes = {
        "Cora, 140 labels": splits_of("cora", "label", 140, 10),
        "PubMed, 60 labels": pubmed(),
        "Deezer rock, half": splits_of("deezer_hu", "rock", 0.5, 1),
        "digits, 1 a class": digits(1, 5),
        "digits, 3 a class": digits(3, 5),
    }
    _print({name: labels(splits) for name, splits in classes.items()})
    print(f"Yeast, leave-one-out error: {yeast_error():.3f}\n")

    for name, (posterior, seconds) in ("Scotland", scotland()), ("New York", new_york()):
        estimates = pd.concat([posterior.coefficients, posterior.hyperparameters])
        parts = [f"{row.Index} {row.mean:.3f} ± {row.sd:.3f}" for row in estimates.itertuples()]
        print(f"{name}, {seconds:.2f} s: {', '.join(parts)}\n")
