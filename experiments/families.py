"""Growing graphs of one dimension r, each with a function of known smoothness."""

from dataclasses import dataclass
from functools import cache, reduce
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.fft import idctn

import graphfield as gf


class Family(Protocol):
    """Graphs by their size n. A random one may keep fewer than n nodes."""

    name: str
    r: float
    sizes: tuple[int, ...]

    def graph(self, n: int) -> gf.Graph: ...

    def eigenvalues(self, n: int) -> NDArray:
        """Return those of the Laplacian, ascending from exactly 0."""

    def truth(self, n: int, beta: float) -> NDArray:
        """Return a function that is only just β-smooth."""


@dataclass(frozen=True)
class Lattice:
    """Paths and grids, whose eigenvectors are the cosines of the DCT."""

    name: str
    r: int
    sizes: tuple[int, ...] = (256, 1024, 4096)

    def graph(self, n: int) -> gf.Graph:
        return _grid(self._shape(n))

    def eigenvalues(self, n: int) -> NDArray:
        return np.sort(self._spectrum(n))

    def truth(self, n: int, beta: float) -> NDArray:
        ranks = self._spectrum(n).argsort(kind="stable").argsort()
        coefficients = gf.theory.smooth_coefficients(n, beta, self.r)[ranks]
        return np.sqrt(n) * idctn(coefficients.reshape(self._shape(n)), norm="ortho").ravel()

    def _shape(self, n: int) -> tuple[int, ...]:
        return (round(n ** (1 / self.r)),) * self.r

    def _spectrum(self, n: int) -> NDArray:
        axes = [4 * np.sin(np.pi * np.arange(side) / (2 * side)) ** 2 for side in self._shape(n)]
        return reduce(np.add.outer, axes).ravel()


@dataclass(frozen=True)
class SmallWorld:
    """The paper's rewired ring, with the mean dimension of fifty draws of its size."""

    name: str = "small world"
    r: float = 1.5
    sizes: tuple[int, ...] = (128, 256, 512, 1024)

    def graph(self, n: int) -> gf.Graph:
        return _small_world(n, 0.25)

    def eigenvalues(self, n: int) -> NDArray:
        return np.append(0, np.linalg.eigvalsh(self.graph(n).laplacian().toarray())[1:])

    def truth(self, n: int, beta: float) -> NDArray:
        return gf.theory.smooth_function(self.graph(n), beta, self.r)


# A graph keeps its eigenvectors and orderings, which all fits on it can then share.
_grid = cache(lambda shape: gf.graphs.grid(*shape))
_small_world = cache(gf.graphs.small_world)

PATH, GRID = Lattice("path", 1), Lattice("grid", 2)
FAMILIES: tuple[Family, ...] = (PATH, GRID, SmallWorld())
