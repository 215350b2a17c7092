"""scikit-learn's label spreading, with the graph as its kernel."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.semi_supervised import LabelSpreading

from benchmarks.peers.entrants.validation import best
from benchmarks.peers.exchange import Task, serve

CLAMPINGS = 0.2, 0.5, 0.8, 0.9, 0.95, 0.99


def classes(task: Task) -> pd.DataFrame:
    ids = np.arange(len(task.y))

    def fit(alpha: float, train: NDArray) -> LabelSpreading:
        model = LabelSpreading(lambda *_: task.adjacency, alpha=alpha, max_iter=2000)
        return model.fit(ids[:, None], np.where(np.isin(ids, train), task.labels, -1))

    alpha = best(task, CLAMPINGS, lambda alpha, train: fit(alpha, train).transduction_)
    model = fit(alpha, task.observed)
    chances = pd.DataFrame(model.label_distributions_, columns=model.classes_).add_prefix("p_")
    return chances.assign(label=model.transduction_)


if __name__ == "__main__":
    serve("scikit-learn", classes=classes)
