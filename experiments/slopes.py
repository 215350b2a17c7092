"""How a root mean square falls with the size of the graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Decay:
    """Independent draws of a squared distance, with a row for each size."""

    sizes: Sequence[int]
    squares: NDArray

    @property
    def rms(self) -> NDArray:
        return np.sqrt(self.squares.mean(axis=1))

    @property
    def slope(self) -> float:
        """The least-squares slope of log rms against log size."""
        return float(self._contrast @ np.log(self.rms))

    @property
    def se(self) -> float:
        """The slope's standard error, by the delta method."""
        variances = self.squares.var(axis=1, ddof=1) / self.squares.shape[1]
        return float(np.sqrt(self._contrast**2 @ (variances / (4 * self.rms**4))))

    def without_smallest(self) -> "Decay":
        return Decay(self.sizes[1:], self.squares[1:])

    @property
    def _contrast(self) -> NDArray:
        centred = np.log(self.sizes) - np.log(self.sizes).mean()
        return centred / (centred @ centred)

    def __str__(self) -> str:
        return f"{self.slope:.2f} ± {self.se:.2f}".replace("-", "−")


def minimax_slope(beta: float, r: float) -> float:
    return -beta / (2 * beta + r)
