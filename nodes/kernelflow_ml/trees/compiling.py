"""numba without fast mathematics: trees test for NaN, and rounding decides KNIME's ties."""

from typing import Any, cast

import numba

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.compiling import Function

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # Neither the package's folder nor the user's cache is writable.
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


def helper(function: Function) -> Function:
    """For a function that only compiled functions call."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


# After a change here, delete numba's cache: it notices changes in the callers' files alone.
@helper
def sort_by(places: Indices, count: int, keys: Floats) -> None:
    """Sort the first `count` places by their keys. Shell's sort compiles far sooner than NumPy's."""
    step = count
    while step > 1:
        step = step // 3 + 1 if step > 2 else 1
        for start in range(step, count):
            place, at = places[start], start
            while at >= step and keys[places[at - step]] > keys[place]:
                places[at], at = places[at - step], at - step
            places[at] = place
