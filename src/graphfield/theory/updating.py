"""The error of Gaussian-process regression, updated as observations arrive."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from graphfield.arrays import Array, Indices

BLOCK = 128
"""Nodes per update: enough for matrix products at full speed, with a negligible factorisation."""


@dataclass(frozen=True)
class DenseModel:
    """A prior covariance and a noise variance."""

    covariance: Array
    noise_variance: float


def running_errors(student: DenseModel, teacher: DenseModel | None, batches: Indices) -> Array:
    """Return the mean squared error over the nodes after each row of counts in `batches`.

    Observations at nodes X, repeated m times, have the gain G = P[:, X] (P[X, X] + σ²/m)⁻¹, and
    take the student's covariance P to P − G P[X, :]. If a teacher makes the data, with noise τ²,
    the covariance E of the error goes from the teacher's prior to

        E − G E[X, :] − E[:, X] Gᵀ + G (E[X, X] + τ²/m) Gᵀ.

    >>> running_errors(DenseModel(np.eye(2), 1.0), None, np.array([[1, 0], [2, 1]])).round(9)
    array([0.75 , 0.375])
    """
    believed = np.array(student.covariance, dtype=float, order="F")
    actual = believed if teacher is None else np.array(teacher.covariance, dtype=float, order="F")
    floor = BLOCK * np.finfo(float).eps * believed.diagonal().max()
    errors = np.empty(len(batches))
    for index, counts in enumerate(batches):
        observed = np.flatnonzero(counts)
        for start in range(0, len(observed), BLOCK):
            nodes = observed[start : start + BLOCK]
            innovation = _innovation(believed, nodes, student.noise_variance / counts[nodes])
            # Pivoting drops the nodes that noise-free data have already determined.
            if innovation.diagonal().max() <= floor:
                continue
            factor, pivots, rank, _ = lapack.dpstrf(innovation, tol=floor, lower=True)
            nodes, factor = nodes[pivots[:rank] - 1], factor[:rank, :rank]
            root = blas.dtrsm(1.0, factor, believed[:, nodes], side=1, lower=True, trans_a=True)
            _subtract_product(believed, root, root)
            if teacher is not None:
                gain = blas.dtrsm(1.0, factor, root, side=1, lower=True)
                spread = _innovation(actual, nodes, teacher.noise_variance / counts[nodes])
                half = actual[:, nodes] - gain @ spread / 2
                _subtract_product(actual, gain, half)
                _subtract_product(actual, half, gain)
        variances = actual.diagonal()
        errors[index] = np.where(variances > 0, variances, 0).mean()
    return errors


def _innovation(covariance: Array, nodes: Indices, noise_variances: Array) -> Array:
    """Return the covariance of the observations at `nodes`."""
    return np.asarray(covariance[np.ix_(nodes, nodes)] + np.diag(noise_variances))


def _subtract_product(matrix: Array, left: Array, right: Array) -> None:
    """Subtract left · rightᵀ from a Fortran-ordered matrix, in place."""
    blas.dgemm(-1.0, left, right, 1.0, matrix, trans_b=True, overwrite_c=True)
