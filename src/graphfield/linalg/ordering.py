"""Orders of elimination that keep a Cholesky factor sparse."""

import numpy as np
from scipy import sparse

from graphfield.arrays import Indices, Sparse
from graphfield.linalg.jit import jit
from graphfield.linalg.symbolic import Symbolic


def fill_reducing_order(adjacency: Sparse) -> Indices:
    """Nested dissection by METIS where it is installed, and minimum degree elsewhere."""
    if adjacency.nnz == 0:
        return np.arange(adjacency.shape[0])
    try:
        import pymetis
    except ImportError:
        return _minimum_degree(adjacency)
    # More passes of refinement cost more time than their smaller separators save.
    options = pymetis.Options(niter=1, ctype=0, compress=0)
    graph = pymetis.CSRAdjacency(adjacency.indptr, adjacency.indices)
    return np.asarray(pymetis.nested_dissection(graph, options=options)[0], dtype=np.intp)


def _minimum_degree(adjacency: Sparse) -> Indices:
    """SuperLU's order, read off an incomplete factorisation that drops all its fill."""
    from scipy.sparse.linalg import spilu

    dominant = sparse.csc_array(adjacency + sparse.diags_array(2 * adjacency.sum(axis=1) + 1))
    factor = spilu(
        dominant,
        drop_tol=1,
        fill_factor=1,
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    return np.argsort(factor.perm_c)


def widened_order(adjacency: Sparse, dissection: Symbolic, power: int) -> Indices:
    """Turn a nested dissection of a graph into one of its `power`-th power.

    A separator of the power must be `power` nodes thick. So each node moves up to the lowest
    supernode whose subtree holds every earlier node within that many hops. This takes linear time,
    where dissecting the power itself takes longer than ten factorisations.
    """
    nearest = dissection.rank
    for _ in range(power):
        nearest = _least_neighbour(adjacency.indptr, adjacency.indices, nearest)
    home = _lift(dissection.start, dissection.parent, nearest[dissection.order])
    return dissection.order[np.argsort(home, kind="stable")]


@jit
def _least_neighbour(indptr: Indices, indices: Indices, values: Indices) -> Indices:
    least = values.copy()
    for i in range(len(values)):
        for entry in range(indptr[i], indptr[i + 1]):
            least[i] = min(least[i], values[indices[entry]])
    return least


@jit
def _lift(start: Indices, parent: Indices, nearest: Indices) -> Indices:
    first = start.copy()  # where each subtree begins
    for s in range(len(parent)):
        if parent[s] >= 0:
            first[parent[s]] = min(first[parent[s]], first[s])
    home = np.empty_like(nearest)
    for s in range(len(parent)):
        for i in range(start[s], start[s + 1]):
            ancestor = s
            while first[ancestor] > nearest[i]:
                ancestor = parent[ancestor]
            home[i] = ancestor
    return home
