"""Cross-validation, for the libraries that leave tuning to the user."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from benchmarks.peers.exchange import Task

Choice = TypeVar("Choice")

_FOLDS, _ENOUGH = 5, 1000


def best(
    task: Task, choices: Iterable[Choice], predict: Callable[[Choice, NDArray], NDArray]
) -> Choice:
    """Return the choice with the least squared error, or the fewest wrong labels, in five folds.

    `predict` takes a choice and the nodes to train on, and returns a value for every node. One
    fold is enough if it holds a thousand nodes.
    """
    observed, y = task.observed, task.y
    folds = np.array_split(np.random.default_rng(0).permutation(observed), _FOLDS)
    folds = folds[:1] if len(folds[0]) >= _ENOUGH else folds

    def loss(choice: Choice) -> float:
        misses = np.concatenate(
            [predict(choice, np.setdiff1d(observed, fold))[fold] - y[fold] for fold in folds]
        )
        return np.mean(misses != 0 if task.kind == "classes" else misses**2)

    return min(choices, key=loss)
