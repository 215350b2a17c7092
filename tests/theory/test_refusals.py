import math

import pytest

import graphfield as gf
from graphfield import theory
from graphfield.priors import Besag, Matern, RandomWalk
from graphfield.theory import Ensemble

RING, TREE, WALK = gf.graphs.ring(6), Ensemble.regular(3), RandomWalk(2, 4, 1)


def curve(graph=RING, prior=WALK, noise_sd=0.3, density=1, **options):
    return theory.learning_curve(graph, prior, noise_sd, density, **options)


REFUSALS = {
    "a must be a number >= 2 or math.inf": lambda: theory.tree_kernel(3, 1.5, 2, [0]),
    "degree must be a whole number >= 2": lambda: theory.tree_kernel(1, 2, 2, [0]),
    "p must be a whole number >= 0": lambda: theory.tree_kernel(3, 2, 2.5, [0]),
    "distances must be a whole number >= 0": lambda: theory.tree_kernel(3, 2, 2, [-1]),
    "both be infinite": lambda: theory.tree_kernel(3, math.inf, math.inf, [0]),
    "degree must be a whole number >= 3": lambda: theory.loop_threshold(500, 2),
    "density must be well above": lambda: theory.large_p_error(3, 2, 10, 1, 0.01),
    "must sum to 1, not 0.9": lambda: Ensemble([0.5, 0.4]),
    "probability must be a finite number >= 0": lambda: Ensemble([1.5, -0.5]),
    "use Ensemble.regular": lambda: Ensemble(3),
    ">= 2, not 1": lambda: Ensemble.regular(1),
    "between 0 and 100,000": lambda: Ensemble.poisson(1e12),
    "exponent must be a finite number > 1": lambda: Ensemble.power_law(1),
    "density must be a finite number >= 0, not -1": lambda: curve(density=[1, -1]),
    "one or more numbers": lambda: curve(density=[]),
    "noise_sd must be a finite number >= 0, not nan": lambda: curve(noise_sd=math.nan),
    "noise_sd must be a single number": lambda: curve(noise_sd=[1, 2]),
    "'eigenvalue' or 'cavity'": lambda: curve(method="exact"),
    "replicates must be a whole number >= 2": lambda: curve(replicates=1),
    "n_jobs must be": lambda: curve(n_jobs="all"),
    "size= is for an Ensemble": lambda: curve(size=100),
    "must come from gf.priors": lambda: curve(prior="auto"),
    "fix p": lambda: curve(prior=RandomWalk(2, None, 1)),
    "fix amplitude": lambda: curve(TREE, RandomWalk(2, 3), method="cavity"),
    "needs a finite graph": lambda: curve(TREE, Besag(1), method="eigenvalue"),
    "needs a RandomWalk": lambda: curve(prior=Matern(1, 1, 1), method="cavity"),
    "up to 200 moves": lambda: curve(TREE, RandomWalk(2, 2000, 1), method="cavity"),
    "cavity method, noise_sd must be > 0": lambda: curve(noise_sd=0, method="cavity"),
    "prior, noise_sd must be > 0": lambda: curve(noise_sd=0, teacher_noise_sd=1),
    "normalize='global'": lambda: curve(Ensemble.poisson(3), method="cavity"),
    "lacks 1 id": lambda: theory.bayes_error(RING, WALK, [17], 0.3),
    "no edges": lambda: theory.neighbor_correlation(gf.graphs.path(1), WALK),
    "beta must be a finite number > 0": lambda: theory.contraction_rate(10, 0, 1),
    "each of the 6 nodes": lambda: theory.sobolev_norm(RING, [1, 2], 1, 1),
    "f must be a finite number": lambda: theory.sobolev_norm(RING, [math.nan] * 6, 1, 1),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_impossible_input_is_refused_with_the_valid_range(message):
    with pytest.raises(gf.InputError, match=message):
        REFUSALS[message]()


@pytest.mark.parametrize(
    "call",
    [
        lambda graph: theory.bayes_error(graph, WALK, [0], 0.3),
        lambda graph: theory.neighbor_correlation(graph, WALK),
        lambda graph: theory.smooth_function(graph, 1, 1),
        lambda graph: curve(graph),
        lambda graph: curve(graph, method="eigenvalue"),
        lambda graph: curve(graph, RandomWalk(2, 200, 1), method="cavity"),
        lambda graph: curve(TREE, size=len(graph)),
    ],
)
def test_work_that_cannot_fit_in_memory_is_refused(call):
    with pytest.raises(gf.InputError, match="GB of memory"):
        call(gf.graphs.ring(500_000))
