"""graphlearning's Poisson, Laplace and random-walk learners. Their scores are no probabilities."""

import pandas as pd
from graphlearning import ssl, utils
from numpy.typing import NDArray

from benchmarks.peers.entrants.validation import best
from benchmarks.peers.exchange import Task, serve


def classes(task: Task) -> pd.DataFrame:
    weights, shares = task.adjacency, utils.class_priors(task.labels[task.observed])
    learners = [
        ssl.poisson(weights),
        ssl.poisson_mbo(weights, shares),
        ssl.laplace(weights),
        ssl.laplace(weights, reweighting="poisson"),
        ssl.randomwalk(weights),
    ]

    def predict(learner: ssl.ssl, train: NDArray) -> NDArray:
        return learner.fit_predict(train, task.labels[train])

    return pd.DataFrame({"label": predict(best(task, learners, predict), task.observed)})


if __name__ == "__main__":
    serve("graphlearning", classes=classes)
