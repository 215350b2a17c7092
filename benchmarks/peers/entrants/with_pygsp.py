"""PyGSP's Tikhonov regression and classification. They give no uncertainty."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pygsp import graphs, learning

from benchmarks.peers.entrants.validation import best
from benchmarks.peers.exchange import Task, serve

PENALTIES = np.geomspace(0.01, 100, 9)


def answer(task: Task) -> pd.DataFrame:
    graph, level = graphs.Graph(task.adjacency), np.nanmean(task.y)

    def predict(tau: float, train: NDArray) -> NDArray:
        mask = np.zeros(graph.n_vertices, bool)
        mask[train] = True
        if task.kind == "classes":
            return learning.classification_tikhonov(graph, task.labels, mask, tau).argmax(axis=1)
        return level + learning.regression_tikhonov(graph, task.y - level, mask, tau)

    estimate = predict(best(task, PENALTIES, predict), task.observed)
    return pd.DataFrame({"label" if task.kind == "classes" else "mean": estimate})


if __name__ == "__main__":
    serve("pygsp", regression=answer, classes=answer)
