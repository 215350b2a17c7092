"""One cache line of a block of vectors as a single SIMD value, for use in Numba kernels.

A *block* is a C-ordered array whose rows are 64 bytes: 8 doubles or 16 singles. A sparse kernel
then serves every column for the price of one memory access. LLVM does not vectorise so short a
loop by itself, so the vector instructions are emitted here.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, models, register_model

from graphfield.arrays import Array, Indices
from graphfield.linalg.threads import spread

LINE = 64


def width(dtype: Any) -> int:
    """The number of columns in a block."""
    return int(LINE // np.dtype(dtype).itemsize)


def empty_block(rows: int, dtype: Any) -> Array:
    """An uninitialised block whose rows are aligned with cache lines."""
    raw = np.empty((rows + 1) * LINE, np.uint8)
    start = -raw.ctypes.data % LINE
    return np.asarray(raw[start : start + rows * LINE].view(dtype).reshape(rows, width(dtype)))


def by_blocks(
    function: Callable[[Array], Array], columns: Array, rows: Indices | None = None, n: int = 0
) -> Array:
    """Apply a function, which may overwrite the block that it gets, to any number of columns.

    With `rows`, the columns fill those of `n` rows, and the rest are zero.
    """
    step = width(columns.dtype)

    def run(start: int) -> Array:
        part = columns[:, start : start + step]
        block = empty_block(len(part) if rows is None else n, part.dtype)
        if part.shape != block.shape:
            block.fill(0)
        block[slice(None) if rows is None else rows, : part.shape[1]] = part
        return function(block)[:, : part.shape[1]]

    parts = spread(run, range(0, max(columns.shape[1], 1), step))
    return parts[0] if len(parts) == 1 else np.hstack(parts)


class _Lanes(types.Type):
    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(f"Lanes({scalar})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.scalar).get_value_type()
        vector = ir.VectorType(element, 8 * LINE // lanes.scalar.bitwidth)
        super().__init__(manager, lanes, vector)  # type: ignore[no-untyped-call]


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    block, row = signature.args[:2]
    data = context.make_array(block)(context, builder, arguments[0]).data
    vector = context.get_value_type(_Lanes(block.dtype))
    index = context.cast(builder, arguments[1], row, types.intp)
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])


def _product(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    number, lanes = signature.args[:2]
    vector, indices = arguments[1].type, ir.VectorType(ir.IntType(32), arguments[1].type.count)
    scalar = context.cast(builder, arguments[0], number, lanes.scalar)
    first = builder.insert_element(vector(None), scalar, ir.IntType(32)(0))
    broadcast = builder.shuffle_vector(first, first, indices(None))
    return builder.fmul(broadcast, arguments[1], flags=["contract"])


def _load(typing: Any, block: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _Lanes(block.dtype)(block, row), emit


def _store(typing: Any, block: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(block, row, lanes), emit


def _times(typing: Any, number: Any, lanes: Any) -> Any:
    return lanes(number, lanes), _product


def _axpy(typing: Any, number: Any, lanes: Any, addend: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = _product(context, builder, signature, arguments)
        return builder.fadd(product, arguments[2], flags=["contract"])

    return lanes(number, lanes, addend), emit


load: Any = intrinsic(_load)
"""``load(block, i)`` is row i."""
store: Any = intrinsic(_store)
"""``store(block, i, x)`` sets row i."""
times: Any = intrinsic(_times)
"""``times(a, x)`` is a·x for a number a."""
axpy: Any = intrinsic(_axpy)
"""``axpy(a, x, y)`` is a·x + y for a number a."""
