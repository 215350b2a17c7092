"""A saved or pickled posterior answers as the original did."""

import datetime
import pickle
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import textbook
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import stats

import graphfield as gf
from graphfield.priors import BYM2, Diffusion, Matern, Power, RandomWalk, Spectral

GRAPH = textbook.archipelago(15)
N, FIXED = len(GRAPH), Matern(2, 3, 1)
_rng = np.random.default_rng(0)
SEEN = np.arange(N) % 3 > 0
NUMBERS = np.where(SEEN, _rng.normal(size=N), np.nan)
COUNTS = np.where(SEEN, _rng.poisson(3, N), np.nan)
COVARIATES = pd.DataFrame({"age": _rng.normal(size=N), "soil": _rng.choice(list("xyz"), N)})


def labels(*names):
    return {node: names[node // 3 % len(names)] for node in np.flatnonzero(SEEN)}


def decay(eigenvalues):
    return 1 / (1 + eigenvalues**2)


FITS = {
    "automatic": {"y": NUMBERS, "covariates": COVARIATES},
    "by row": {
        "y": pd.Series([1.2, 0.4, 2.2, 1.9, 0.1], [0, 0, 3, 3, 7]),
        "covariates": np.array([[0.0], [1], [0], [2], [5]]),
        "noise_sd": [0.1, 0.2, 0.3, 0.4, 0.5],
        "prior": FIXED,
    },
    "sparse": {"y": NUMBERS, "prior": Matern(2), "engine": "sparse", "noise_sd": stats.expon()},
    "krylov": {"y": NUMBERS, "prior": Diffusion(2, 1), "noise_sd": 0.3, "engine": "krylov"},
    "empirical": {"y": NUMBERS, "prior": RandomWalk(), "inference": "empirical"},
    "published": {"y": NUMBERS, "prior": Power.published(r=2), "intercept": False},
    "own spectrum": {"y": NUMBERS, "prior": Spectral(decay), "noise_sd": 0.3},
    "no field": {"y": NUMBERS, "prior": BYM2(1, 0), "noise_sd": 0.3},
    "no data": {"y": None, "prior": FIXED, "noise_sd": 0.3},
    "poisson": {"y": COUNTS, "exposure": np.linspace(1, 2, N), "prior": BYM2()},
    "negative binomial": {"y": COUNTS, "likelihood": "negative_binomial", "prior": FIXED},
    "binomial": {"y": COUNTS, "trials": 12, "prior": FIXED},
    "probit": {"y": labels(False, True), "likelihood": "probit", "prior": FIXED},
    "classes": {"y": labels("oak", "elm", "åsh"), "prior": Matern(2)},
    "mcmc": {"y": NUMBERS, "prior": FIXED, "covariates": COVARIATES, "inference": "mcmc"},
}


def reloaded(posterior, folder):
    posterior.save(folder / "fit.gf")
    return gf.load(folder / "fit.gf")


def assert_same(copy, original):
    for name in "hyperparameters", "coefficients":
        assert_frame_equal(getattr(copy, name), getattr(original, name), check_exact=True)
    for name in "to_frame", "loo":
        assert_frame_equal(getattr(copy, name)(), getattr(original, name)(), check_exact=True)
    assert copy.summary() == original.summary()
    assert copy.log_bayes_factor == original.log_bayes_factor
    assert_array_equal(copy.exceedance(0.4), original.exceedance(0.4))
    assert_allclose(copy.sample(3, seed=0), original.sample(3, seed=0), atol=1e-7)
    assert list(copy.suggest(2)) == list(original.suggest(2))


@pytest.mark.parametrize("name", FITS)
def test_a_copy_answers_alike(name, tmp_path):
    original = gf.fit(GRAPH, **FITS[name])
    pickled = pickle.loads(pickle.dumps(original))
    assert_same(reloaded(original, tmp_path), original)
    assert_same(pickled, original)


def test_a_copy_predicts_forecasts_and_saves_again(tmp_path):
    original = gf.fit(GRAPH, NUMBERS, covariates=COVARIATES, prior=FIXED)
    copy, new = reloaded(original, tmp_path), pd.DataFrame({"age": [3.0], "soil": ["z"]})
    assert_frame_equal(copy.predict([4], new), original.predict([4], new))
    assert_allclose(copy.forecast([5]), original.forecast([5]))
    copy.save(tmp_path / "again.gf")
    assert (tmp_path / "again.gf").read_bytes() == (tmp_path / "fit.gf").read_bytes()


def test_a_new_process_rebuilds_the_sparse_factor(tmp_path):
    original = gf.fit(gf.graphs.ring(6), [0.3, 0.9, None, 0.4, -0.2, -0.8], engine="sparse")
    original.save(tmp_path / "fit.gf")
    script = (
        "import pickle, sys, graphfield as gf; p = gf.load('fit.gf');"
        "pickle.dump((p.to_frame(), p.loo(), p.sample(3, seed=0)), sys.stdout.buffer)"
    )
    frame, loo, draws = pickle.loads(
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    )
    assert_frame_equal(frame, original.to_frame())
    assert_frame_equal(loo, original.loo())
    assert_allclose(draws, original.sample(3, seed=0))


def test_a_large_graph_keeps_its_order(tmp_path):
    graph = textbook.delaunay(20_000)[0]
    original = gf.fit(graph, {5: 1.0, 900: 2.0}, prior=Matern(1, 3, 1), noise_sd=0.1)
    copy = reloaded(original, tmp_path)
    assert_array_equal(copy.mean, original.mean)
    assert_allclose(copy.sample(1), original.sample(1))


@pytest.mark.parametrize(
    "ids",
    [
        ["01", "1", "=A1"],
        [2**62, -1, 7],
        [0.5, 1.5, 2.0],
        [1, "1x", (2, "b")],
        [(0, 0), (0, 1), (1, 1)],
        pd.date_range("2020-01-01", periods=3),
        pd.date_range("2020-01-01", periods=3, tz="UTC"),
        [datetime.date(2020, 1, day) for day in (1, 2, 3)],
    ],
)
def test_ids_keep_their_types(ids, tmp_path):
    graph = gf.Graph(gf.graphs.path(3).adjacency, nodes=ids)
    copy = reloaded(gf.fit(graph, [0.1, None, 0.7], prior=FIXED, noise_sd=1), tmp_path)
    assert [(type(x), x) for x in copy.graph.nodes] == [(type(x), x) for x in graph.nodes]
    assert_array_equal(copy.predict([ids[1]])["mean"], copy.mean[1])


def test_a_map_keeps_its_polygons(tmp_path):
    geopandas, shapely = pytest.importorskip("geopandas"), pytest.importorskip("shapely")
    areas = geopandas.GeoDataFrame(geometry=shapely.box(range(3), 0, range(1, 4), 1), crs=4326)
    original = gf.fit(areas, [0.1, None, 0.7], prior=FIXED, noise_sd=1)
    graph = reloaded(original, tmp_path).graph
    assert list(graph.geometry) == list(areas.geometry)
    assert graph.geometry.crs == areas.crs
    assert graph.notes == original.graph.notes
    assert_array_equal(graph.positions, original.graph.positions)


@pytest.mark.parametrize(
    ("function", "engine"),
    [
        (lambda x: (1e-3 + x) ** -1.5, "dense"),
        (lambda x: np.exp(-x), "krylov"),
        (lambda x: x < 2.5, "dense"),
        (lambda x: np.divide(1, x, out=np.zeros_like(x), where=x > 0), "dense"),
        (lambda x: np.sqrt(20 - x), "dense"),
    ],
)
def test_the_users_own_spectrum_is_saved_as_numbers(function, engine, tmp_path):
    prior = Spectral(function, amplitude=1, normalize="global")
    original = gf.fit(GRAPH, NUMBERS, prior=prior, noise_sd=0.3, engine=engine)
    assert_same(reloaded(original, tmp_path), original)


@dataclass(frozen=True)
class Steep(gf.likelihoods.Logistic):
    def log_probability(self, eta):
        return super().log_probability(2 * eta)

    def latent(self, probability):
        return super().latent(probability) / 2


def test_the_users_own_link_pickles_but_leaves_a_file_untouched(tmp_path):
    likelihood = gf.likelihoods.Bernoulli(Steep())
    original = gf.fit(GRAPH, labels("a", "b"), likelihood=likelihood, prior=FIXED)
    (tmp_path / "fit.gf").write_text("before")
    with pytest.raises(gf.InputError, match=r"your own Steep.*pickle"):
        original.save(tmp_path / "fit.gf")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]
    assert_same(pickle.loads(pickle.dumps(original)), original)


def test_ids_that_no_file_can_hold_are_refused(tmp_path):
    graph = gf.Graph(gf.graphs.path(2).adjacency, nodes=[frozenset("a"), frozenset("b")])
    with pytest.raises(gf.InputError, match="frozenset"):
        gf.fit(graph, None, prior=FIXED).save(tmp_path / "fit.gf")
    assert not list(tmp_path.iterdir())
