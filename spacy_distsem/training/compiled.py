"""What the numba kernels stand on: a decorator, and sixteen floats handled as one value.

LLVM's own vectoriser spends most of a 100-float row in loop remainders. With `Lanes` a kernel
says what is parallel, and LLVM maps that to the registers that the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

from spacy_distsem.core.coded import Vectors

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)

Function = TypeVar("Function", bound=Callable[..., Any])
_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, keeping the machine code on disk if possible."""
    try:
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy", cache=True))
    except RuntimeError:  # No folder is writable.
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy"))


def inlined(function: Function) -> Function:
    """Compile a small function into the kernels that call it."""
    return cast(Function, numba.njit(function, error_model="numpy", forceinline=True))


def padded_zeros(rows: int, dim: int) -> Vectors:
    """A matrix whose rows are whole `Lanes`, each on a cache line of its own."""
    width = -(-dim // LANES) * LANES
    floats = np.zeros(rows * width + LANES, np.float32)
    skip = -floats.ctypes.data % (LANES * floats.itemsize) // floats.itemsize
    return floats[skip : skip + rows * width].reshape(rows, width)


class Lanes(types.Type):
    """The numba type of sixteen floats. It supports `+`, `*` and `/`."""


_lanes = Lanes("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _FLOATS)  # type: ignore[no-untyped-call]


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, args[0])
    width = builder.extract_value(matrix.shape, 1)
    offset = builder.add(builder.mul(args[1], width), args[2])
    return builder.bitcast(builder.gep(matrix.data, [offset]), _FLOATS.as_pointer())


def _call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    declared = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, name), args)


def _shuffled(builder: Any, lanes: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(lanes, lanes, ir.VectorType(_INT, len(order))(order))


@_intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`, of a C-ordered float32 matrix."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _lanes(matrix, types.intp, types.intp), build


@_intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """The inverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=4)

    return types.void(matrix, types.intp, types.intp, _lanes), build


@_intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start bringing into the cache what `load` will soon read."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(matrix, types.intp, types.intp), build


@_intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_FLOATS(None), args[0], _INT(0))
        return _shuffled(builder, first, [0] * LANES)

    return _lanes(types.float32), build


@_intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, added in a fixed order."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[0]
        while half := sums.type.count // 2:
            low = _shuffled(builder, sums, list(range(half)))
            sums = builder.fadd(low, _shuffled(builder, sums, list(range(half, 2 * half))))
        return builder.extract_element(sums, _INT(0))

    return types.float32(_lanes), build


@_intrinsic
def root(_: Any, lanes: Any) -> Any:
    """The square root of each lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.sqrt.v{LANES}f32", _FLOATS, args[0])

    return _lanes(_lanes), build


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @_intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=["contract"])

        return _lanes(_lanes, _lanes), build

    # numba compares this signature with the lambda's, so it can have no annotations.
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _lanes else None)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
