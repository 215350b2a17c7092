"""Which engine is taken, and what it costs to find out."""

import subprocess
import sys

import numpy as np
import pytest
import textbook
from scipy import spatial

import graphfield as gf
from graphfield.engines.choice import Chooser
from graphfield.priors import Diffusion, Matern
from graphfield.priors.base import Setting


def choose(graph, prior, name="auto"):
    kernel = prior.kernel(Setting(graph.topology))
    return Chooser(name, 60)(graph.topology, np.arange(0, len(graph), 2), kernel)


@pytest.mark.parametrize(
    ("graph", "prior", "name"),
    [
        (lambda: textbook.delaunay(300)[0], Matern(2, 3, 1), "dense"),
        (lambda: textbook.delaunay(5_000)[0], Matern(2, 3, 1), "sparse"),
        (lambda: textbook.delaunay(20_000)[0], Diffusion(3, 1), "krylov"),
        (lambda: gf.graphs.poisson(30_000, 6, seed=0), Matern(2, 3, 1), "krylov"),
    ],
    ids=["small", "mesh", "no precision", "expander"],
)
def test_auto_takes_the_engine_that_suits(graph, prior, name):
    assert choose(graph(), prior).name == name


def test_few_observations_in_a_volume_are_not_worth_a_factor():
    cells = spatial.Delaunay(np.random.default_rng(0).random((30_000, 3))).simplices
    topology = gf.graphs.mesh(np.vstack([cells[:, :3], cells[:, 1:], cells[:, [0, 1, 3]]])).topology
    kernel = Matern(2, 5, 1).kernel(Setting(topology))
    assert Chooser("auto", 60)(topology, np.arange(10), kernel).name == "krylov"


def test_the_sparse_engine_names_the_priors_that_it_takes():
    with pytest.raises(gf.InputError, match="polynomial in L"):
        choose(gf.graphs.ring(9), Diffusion(3, 1), "sparse")


def test_a_small_fit_needs_no_compiler():
    script = """
import sys, numpy as np, graphfield as gf
points = np.random.default_rng(0).random((325, 2))
gf.fit(gf.graphs.knn(points, 4), np.sin(9 * points[:, 0]) + points[::-1, 1]).to_frame()
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
