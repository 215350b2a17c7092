"""The random-walk kernel (I − L/a)^p on the infinite regular tree, and that tree's spectrum."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from graphfield.arrays import Array, Indices
from graphfield.errors import InputError
from graphfield.theory.checks import integer, number, numbers


def tree_kernel(degree: int, a: float, p: float, distances: ArrayLike) -> Array:
    """Return the correlation C_l of two nodes at each distance l on the regular tree.

    From C_l = [l = 0], apply the following p times and divide by C_0, with d the degree:

        C_0' = (1 − 1/a) C_0 + C_1 / a
        C_l' = C_(l−1) / (ad) + (1 − 1/a) C_l + (d − 1) C_(l+1) / (ad)

    For ``p=math.inf`` the limit is (1 + l (d − 2)/d) (d − 1)^(−l/2), whatever a.

    >>> tree_kernel(3, a=2, p=2, distances=range(4)).round(4).tolist()
    [1.0, 0.5, 0.0833, 0.0]
    >>> tree_kernel(3, a=2, p=math.inf, distances=range(4)).round(4).tolist()
    [1.0, 0.9428, 0.8333, 0.7071]
    """
    return np.asarray(np.exp(tree_log_kernel(degree, a, p, distances)))


def tree_log_kernel(degree: int, a: float, p: float, distances: ArrayLike) -> Array:
    """Return ln C_l of `tree_kernel`, which stays finite where C_l underflows; −inf for l > p.

    >>> tree_log_kernel(3, a=2, p=5000, distances=[5000]).round().tolist()
    [-8804.0]
    """
    degree, a = _check_tree(degree, a)
    p = number("p", p, whole=True, infinite=True)
    lengths = _check_distances(distances)
    if p < math.inf:
        return _log_kernel(degree, a, int(p), lengths)[0]
    if a == math.inf:
        raise InputError(
            "a and p cannot both be infinite: the limit depends on p/a. Keep one of them finite."
        )
    return np.asarray(np.log1p(lengths * (1 - 2 / degree)) - lengths / 2 * math.log(degree - 1))


def tree_log_shells(degree: int, a: float, p: int, distances: ArrayLike) -> Array:
    """Return ln S_l, the log of the kernel's sum over all nodes at distance l.

    With the kernel not yet divided by C_0, S_0 = C_0 and S_l = d (d − 1)^(l−1) C_l are the law
    of `tree_walk` after p steps. They sum to 1 and peak near l = (p/a)(d − 2)/d.

    >>> int(tree_log_shells(3, a=2, p=5000, distances=range(1500)).argmax())
    835
    """
    degree, a = _check_tree(degree, a)
    lengths = _check_distances(distances)
    log_kernel, log_return = _log_kernel(degree, a, integer("p", p), lengths)
    log_nodes = np.where(lengths > 0, math.log(degree) + (lengths - 1) * math.log(degree - 1), 0)
    return np.asarray(log_return + log_nodes + log_kernel)


def tree_walk(degree: int, a: float, distances: ArrayLike) -> pd.DataFrame:
    """Return the chances that one step of the lazy walk goes `down`, will `stay`, or goes `up`.

    They are 1/(ad), 1 − 1/a and (d − 1)/(ad); from the root every move is up.

    >>> tree_walk(4, a=2, distances=[0, 1]).to_numpy().tolist()
    [[0.0, 0.5, 0.5], [0.125, 0.5, 0.375]]
    """
    degree, a = _check_tree(degree, a)
    lengths = _check_distances(distances).ravel()
    down = np.where(lengths > 0, 1 / (a * degree), 0.0)
    chances = {"down": down, "stay": 1 - 1 / a, "up": 1 / a - down}
    return pd.DataFrame(chances, index=pd.Index(lengths, name="distance"))


def loop_threshold(size: int, degree: int) -> float:
    """Return ln V / ln(d − 1): from this p/a on, a random regular graph of V nodes is no tree.

    A walk of that many moves could reach every node, so it meets the graph's loops.

    >>> round(loop_threshold(500, 3), 2)
    8.97
    """
    return math.log(integer("size", size, 1)) / math.log(integer("degree", degree, 3) - 1)


def kesten_mckay(degree: int, eigenvalues: ArrayLike) -> Array:
    """Return the density of the normalised Laplacian's spectrum on the regular tree.

    With b = 2 √(d − 1) / d, it is d √(b² − (x − 1)²) / (2π x (2 − x)) on |x − 1| < b.

    >>> kesten_mckay(3, [0.0, 1.0]).round(4).tolist()
    [0.0, 0.4502]
    """
    degree = integer("degree", degree, 2)
    x = numbers("eigenvalues", eigenvalues, -math.inf)
    height = np.sqrt(np.maximum(spectral_radius(degree) ** 2 - (x - 1) ** 2, 0))
    return np.asarray(degree * height / (2 * np.pi * np.where(height > 0, x * (2 - x), 1)))


def spectral_radius(degree: int) -> float:
    """Return b = 2 √(d − 1) / d: the tree's normalised Laplacian has its spectrum in 1 ± b."""
    return 2 * math.sqrt(degree - 1) / degree


def tree_spectrum(degree: int, points: int = 2**14) -> tuple[Array, Array]:
    """Return the nodes and weights of a quadrature for the Kesten–McKay density.

    In x = 1 − b cos θ the integrand is smooth and periodic, so the midpoint rule converges
    geometrically, and the nodes crowd at the edge where a smooth kernel has its weight.

    >>> x, weights = tree_spectrum(3)
    >>> round(float(weights @ (1 - x) ** 2), 12)  # the chance to be back after two steps
    0.333333333333
    """
    b = spectral_radius(degree)
    theta = (np.arange(points) + 0.5) * np.pi / points
    height = (b * np.sin(theta)) ** 2
    return 1 - b * np.cos(theta), degree * height / (2 * points * (1 - b**2 + height))


def _check_tree(degree: int, a: float) -> tuple[int, float]:
    return integer("degree", degree, 2), number("a", a, 2, infinite=True)


def _check_distances(distances: ArrayLike) -> Indices:
    return numbers("distances", distances, whole=True).astype(np.int64)


def _log_kernel(degree: int, a: float, p: int, distances: Indices) -> tuple[Array, float]:
    """Return ln(C_l / C_0) at the distances, and ln C_0.

    The recursion runs on the ratios C_(l+1) / C_l. They stay near 1 where C_l spans thousands of
    orders of magnitude, and only positive numbers are added, so nothing cancels.
    """
    if a == math.inf:
        p = 0
    stay, inward = 1 - 1 / a, 1 / (a * degree)
    reach = min(int(distances.max(initial=0)), p)
    ratios, growth = np.zeros(p + 1), np.empty(p + 1)
    log_return = 0.0
    for step in range(p):
        # The walk has not got beyond `step`, nor can it come back from beyond the second bound.
        last = min(step, reach + p - step)
        growth[0] = stay + ratios[0] / a
        growth[1 : last + 1] = inward / ratios[:last] + stay
        growth[1 : last + 1] += (degree - 1) * inward * ratios[1 : last + 1]
        ratios[:last] *= growth[1 : last + 1] / growth[:last]
        if last == step:
            ratios[step] = inward / growth[step]
        log_return += math.log(growth[0])
    profile = np.concatenate([[0.0], np.log(ratios[:reach]).cumsum(), [-np.inf]])
    return np.asarray(profile[np.minimum(distances, reach + 1)]), log_return
