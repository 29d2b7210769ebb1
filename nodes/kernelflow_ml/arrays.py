"""Names for the array types that the mathematics passes around, and ways to go through rows."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Reals: TypeAlias = NDArray[Any]  # float32 or float64, chosen at run time
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Selection: TypeAlias = Indices | slice

TIE = 1e-11  # Distances that differ by a smaller share of their size count as equal.


def first_least(values: Floats) -> Indices:
    """Like `argmin` along the last axis, where values that only rounding tells apart are equal."""
    least = values.min(axis=-1, keepdims=True)
    places: Indices = (values <= least + TIE * np.abs(least)).argmax(axis=-1)
    return places


def row_ranks(x: Floats) -> Indices:
    """Each row's place among the distinct rows, sorted by the first column, then the second, …"""
    order = np.lexsort(x.T[::-1])
    ranks = np.empty(len(x), np.intp)
    ranks[order] = np.cumsum(np.append(False, (x[order[1:]] != x[order[:-1]]).any(axis=1)))
    return ranks


def spans(count: int, size: int) -> list[slice]:
    """Cut range(count) into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
