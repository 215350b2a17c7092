"""Project blocks of vectors on vectors v_c that each live on one part of a partition."""

import numpy as np

from graphfield.arrays import Array, Indices
from graphfield.linalg.jit import jit
from graphfield.linalg.lanes import axpy, load, store, times


@jit
def inner_products(vectors: Array, part: Indices, count: int, block: Array) -> Array:
    """Row c of the result is v_cᵀ block. `vectors` holds the v_c side by side."""
    products = np.zeros((count, block.shape[1]), block.dtype)
    running = times(0.0, load(block, 0))
    for i in range(len(part)):
        running = axpy(vectors[i], load(block, i), running)
        # Short runs keep the sum in a register, and its rounding small in single precision.
        if i % 256 == 255 or i == len(part) - 1 or part[i + 1] != part[i]:
            store(products, part[i], axpy(1.0, running, load(products, part[i])))
            running = times(0.0, running)
    return products


@jit
def add_along(vectors: Array, part: Indices, amounts: Array, block: Array) -> None:
    """Add Σ v_c amounts[c] to a block."""
    for i in range(len(part)):
        store(block, i, axpy(vectors[i], load(amounts, part[i]), load(block, i)))
