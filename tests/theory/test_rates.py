import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import graphfield as gf
from graphfield.theory import contraction_rate, smooth_function, sobolev_norm

Y = [1, 0.5, -0.2, 0.3, -0.8]


def test_reference_norm():
    assert sobolev_norm(gf.graphs.path(5), Y, 1, 1) ** 2 == pytest.approx(11.404)


def test_values_may_be_keyed_by_id():
    graph = nx.relabel_nodes(nx.path_graph(5), dict(enumerate("daebc")))
    f = dict(sorted(zip("daebc", Y, strict=True)))
    assert sobolev_norm(graph, f, 1, 1) ** 2 == pytest.approx(11.404)


@given(st.integers(2, 30), st.integers(1, 4) | st.floats(0.1, 4), st.floats(1, 3))
def test_norm_on_a_path_matches_its_cosine_series(n, beta, r):
    i = np.arange(1, n)
    psi = np.sqrt(2) * np.cos(np.pi * np.outer(np.arange(n) + 0.5, i) / n)
    eigenvalues = 4 * np.sin(np.pi * i / (2 * n)) ** 2
    coefficients = (-1) ** i * i ** -(beta / r + 0.5)
    f = smooth_function(gf.graphs.path(n), beta, r)
    assert_allclose(f, psi @ coefficients, atol=1e-10)
    square = 9 + (1 + (n ** (2 / r) * eigenvalues) ** beta) @ coefficients**2
    assert sobolev_norm(gf.graphs.path(n), f + 3, beta, r) ** 2 == pytest.approx(square)


def test_a_smooth_function_is_only_just_smooth():
    paths = [gf.graphs.path(n) for n in (100, 200, 400)]
    squares = [sobolev_norm(path, smooth_function(path, 1, 1), 1, 1) ** 2 for path in paths]
    assert_allclose(np.diff(squares), np.pi**2 * np.log(2), rtol=0.01)


def test_a_whole_smoothness_needs_no_dense_matrix():
    n = 10**6
    f = np.sqrt(2) * np.cos(np.pi * (np.arange(n) + 0.5) / n)
    assert sobolev_norm(gf.graphs.path(n), f, 1, 1) ** 2 == pytest.approx(1 + np.pi**2, rel=1e-5)


@pytest.mark.parametrize(
    ("r", "beta", "slope"), [(1, 1, -0.333), (1, 2, -0.400), (2, 1, -0.250), (2, 2, -0.333)]
)
def test_reference_rates(r, beta, slope):
    rates = contraction_rate([10, 100], beta, r)
    assert np.log10(rates[1] / rates[0]) == pytest.approx(slope, abs=5e-4)
