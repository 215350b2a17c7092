import math
import pickle

import numpy as np
import pytest
from scipy import integrate, stats

import graphfield as gf
from graphfield import hyperpriors
from graphfield.priors import (
    BYM2,
    Besag,
    Diffusion,
    Exponential,
    Matern,
    Power,
    RandomWalk,
    Spectral,
)
from graphfield.priors.base import Setting

PATH = gf.graphs.path(5)


@pytest.mark.parametrize(
    ("prior", "arguments", "cause"),
    [
        (Matern, {"nu": 0}, "nu is 0, but it must be positive"),
        (Matern, {"lengthscale": math.inf}, "lengthscale is inf"),
        (Matern, {"amplitude": math.nan}, "amplitude is nan"),
        (Matern, {"nu": "2"}, "Give a number"),
        (Matern, {"nu": stats.norm(2)}, r"distribution on \(-inf, inf\)"),
        (Matern, {"nu": stats.poisson(2)}, "frozen continuous"),
        (Matern, {"nu": stats.expon}, "frozen continuous"),
        (Matern, {"laplacian": "symmetric"}, "'combinatorial' or 'normalized'"),
        (Diffusion, {"time": -1}, "time is -1"),
        (Diffusion, {"normalize": "none"}, "'component', 'global' or 'local'"),
        (RandomWalk, {"a": 1.5}, "at least 2"),
        (RandomWalk, {"p": -1}, "at least 0"),
        (Besag, {"amplitude": 0}, "amplitude is 0"),
        (BYM2, {"mixing": 1.2}, "at most 1"),
        (BYM2, {"mixing": stats.expon()}, "at most 1"),
        (Power, {"alpha": -1}, "alpha is -1"),
        (Exponential, {"r": stats.expon()}, "property of the graph"),
        (Spectral, {"function": 2}, "function of the eigenvalues"),
    ],
)
def test_bad_parameters_are_named(prior, arguments, cause):
    with pytest.raises(gf.InputError, match=cause):
        prior(**arguments)


@pytest.mark.parametrize(
    ("prior", "cause"),
    [
        (Matern(nu=2, amplitude=1), "fix lengthscale"),
        (Matern(lengthscale=2, amplitude=1), "fix its smoothness"),
        (Power.published(r=1), "fix c"),
        (Spectral(lambda x: 1 - x, 1), "finite and non-negative"),
        (Spectral(lambda x: 1 / x, 1), "gives inf at 0"),
        (Spectral(np.zeros_like, 1), "no variance"),
    ],
)
def test_priors_without_a_covariance(prior, cause):
    with pytest.raises(gf.InputError, match=cause):
        prior.covariance(PATH)


def test_a_covariance_that_cannot_fit_in_memory_is_refused():
    with pytest.raises(gf.InputError, match=r"1,000,000 nodes needs about .* GB"):
        Besag(1).covariance(gf.graphs.path(10**6))


def test_priors_are_values():
    prior = Matern(2, 3.0)
    assert pickle.loads(pickle.dumps(prior)) == prior != prior.at({"amplitude": 1})
    assert list(prior.hyperpriors(Setting(PATH.topology))) == ["amplitude"]


@pytest.mark.parametrize("r", [1, 2, 2.3])
def test_a_free_alpha_makes_the_power_whole(r):
    variants = Power().variants(Setting(PATH.topology, spread=7, dimension=lambda: r))
    powers = sorted(variant.alpha + r / 2 for variant in variants)
    assert powers == pytest.approx(r // 2 + np.array([1, 2, 3]))
    assert {(variant.r, variant.scale) for variant in variants} == {(r, 7)}


@pytest.mark.parametrize(
    ("hyperprior", "law"),
    [
        (hyperpriors.LogNormal(2, 0.7, floor=1), stats.lognorm(0.7, loc=1, scale=2)),
        (hyperpriors.Exponential(3), stats.expon(scale=3)),
        (hyperpriors.HalfNormal(2), stats.halfnorm(scale=2)),
        (hyperpriors.Arcsine(), stats.beta(0.5, 0.5)),
        (hyperpriors.Chosen(stats.gamma(2, loc=1)), stats.gamma(2, loc=1)),
        (hyperpriors.Chosen(stats.uniform(0.1, 1.9)), stats.uniform(0.1, 1.9)),
    ],
)
def test_densities_on_the_unbounded_coordinate(hyperprior, law):
    for u in hyperprior.start + np.array([-1, 0, 2]):
        mass, _ = integrate.quad(lambda u: np.exp(hyperprior.log_density(u)), -35, u)
        assert mass == pytest.approx(law.cdf(hyperprior.value(u)), abs=1e-6)
