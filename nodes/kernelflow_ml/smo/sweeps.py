"""The compiled loop of coordinate descent, for dense rows and for sparse ones."""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from kernelflow_ml.arrays import Floats, Indices, Rows
from kernelflow_ml.compiling import compiled, helper


def row_arrays(x: Rows, origin: Floats | None) -> tuple[Any, Any, Any, Any]:
    """The first four arguments of `sweep`. Only dense rows have an origin."""
    if isinstance(x, np.ndarray):
        return x.ravel(), np.zeros(x.shape[1]) if origin is None else origin, None, None
    # Unsigned indices spare numba the test for negative ones.
    return x.data, None, x.indices.view(f"u{x.indices.itemsize}"), x.indptr


def _define_prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Have the processor fetch array[place] meanwhile. It halves the time of a sparse sweep."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # To read, into all caches, as data.
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(prefetch, [address, *flags])

    return types.void(array, place), emit


_prefetch: Any = intrinsic(_define_prefetch)


# The sum vectorises only if it may be reordered. Compiling fixes the order, so results repeat.
@partial(helper, fastmath={"contract", "nnan", "nsz", "reassoc"})
def _dense_product(normal: Floats, values: Floats, first: Any, origin: Floats) -> float:
    total = 0.0
    for k in range(np.uintp(len(origin))):
        total += normal[k] * (values[first + k] - origin[k])
    return total


@helper
def _sparse_product(
    normal: Floats, values: Floats, columns: Indices, starts: Indices, rows: Indices, place: int
) -> float:
    if place + 2 < len(rows):
        _prefetch(starts, rows[place + 2])
        for ahead in range(starts[rows[place + 1]], starts[rows[place + 1] + 1], 8):
            _prefetch(values, ahead)
            _prefetch(columns, ahead)
    total = 0.0
    for k in range(np.uintp(starts[rows[place]]), np.uintp(starts[rows[place] + 1])):
        total += normal[columns[k]] * values[k]
    return total


@compiled
def sweep(
    values: Floats,
    origin: Floats | None,
    columns: Indices | None,
    starts: Indices | None,
    order: Indices,
    rows: Indices,
    variables: Floats,
    slope: float,
    normal: Floats,
    level: float,
    stiffness: float,
    violations: Floats,
) -> float:
    """Move each variable in `order`, whose row is in `rows`, and keep `normal` in step.

    `variables` has for each: β, its bounds, its residual at a `normal` of 0, and K[i, i].
    Each move raises the level by `stiffness` times itself; the last level is returned.
    `violations` gets what each variable had before its move: negative if it rests on a bound.
    """
    for place in range(len(order)):
        i, row, product = order[place], rows[place], 0.0
        if origin is not None:
            first = np.uintp(row * len(origin))
            product = _dense_product(normal, values, first, origin)
        if columns is not None and starts is not None:
            product = _sparse_product(normal, values, columns, starts, rows, place)
        beta, lower, upper = variables[i, 0], variables[i, 1], variables[i, 2]
        excess = variables[i, 3] - product - level
        violations[place] = excess if beta == lower else -excess if beta == upper else abs(excess)
        variables[i, 0] = min(max(beta + excess / (variables[i, 4] + stiffness), lower), upper)
        move = variables[i, 0] - beta
        if move == 0:
            continue
        level += stiffness * move
        move *= slope
        if origin is not None:
            for k in range(np.uintp(len(origin))):
                normal[k] += move * (values[first + k] - origin[k])
        if columns is not None and starts is not None:
            for k in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
                normal[columns[k]] += move * values[k]
    return level
