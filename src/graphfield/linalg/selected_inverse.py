"""The entries of a matrix's inverse on the pattern of its Cholesky factor (Takahashi's recursion).

For a panel [F₁; F₂] with Y = F₂ F₁⁻¹, and the inverse's block Z₂₂ on the rows below it,

    Z₂₁ = −Z₂₂ Y,    Z₁₁ = (F₁ F₁ᵀ)⁻¹ − Yᵀ Z₂₁.

This is the multifrontal factorisation run backwards: each front hands its children their Z₂₂, in
the very places where their update matrices lay.
"""

import numpy as np

from graphfield.arrays import Array
from graphfield.linalg.blas import LEFT, LOWER, PLAIN, RIGHT, TRANSPOSED, gemm, potri, symm, trsm
from graphfield.linalg.fronts import Fronts
from graphfield.linalg.jit import jit


@jit
def invert_fronts(
    fronts: Fronts, factor: Array, diagonal: Array, work: Array, first: int, last: int
) -> None:
    """Fill `diagonal` for the supernodes from `first` to `last`, whose ancestors are done."""
    start, row_start = fronts.start, fronts.row_start
    largest = 0
    for s in range(first, last):
        largest = max(largest, fronts.panel[s + 1] - fronts.panel[s])
    y, z = np.empty(largest), np.empty(largest)

    for s in range(last - 1, first - 1, -1):
        k, r = start[s + 1] - start[s], row_start[s + 1] - row_start[s]
        height = k + r
        panel, z22 = factor[fronts.panel[s] : fronts.panel[s + 1]], work[fronts.update[s] :]
        for i in range(len(panel)):
            y[i] = z[i] = panel[i]
        potri((LOWER, k, z, height))
        if r > 0:
            y2, z21 = y[k:], z[k:]
            trsm((RIGHT, LOWER, PLAIN, PLAIN, r, k, 1.0, y, height, y2, height))
            symm((LEFT, LOWER, r, k, -1.0, z22, r, y2, height, 0.0, z21, height))
            gemm((TRANSPOSED, PLAIN, k, k, r, -1.0, y2, height, z21, height, 1.0, z, height))
        for j in range(k):
            diagonal[start[s] + j] = z[j * (height + 1)]

        for c in range(fronts.child_start[s], fronts.child_start[s + 1]):
            child = fronts.children[c]
            position = fronts.in_parent[row_start[child] : row_start[child + 1]]
            size = len(position)
            for j in range(size):
                if position[j] < k:
                    source, column = z, position[j] * height
                else:
                    source, column = z22, (position[j] - k) * r - k
                target = fronts.update[child] + j * size
                for i in range(j, size):
                    work[np.uint64(target + i)] = source[np.uint64(column + position[np.uint64(i)])]
