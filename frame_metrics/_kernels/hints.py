"""Hints to the compiler and the processor, for use inside kernels. They change only the speed."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np

from frame_metrics._core.arrays import Array

# An unsigned index. numba checks a signed one for wrapping around, which stops vectorising.
at = np.uint64

# Rows between a prefetch and its use: about the time that memory takes to answer.
LOOK_AHEAD = 24


def prefetch(array: Array, index: int) -> None:
    """Start loading `array.flat[index]` into the cache, to write it. Any index is harmless."""


@cache
def declare() -> None:
    """Tell numba what `prefetch` means. Done on first use, so that importing loads no numba."""
    from numba import extending, types

    extending.type_callable(prefetch)(lambda context: lambda array, index: types.void)
    extending.lower_builtin(prefetch, types.Array, types.Integer)(_emit_prefetch)


def _emit_prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    from llvmlite import ir

    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
    for_writing, keep_near, is_data = map(ir.IntType(32), (1, 3, 1))
    arguments = [address, for_writing, keep_near, is_data]
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), arguments)
    return context.get_dummy_value()
