"""The observations, and how their covariates were encoded."""

import numpy as np

from graphfield.data.covariates import Encoding
from graphfield.data.dataset import Dataset
from graphfield.inference.problem import Problem
from graphfield.saving import graphs, labels, likelihoods
from graphfield.saving.archive import Archive, Json, expect


def store(archive: Archive, data: Dataset) -> Json:
    """Arrays by node stay in the order in which they were computed, so that draws repeat."""
    problem, encoding, classes = data.problem, data.encoding, data.classes
    archive["data/order"] = data.order
    archive["data/nodes"] = problem.nodes
    archive["data/values"] = problem.y
    archive["data/sizes"] = problem.size
    archive["data/design"] = problem.design
    archive["data/node_design"] = problem.node_design
    archive["data/centre"] = problem.centre
    archive["data/covariate_shift"] = encoding.shift
    archive["data/covariate_factor"] = encoding.factor
    return {
        "graph": graphs.store(archive, data.graph),
        "likelihood": likelihoods.store(problem.likelihood),
        "classes": None if classes is None else labels.store(archive, "data/classes", classes),
        "spread": problem.spread,
        "intercept": encoding.intercept,
        "coefficient_sd": encoding.width,
        "covariates": list(encoding.levels.items()),
    }


def restore(archive: Archive, entry: Json) -> Dataset:
    """The inverse of `store`."""
    graph, encoding = graphs.restore(archive, entry["graph"]), _encoding(archive, entry)
    n, width, classes = len(graph), len(encoding.names), entry["classes"]
    classes = None if classes is None else labels.restore(archive, "data/classes", classes)
    columns = 1 if classes is None or len(classes) == 2 else len(classes)
    order = archive.positions("data/order", n, "node")
    expect(np.array_equal(np.sort(order), np.arange(n)), "data/order is no order of the nodes")
    renumbered = (order != np.arange(n)).any()
    problem = Problem(
        topology=graph.topology.induced(order) if renumbered else graph.topology,
        likelihood=likelihoods.restore(entry["likelihood"]),
        nodes=archive.positions("data/nodes", n, "row"),
        y=archive.floats("data/values", "row", columns),
        size=archive.floats("data/sizes", "row"),
        design=archive.floats("data/design", "row", width),
        node_design=archive.floats("data/node_design", None, width),
        centre=archive.floats("data/centre", columns),
        spread=float(entry["spread"]),
    )
    expect(len(problem.node_design) in (1, n), "data/node_design has the wrong shape")
    return Dataset(graph, problem, order, encoding, classes)


def _encoding(archive: Archive, entry: Json) -> Encoding:
    levels = dict(entry["covariates"])
    count = sum(1 if categories is None else len(categories) - 1 for categories in levels.values())
    return Encoding(
        levels=levels,
        intercept=bool(entry["intercept"]),
        shift=archive.floats("data/covariate_shift", count),
        factor=archive.floats("data/covariate_factor", count),
        width=float(entry["coefficient_sd"]),
    )
