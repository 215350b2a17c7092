"""SciPy's BLAS and LAPACK, callable from Numba.

The routines are bound by symbol name, because Numba cannot cache code that holds an address.
Each takes the Fortran arguments in order: a character as its code, and a matrix as the flat
column-major array that starts at its first entry. LAPACK's ``info`` is returned.
"""

from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import get_cython_function_address, intrinsic

LEFT, RIGHT, LOWER, PLAIN, TRANSPOSED = map(ord, "LRLNT")

_BYTE, _INT = ir.IntType(8), ir.IntType(32)
_SCALARS = {"c": types.int8, "i": types.int32, "d": types.float64}


def _bind(library: str, name: str, kinds: str) -> Any:
    """`kinds` has a letter per argument: c(haracter), i(nteger), d(ouble) or a(rray)."""
    symbol = f"graphfield_{name}"
    binding.add_symbol(symbol, get_cython_function_address(f"scipy.linalg.cython_{library}", name))

    def emit(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        values = cgutils.unpack_tuple(builder, packed[0])
        pointers = []
        for kind, type_, value in zip(kinds, signature.args[0], values, strict=True):
            if kind == "a":
                pointers.append(context.make_array(type_)(context, builder, value).data)
            else:
                scalar = context.cast(builder, value, type_, _SCALARS[kind])
                pointers.append(cgutils.alloca_once_value(builder, scalar))
        info = cgutils.alloca_once_value(builder, _INT(0))
        if library == "lapack":
            pointers.append(info)
        raw = [builder.bitcast(pointer, _BYTE.as_pointer()) for pointer in pointers]
        prototype = ir.FunctionType(ir.VoidType(), [pointer.type for pointer in raw])
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, symbol), raw)
        return builder.load(info)

    return intrinsic(lambda typing, arguments: (types.int32(arguments), emit))


potrf = _bind("lapack", "dpotrf", "ciai")
potri = _bind("lapack", "dpotri", "ciai")
trsm = _bind("blas", "dtrsm", "cccciidaiai")
syrk = _bind("blas", "dsyrk", "cciidaidai")
symm = _bind("blas", "dsymm", "cciidaiaidai")
gemm = _bind("blas", "dgemm", "cciiidaiaidai")
