"""From links as they are listed to the symmetric weights of a simple graph."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphfield.arrays import Array, Indices, Sparse
from graphfield.errors import InputError
from graphfield.graph.phrases import counted, edge
from graphfield.limits import check_graph_size

_ROUNDING = 0.045
"""How far a standardised row may sum from 1: eight weights of 0.12 do by 0.04."""


def canonical(matrix: Any) -> Sparse:
    """Return a CSR array of float64 with sorted 32-bit indices, sharing memory where it can."""
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    matrix.indices = matrix.indices.astype(np.int32, copy=False)
    matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
    matrix.sum_duplicates()
    return matrix


def from_links(
    source: Indices, target: Indices, weight: Array | None, nodes: pd.Index
) -> tuple[Sparse, list[str]]:
    """Return the adjacency of links between positions, and notes on what was changed.

    A link listed either way round, or many times, is one edge with the mean of its weights.

    >>> source, target = np.array([0, 1]), np.array([1, 0])
    >>> adjacency, notes = from_links(source, target, np.array([2.0, 4.0]), pd.Index(["a", "b"]))
    >>> adjacency.toarray().tolist(), notes
    ([[0.0, 3.0], [3.0, 0.0]], ['Averaged the differing weights of 1 edge.'])
    """
    n = len(nodes)
    check_graph_size(n, len(source) // 2)
    notes = []
    standardised = False
    if weight is not None:
        _check_weights(source, target, weight, nodes)
        if not weight.all():
            linked = weight != 0
            source, target, weight = source[linked], target[linked], weight[linked]
        standardised = _standardised(source, target, weight, n)
        standardised = standardised or _standardised(target, source, weight, n)

    loops = source == target
    if loops.any():
        notes.append(f"Dropped {counted(int(loops.sum()), 'self loop')}.")
        source, target = source[~loops], target[~loops]
        weight = None if weight is None else weight[~loops]

    bits = n.bit_length()
    pairs = np.minimum(source, target).astype(np.int64)
    pairs <<= bits
    pairs |= np.maximum(source, target)
    pairs, means, reciprocal, differing = _merge(*_sorted(pairs, weight, 2 * bits))
    # Weights that are symmetric as they stand are meant as they stand, whatever their sums.
    if standardised and (differing or not reciprocal):
        means = np.ones_like(means)
        notes.append("Restored row-standardised weights to 0/1.")
    elif differing:
        notes.append(f"Averaged the differing weights of {counted(differing, 'edge')}.")

    check_graph_size(n, len(pairs))
    starts = np.searchsorted(pairs, np.arange(n + 1, dtype=np.int64) << bits).astype(np.int32)
    upper = sparse.csr_array((means, (pairs & (2**bits - 1)).astype(np.int32), starts), (n, n))
    return canonical(upper + upper.T), notes


def from_matrix(matrix: Any, nodes: pd.Index) -> tuple[Sparse, list[str]]:
    """Return the adjacency of a square matrix, which is left untouched, and notes."""
    adjacency = canonical(sparse.csr_array(matrix, dtype=np.float64, copy=True))
    adjacency.eliminate_zeros()
    if _is_simple(adjacency):
        return adjacency, []
    links = adjacency.tocoo()
    return from_links(links.row, links.col, links.data, nodes)


def _is_simple(matrix: Sparse) -> bool:
    if not np.all((matrix.data > 0) & (matrix.data < np.inf)) or matrix.diagonal().any():
        return False
    mirror = matrix.tocsc()
    return all(
        np.array_equal(getattr(matrix, part), getattr(mirror, part))
        for part in ("indptr", "indices", "data")
    )


def _check_weights(source: Indices, target: Indices, weight: Array, nodes: pd.Index) -> None:
    bad = ~((weight >= 0) & (weight < np.inf)) & (source != target)
    if bad.any():
        at = int(bad.argmax())
        rule = "are similarities and cannot be negative" if weight[at] < 0 else "must be finite"
        has = "a missing (NaN) weight" if np.isnan(weight[at]) else f"weight {weight[at]:g}"
        others = f" In all, {bad.sum():,} weights are unusable." if bad.sum() > 1 else ""
        raise InputError(
            f"Edge {edge(nodes, source[at], target[at])} has {has}, but weights "
            f"{rule}. Correct it, or drop the edge.{others}"
        )


def _standardised(source: Indices, target: Indices, weight: Array, n: int) -> bool:
    """Tell whether every linked node shares a total weight of 1 equally among its links."""
    if not len(weight) or not np.isclose(weight[source == source[0]].sum(), 1, atol=_ROUNDING):
        return False  # one row settles nearly every case
    if not weight.max() <= 1 or weight.min() == 1:
        return False
    degree = np.bincount(source, minlength=n)
    share = np.empty(n)
    share[source] = weight
    return bool(
        np.all(np.abs(weight * degree[source] - 1) < _ROUNDING)
        and np.allclose(weight, share[source])
        and degree[target].all()
    )


def _sorted(pairs: Indices, weight: Array | None, bits: int) -> tuple[Indices, Array | None]:
    """Sort pairs of so many bits along with their weights. `pairs` is overwritten."""
    if weight is None:
        pairs.sort()
        return pairs, None
    spare = len(pairs).bit_length()
    if bits + spare > 63:
        order = np.argsort(pairs)
        return pairs[order], weight[order]
    # A sort that carries each position in its low bits is several times as quick as argsort.
    pairs <<= spare
    pairs |= np.arange(len(pairs))
    pairs.sort()
    return pairs >> spare, weight[pairs & (2**spare - 1)]


def _merge(pairs: Indices, weight: Array | None) -> tuple[Indices, Array, bool, int]:
    """Return the distinct pairs, their mean weights, whether all repeat, and how many disagree."""
    new = np.ones(len(pairs), dtype=bool)
    new[1:] = pairs[1:] != pairs[:-1]
    pairs = pairs[new]
    if weight is None:
        return pairs, np.ones(len(pairs)), False, 0
    means, repeats = weight[new], np.flatnonzero(~new)
    owners = repeats - np.arange(1, len(repeats) + 1)
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    listings = np.diff(starts, append=len(owners)) + 1
    # Averaging departures from the first listing keeps equal weights exact.
    departures = (weight[repeats] - means[owners]) / np.repeat(listings, listings - 1)
    differing = np.maximum.reduceat(np.abs(departures), starts) > 1e-9 * means[owners[starts]]
    means[owners[starts]] += np.add.reduceat(departures, starts)
    return pairs, means, len(starts) == len(pairs), int(differing.sum())
