"""Every public call on many kinds of graph, at one size and at ten times that size.

Each cell has the seconds at both sizes.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse, spatial
from scipy.sparse import csgraph
from scipy.special import expit

import graphfield as gf
from benchmarks.measuring import timed, timed_fit, warm_up
from benchmarks.tables import markdown

SIZES = 3_000, 30_000
Timings = Iterator[tuple[str, float]]


def roads(n: int) -> gf.Graph:
    """A spanning tree of points in the plane, with some of their other short links."""
    rng = np.random.default_rng(0)
    links = sparse.triu(gf.graphs.knn(rng.random((n, 2)), 6).adjacency).tocsr()
    links.data = rng.uniform(0.5, 2, links.nnz)
    return gf.Graph(csgraph.minimum_spanning_tree(links).maximum(links * (links > 1.85)))


def volume(n: int) -> gf.Graph:
    """A mesh of tetrahedra."""
    cells = spatial.Delaunay(np.random.default_rng(0).random((n, 3))).simplices
    return gf.graphs.mesh(np.vstack([cells[:, :3], cells[:, 1:], cells[:, [0, 1, 3]]]))


GRAPHS: dict[str, Callable[[int], gf.Graph]] = {
    "roads": roads,
    "3-D mesh": volume,
    "neighbours in 8-D": lambda n: gf.graphs.knn(np.random.default_rng(0).random((n, 8))),
    "hubs": lambda n: gf.graphs.power_law(n, 2.3, seed=0),
    "path": gf.graphs.path,
    "components of 6": lambda n: gf.Graph(
        sparse.kron(sparse.eye_array(n // 6), gf.graphs.ring(6).adjacency)
    ),
}


def field(graph: gf.Graph) -> np.ndarray:
    """White noise after thirty steps of a lazy walk."""
    f, degrees = np.random.default_rng(1).standard_normal(len(graph)), graph.topology.degrees
    for _ in range(30):
        f = (f + graph.adjacency @ f / degrees.clip(1e-9)) / 2
    return (f - f.mean()) / f.std()


def by_graph(build: Callable[[int], gf.Graph], n: int) -> Timings:
    """The default fit, and all that can be asked of it."""
    graph, rng = build(n), np.random.default_rng(2)
    y = pd.Series(rng.normal(field(graph), 0.3))
    yield "fit, 10 observed", timed_fit(graph, y.sample(10, random_state=0))[1]
    yield "fit, all observed", timed_fit(graph, y)[1]
    posterior, seconds = timed_fit(graph, y.sample(frac=0.5, random_state=0))
    yield "fit, half observed", seconds
    with tempfile.TemporaryDirectory() as folder:
        calls = {
            "summary": posterior.summary,
            "loo, predict, exceedance": lambda: (
                posterior.loo(),
                posterior.predict(graph.nodes),
                posterior.exceedance(0),
            ),
            "sample(100)": partial(posterior.sample, 100),
            "suggest(10)": partial(posterior.suggest, 10),
            "forecast": partial(posterior.forecast, [10, n]),
            "save": partial(posterior.save, Path(folder, "fit")),
            "load": partial(gf.load, Path(folder, "fit")),
            "report": partial(posterior.report, Path(folder, "fit.html")),
        }
        yield from ((name, timed(call)[1]) for name, call in calls.items())


def by_model(n: int) -> Timings:
    """Each likelihood, prior and engine on the roads, with half of the nodes observed."""
    graph, rng, seen = roads(n), np.random.default_rng(2), np.arange(0, n, 2)
    f = field(graph)[seen]
    y, labels, counts = rng.normal(f, 0.3), rng.binomial(1, expit(2 * f)), rng.poisson(np.exp(f))
    cases = {
        "bernoulli": (labels, {}),
        "probit": (labels, {"likelihood": "probit"}),
        "categorical": (np.digitize(y, [-1, 0, 1]), {"likelihood": "categorical"}),
        "binomial": (rng.binomial(10, expit(f)), {"trials": 10}),
        "poisson": (counts, {"likelihood": "poisson"}),
        "negative_binomial": (counts, {"likelihood": "negative_binomial"}),
        "20 covariates": (y, {"covariates": rng.standard_normal((n, 20))}),
        **{name: (y, {"prior": name}) for name in gf.priors.NAMES},
        "Spectral": (y, {"prior": gf.priors.Spectral(lambda x: 1 / (1 + 100 * x**2))}),
        **{
            f"Matérn 2, {engine}": (y, {"prior": gf.priors.Matern(2), "engine": engine})
            for engine in ["sparse", "krylov", "dense"][: 2 + (n == SIZES[0])]
        },
    }
    for name, (values, options) in cases.items():
        yield name, timed_fit(graph, pd.Series(values, seen), **options)[1]


def _column(title: str, timings: Callable[[int], Timings]) -> pd.Series:
    cells: dict[str, list[str]] = {}
    for n in SIZES:
        for name, seconds in timings(n):
            print(f"{title}, {n:,}, {name}: {seconds:.2f} s", file=sys.stderr)
            cells.setdefault(name, []).append(f"{seconds:.2f}")
    return pd.Series({name: " / ".join(both) for name, both in cells.items()}, name=title)


def main() -> None:
    warm_up()
    print(f"Seconds at {SIZES[0]:,} / {SIZES[1]:,} nodes.\n")
    columns = [_column(name, partial(by_graph, build)) for name, build in GRAPHS.items()]
    for table in pd.concat(columns, axis=1), _column("roads", by_model).to_frame():
        print(markdown(table.reset_index(names="call")), end="\n\n", flush=True)
