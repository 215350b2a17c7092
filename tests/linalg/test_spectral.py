from itertools import islice

import numpy as np
import pytest
from numpy.polynomial import Chebyshev
from numpy.testing import assert_allclose
from textbook import delaunay

from graphfield import graphs
from graphfield.linalg import chebyshev
from graphfield.linalg.blocks import by_blocks
from graphfield.linalg.density import SpectralDensity
from graphfield.linalg.lanczos import LeadingEigenvectors, extreme_eigenvalues

N = 400
LAPLACIAN = delaunay(N)[0].laplacian()
VALUES, VECTORS = np.linalg.eigh(LAPLACIAN.toarray())
BASIS = chebyshev.Shifted(LAPLACIAN, 0, VALUES[-1])


def dense(function):
    return VECTORS * function(VALUES) @ VECTORS.T


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-4)])
@pytest.mark.parametrize(
    "function", [np.ones_like, lambda x: np.exp(-3 * x), lambda x: (1 + 5 * x) ** -1.5]
)
def test_a_series_applies_the_function(function, dtype, tolerance):
    columns = noise(N, 19).astype(dtype)
    coefficients = chebyshev.series(function, BASIS, tolerance / 10, np.inf)
    found = by_blocks(lambda block: chebyshev.apply_series(BASIS, coefficients, block), columns)
    assert found.dtype == dtype
    assert_allclose(found, dense(function) @ columns, atol=tolerance)


def test_a_step_function_has_no_series():
    assert chebyshev.series(lambda x: 1.0 * (x < 1), BASIS, 1e-6, 1e-6) is None


@pytest.mark.parametrize("degree", [0, 1, 7])
def test_terms_are_chebyshev_polynomials(degree):
    def term(block):
        return next(islice(chebyshev.terms(BASIS, block), degree, None))

    expected = dense(Chebyshev.basis(degree, domain=[0, VALUES[-1]])) @ noise(N, 3)
    assert_allclose(by_blocks(term, noise(N, 3)), expected, atol=1e-10)


def test_extreme_eigenvalues():
    ends = extreme_eigenvalues(lambda x: LAPLACIAN @ x + 0.1 * x, noise(N), both=True)
    assert_allclose(ends, VALUES[[0, -1]] + 0.1, rtol=0.05)


def test_extreme_eigenvalues_when_there_are_few_distinct_ones():
    diagonal = np.resize([1.0, 2.0, 5.0], 30)
    assert_allclose(extreme_eigenvalues(diagonal.__mul__, noise(30), both=True), [1, 5])


def test_leading_eigenvectors_carry_on_when_more_are_asked_for():
    matrix = dense(lambda x: 1 / (0.1 + x))
    search = LeadingEigenvectors(matrix.__matmul__, N, most=40)
    for count in 5, 40:
        values, vectors = search.pairs(count)
        assert_allclose(values, 1 / (0.1 + VALUES[:count]), rtol=1e-4)
        assert_allclose(vectors.T @ vectors, np.eye(count), atol=1e-9)
        assert_allclose(matrix @ vectors, vectors * values, atol=1e-3)


def test_the_density_locates_the_eigenvalues_of_a_path():
    n, ranks = 20_000, np.array([1_000, 5_000, 10_000, 19_000])
    density = SpectralDensity(graphs.path(n).laplacian(), 4, np.random.default_rng(0))
    for degree in 64, 256:
        expected = 4 * np.sin(np.pi * ranks / (2 * n)) ** 2
        assert_allclose(density.eigenvalues(ranks, degree), expected, rtol=0.03)
