"""The one place that says how numba compiles our loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything that helps loops to vectorise, except reordering sums, which would change results.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "nnan", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def compiled(function: Function, **changes: Any) -> Function:
    """Compile at the first call, keep the result on disk, and run without the GIL."""
    options: dict[str, Any] = {**_OPTIONS, "nogil": True, **changes}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither the package's folder nor the user's cache is writable.
        return cast(Function, numba.njit(**options)(function))


def helper(function: Function, **changes: Any) -> Function:
    """Compile a function that only compiled functions of the same file call.

    The same file, because numba notices a stale cache by the caller's file alone.
    """
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True, **changes}
    return cast(Function, numba.njit(**options)(function))
