"""What holds on any small graph."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import graphfield as gf
from graphfield.priors import BYM2, Besag, Matern

POSITIVE = st.floats(0.2, 5)
PRIORS = st.one_of(
    st.builds(
        Matern,
        st.integers(1, 3),
        POSITIVE,
        POSITIVE,
        st.sampled_from(["combinatorial", "normalized"]),
        st.sampled_from(["component", "global", "local"]),
    ),
    st.builds(Besag, POSITIVE),
    st.builds(BYM2, POSITIVE, st.floats(0, 1)),
)


@st.composite
def surveys(draw):
    """Random weights, often with islands and several components, and values at some nodes."""
    n, rng = draw(st.integers(2, 14)), np.random.default_rng(draw(st.integers(0, 2**32)))
    upper = np.triu(rng.uniform(0.1, 4, (n, n)) * (rng.random((n, n)) < draw(st.floats(0, 1))), 1)
    nodes = draw(st.lists(st.integers(0, n - 1), min_size=2, max_size=20))
    return upper + upper.T, pd.Series(rng.standard_normal(len(nodes)), nodes)


@given(surveys(), PRIORS, POSITIVE)
def test_the_engines_agree(survey, prior, noise_sd):
    dense, sparse, krylov = (
        gf.fit(*survey, prior=prior, noise_sd=noise_sd, engine=engine)
        for engine in ("dense", "sparse", "krylov")
    )
    for other, mean_error, sd_error in (sparse, 1e-6, 1e-6), (krylov, 0.02, 0.12):
        assert_allclose((other.mean - dense.mean) / dense.sd, 0, atol=mean_error)
        assert_allclose(other.sd, dense.sd, rtol=sd_error)
        assert_allclose(other.log_evidence, dense.log_evidence, atol=mean_error)


@given(surveys(), PRIORS, POSITIVE)
def test_an_observation_never_raises_a_variance(survey, prior, noise_sd):
    adjacency, y = survey
    fewer, more = (
        gf.fit(adjacency, rows, prior=prior, noise_sd=noise_sd, intercept=False)
        for rows in (y.iloc[:-1], y)
    )
    assert (more.sd <= fewer.sd * (1 + 1e-9)).all()


@settings(max_examples=8)
@given(surveys(), st.floats(1e-6, 1e6), st.floats(1e-3, 1e3))
def test_relabelling_and_rescaling_change_nothing(survey, unit, weight):
    adjacency, y = survey
    plain = gf.fit(adjacency, y)
    moved = gf.fit(weight * adjacency[::-1, ::-1], unit * y.set_axis(len(adjacency) - 1 - y.index))
    assert_allclose((moved.mean[::-1] / unit - plain.mean) / plain.sd, 0, atol=0.02)
    assert_allclose(moved.sd[::-1] / unit, plain.sd, rtol=0.02)


VALUES = st.one_of(
    st.lists(st.floats(), min_size=20, max_size=20),
    st.lists(st.integers(0, 3), min_size=20, max_size=20),
    st.lists(st.integers(0, 10**9), min_size=20, max_size=20),
)


@given(surveys(), VALUES, st.sampled_from(["auto", *gf.likelihoods.NAMES]))
def test_a_result_is_finite_or_the_input_is_refused(survey, values, likelihood):
    adjacency, y = survey
    y = pd.Series(values[: len(y)], y.index)
    trials = {"trials": 10**9} if likelihood == "binomial" else {}
    try:
        found = gf.fit(adjacency, y, likelihood=likelihood, prior=Matern(2), **trials)
    except gf.InputError:
        return
    assert np.isfinite(found.to_frame().select_dtypes("float")).all(axis=None)
    assert np.isfinite(found.log_evidence)
