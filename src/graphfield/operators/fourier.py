"""Functions of the Laplacian of a grid or a torus, by the DCT or the FFT."""

from functools import reduce
from itertools import product

import numpy as np
from scipy import fft

from graphfield.arrays import Array, Indices
from graphfield.graph.lattice import Lattice, find_lattice
from graphfield.graph.topology import LaplacianKind, Topology
from graphfield.linalg.threads import thread_count
from graphfield.operators.base import Operator, Recent
from graphfield.priors.spectra import Spectrum


def has_fourier_basis(topology: Topology, kind: LaplacianKind) -> bool:
    """A grid's degrees differ at its edges, so there the DCT serves only one Laplacian."""
    lattice = topology.shared(find_lattice)
    return lattice is not None and (lattice.periodic or kind == "combinatorial")


class FourierOperator(Operator):
    """Exact for every g, in n log n time."""

    def __init__(self, topology: Topology, kind: LaplacianKind, observed: Indices) -> None:
        super().__init__(topology, kind, observed)
        lattice = topology.shared(find_lattice)
        assert lattice is not None
        self._lattice: Lattice = lattice
        weight = lattice.weight if kind == "combinatorial" else 0.5 / len(lattice.shape)
        self._axes = tuple(range(len(lattice.shape)))
        turn = np.pi if lattice.periodic else np.pi / 2
        axes = [4 * np.sin(turn * np.arange(length) / length) ** 2 for length in lattice.shape]
        self._eigenvalues: Array = weight * reduce(np.add.outer, axes)
        self._tables = Recent(2)

    def traces(self, g: Spectrum) -> Array:
        return np.array([self._spectrum(g).sum()])

    def diagonal(self, g: Spectrum, nodes: Indices | None = None) -> Array:
        nodes = np.arange(self.topology.n) if nodes is None else nodes
        return self._entries(g, nodes, nodes)

    def block(self, g: Spectrum, tolerance: float = 0.0) -> Array:
        return self._entries(g, self.observed[:, None], self.observed)

    def extremes(self, g: Spectrum) -> tuple[float, float]:
        return 0.0, float(self._spectrum(g).max())

    @property
    def slowest(self) -> float:
        return float(self._eigenvalues.ravel()[1:].min())

    def modes(self, count: int) -> tuple[Array, Array]:
        least = np.argsort(self._eigenvalues, axis=None, kind="stable")[1 : count + 1]
        shape = self._lattice.shape
        vectors = np.ones((1, len(least)))
        for length, k in zip(shape, np.unravel_index(least, shape), strict=True):
            j = np.arange(length)[:, None]
            if self._lattice.periodic:  # Hartley's real basis, cos + sin
                axis = np.cos(2 * np.pi * (k * j % length) / length - np.pi / 4)
            else:
                axis = np.cos(np.pi * k * (j + 0.5) / length)
            axis /= np.linalg.norm(axis, axis=0)
            vectors = (vectors[:, None] * axis).reshape(-1, len(least))
        return self._eigenvalues.flat[least], vectors

    def _apply(self, g: Spectrum, columns: Array) -> Array:
        shape, spectrum = self._lattice.shape, self._spectrum(g)[..., None].astype(columns.dtype)
        images, how = columns.reshape(*shape, -1), {"axes": self._axes, "workers": thread_count()}
        if self._lattice.periodic:
            half = spectrum[..., : shape[-1] // 2 + 1, :]
            images = fft.irfftn(half * fft.rfftn(images, **how), shape, **how)
        else:
            images = fft.idctn(spectrum * fft.dctn(images, **how), overwrite_x=True, **how)
        return np.asarray(images.reshape(columns.shape))

    def _spectrum(self, g: Spectrum) -> Array:
        """g at every frequency, with zero at the level."""
        return np.append(0.0, g(self._eigenvalues.ravel()[1:])).reshape(self._lattice.shape)

    def _table(self, g: Spectrum) -> Array:
        """The kernel by offset, on the torus itself or on the one that unfolds the grid."""
        if self._lattice.periodic:
            return np.asarray(fft.ifftn(self._spectrum(g)).real)
        # The images cancel the highest frequency of each axis, so any finite value serves there.
        padded = np.pad(self._spectrum(g), (0, 1))
        return np.asarray(fft.idctn(padded, type=1))

    def _entries(self, g: Spectrum, rows: Indices, columns: Indices) -> Array:
        """Entries by the method of images: a grid's edges are mirrors."""
        table, shape = self._tables.get(g, lambda: self._table(g)), self._lattice.shape
        places = np.unravel_index(rows, shape), np.unravel_index(columns, shape)
        offsets = [
            [abs(i - j)]
            if self._lattice.periodic
            else [abs(i - j), length - abs(length - 1 - i - j)]
            for i, j, length in zip(*places, shape, strict=True)
        ]
        return np.asarray(sum(table[image] for image in product(*offsets)))
