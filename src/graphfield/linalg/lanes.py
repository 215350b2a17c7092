"""One cache line of a block of vectors as a single SIMD value, for use in Numba kernels.

A *block* is a C-ordered array whose rows are 64 bytes: 8 doubles or 16 singles. A sparse kernel
then serves every column for the price of one memory access. LLVM does not vectorise so short a
loop by itself, so the vector instructions are emitted here.
"""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, models, register_model

LINE = 64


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
    if number == lanes:
        return builder.fmul(*arguments[:2], flags=["contract"])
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


def _prefetch(typing: Any, block: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        prototype = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], prototype)
        address = builder.bitcast(_address(context, builder, signature, arguments), pointer)
        builder.call(hint, [address, word(0), word(3), word(1)])  # data, to be read, in all caches

    return types.void(block, row), emit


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
prefetch: Any = intrinsic(_prefetch)
"""``prefetch(block, i)`` asks for row i ahead of its use."""
times: Any = intrinsic(_times)
"""``times(a, x)`` is a·x, for a number a or a row of them."""
axpy: Any = intrinsic(_axpy)
"""``axpy(a, x, y)`` is a·x + y, likewise."""
