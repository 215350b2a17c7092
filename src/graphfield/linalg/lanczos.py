"""Extreme eigenvalues and eigenvectors of a symmetric matrix, from products with it."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh_tridiagonal

from graphfield.arrays import Array
from graphfield.linalg import tall

_BLOCK = 16


def extreme_eigenvalues(
    product: Callable[[Array], Array], start: Array, both: bool, steps: int = 0
) -> tuple[float, float]:
    """The least and the largest Ritz value, once the largest, or both, have stopped moving.

    A value can rest for a while below an eigenvector that the start nearly misses, so at least so
    many `steps` are taken.
    """
    vector, previous = start / np.linalg.norm(start), np.zeros_like(start)
    diagonal, beside = [], [0.0]
    ends, check = np.zeros(2), 12
    while True:
        image = product(vector) - beside[-1] * previous
        diagonal.append(vector @ image)
        image -= diagonal[-1] * vector
        beside.append(float(np.linalg.norm(image)))
        exhausted = beside[-1] <= 1e-9 * max(diagonal)
        if exhausted or len(diagonal) == check:
            last, ends = ends, eigh_tridiagonal(diagonal, beside[1:-1], eigvals_only=True)[[0, -1]]
            settled = np.abs(ends - last) <= np.array([0.05, 0.003]) * np.abs(ends)
            done = len(diagonal) >= steps and settled[1] and (settled[0] or not both)
            if exhausted or done:
                return float(ends[0]), float(ends[1])
            check += check // 2
        vector, previous = image / beside[-1], vector


class LeadingEigenvectors:
    """Block Lanczos with full reorthogonalisation, which carries on when more are asked for."""

    def __init__(self, product: Callable[[Array], Array], n: int, most: int) -> None:
        self._product = product
        capacity = (4 * most // _BLOCK + 12) * _BLOCK
        self._basis = np.empty((capacity, n)).T  # its pages cost nothing until they are written
        self._projected = np.zeros((capacity, capacity))
        start = product(np.random.default_rng(0).standard_normal((n, _BLOCK)))
        self._basis[:, :_BLOCK] = self._newest = tall.orthonormal(start)[0]
        self._size = 0

    def pairs(self, count: int) -> tuple[Array, Array]:
        """At most `count` converged eigenvalues, largest first, and their vectors as columns."""
        target, room = max(2 * count + 2 * _BLOCK, self._size), len(self._projected) - 2 * _BLOCK
        while True:
            while self._size < target and self._size <= room:
                self._extend()
            size = self._size
            values, vectors = np.linalg.eigh(self._projected[:size, :size])
            values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
            residual = self._projected[size : size + _BLOCK, :size] @ vectors
            good = int(np.cumprod(np.linalg.norm(residual, axis=0) < 1e-3 * values).sum())
            if good == count or size > room:
                return values[:good], tall.times(self._basis[:, :size], vectors[:, :good].copy())
            target = size + max(2 * _BLOCK, count - good)

    def _extend(self) -> None:
        first, end = self._size, self._size + _BLOCK
        image = self._product(self._newest)
        for start in (max(first - _BLOCK, 0), 0):  # the recurrence, then what rounding left
            overlap = tall.inner(self._basis[:, start:end], image)
            image -= tall.times(self._basis[:, start:end], overlap)
            self._projected[start:end, first:end] += overlap
        self._newest, self._projected[end : end + _BLOCK, first:end] = tall.orthonormal(image)
        self._basis[:, end : end + _BLOCK] = self._newest
        self._size = end
