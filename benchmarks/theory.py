"""Print the accuracy and the speed of graphfield.theory beside their targets.

It takes a few minutes, most of them for the reference simulations.
"""

from functools import partial

import numpy as np
from scipy.special import logsumexp

from benchmarks.measuring import timed
from graphfield.priors import RandomWalk
from graphfield.theory import Ensemble, learning_curve, tree_log_shells

DENSITIES = [0.1, 0.3, 1, 3, 10]
REGULAR, POISSON, POWER_LAW = Ensemble.regular(3), Ensemble.poisson(3), Ensemble.power_law(2.5)


def tree_kernel():
    shells, seconds = timed(tree_log_shells, 3, 2, 20_000, range(20_001))
    deficit = abs(np.expm1(logsumexp(shells)))
    print(f"All shells of the tree at p = 20,000: {seconds:.2f} s, sum off 1 by {deficit:.0e}")


def simulation():
    print("\nSimulation on 3-regular graphs of 500 nodes. Target: 2% standard error in 5 s")
    print(f"{'noise variance':>14} {'densities':>10} {'worst se':>9} {'seconds':>8}")
    prior = RandomWalk(2, 10, 1, "global")
    for noise in 0.1, 0.01, 0.001, 0.0001:
        for densities in DENSITIES, np.geomspace(0.1, 10, 20):
            curve, seconds = timed(learning_curve, REGULAR, prior, noise**0.5, densities)
            worst = (curve.se / curve.error).max()
            print(f"{noise:14g} {len(densities):10} {worst:9.1%} {seconds:8.1f}")


def cavity():
    print("\nLargest gap to a simulation on 1,000 nodes with 1% standard error, at five densities.")
    print("Target for the cavity method: within 5%, in 30 s")
    print(f"{'ensemble':10} {'scaling':8} {'noise':>6} {'eigenvalue':>11} {'cavity':>7} {'s':>6}")
    for name, ensemble, normalize, noise in [
        ("regular", REGULAR, "global", 0.1),
        ("regular", REGULAR, "global", 0.01),
        ("Poisson", POISSON, "global", 0.1),
        ("Poisson", POISSON, "local", 0.1),
        ("power law", POWER_LAW, "global", 0.1),
        ("power law", POWER_LAW, "local", 0.1),
    ]:
        prior = RandomWalk(2, 10, 1, normalize)
        curve = partial(learning_curve, ensemble, prior, noise**0.5, DENSITIES)
        truth = curve("simulate", size=1000, rtol=0.01).error
        exact, seconds = timed(curve, "cavity")
        gaps = [(other.error / truth - 1).abs().max() for other in (curve("eigenvalue"), exact)]
        print(f"{name:10} {normalize:8} {noise:6g} {gaps[0]:11.1%} {gaps[1]:7.1%} {seconds:6.1f}")


def main():
    tree_kernel()
    simulation()
    cavity()
