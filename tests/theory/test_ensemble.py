import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from scipy import stats

from graphfield.theory import Ensemble


def test_degree_laws():
    assert Ensemble([0, 0, 0, 1, 0]) == Ensemble(pd.Series({3: 1.0})) == Ensemble.regular(3)
    poisson = Ensemble.poisson(40).law
    assert_allclose(poisson, stats.poisson.pmf(range(len(poisson)), 40))
    assert_allclose(Ensemble.power_law(2.5, 1, 30).law, stats.zipfian.pmf(range(31), 2.5, 30))


def test_a_sample_is_a_simple_graph_with_the_given_degrees():
    law = [0.1, 0.2, 0, 0.4, 0.3]
    adjacency = Ensemble(law).sample(5001, seed=3).adjacency
    assert (adjacency != adjacency.T).nnz == 0
    assert set(adjacency.data) == {1}
    assert not adjacency.diagonal().any()
    assert_allclose(np.bincount(np.diff(adjacency.indptr)) / 5001, law, atol=0.005)
