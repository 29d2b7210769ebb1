"""Exact results beyond 2⁵³, where floats skip whole numbers. Below that, formulas use floats."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kernelflow_nodes.cells_by_type import Cells
from kernelflow_nodes.whole_numbers import (
    INTEGER_RANGES,
    LAST_EXACT,
    has_long_numbers,
    in_one_type,
)


def is_long(cells: Cells) -> bool:
    return cells.dtype.kind in "iu"


def as_number(cells: Cells) -> Cells:
    """Floats, unless those would round a whole number."""
    if is_long(cells) and has_long_numbers(cells):
        return cells.convert_dtypes()
    return cells.astype("float64")


def number_written(text: str) -> Cells:
    """One cell."""
    digits = text.removeprefix("-")
    exact = _holding([int(text)]) if digits.isdecimal() and len(digits) <= 20 else None
    return pd.Series([float(text)]) if exact is None else as_number(exact)


def floats_would_round(cells: Cells) -> bool:
    if not (is_long(cells) and has_long_numbers(cells)):
        return False
    return any(float(one) != one for one in cells.dropna().tolist())


def in_one_number_type(columns: Sequence[Cells]) -> list[Cells]:
    """An integer type if one is needed and holds them all; otherwise floats."""
    whole = in_one_type(columns) if any(map(is_long, columns)) else None
    if whole and all(map(is_long, whole)):
        return [one.convert_dtypes() for one in whole]
    return [one.astype("float64") for one in columns]


def exact_result(
    function: Callable[..., Any], operands: Sequence[Cells], rough: Cells
) -> "Cells | None":
    """The `rough` result in floats, worked out again if that matters and integers can hold it."""
    if not (any(map(is_long, operands)) or has_long_numbers(rough)):
        return None
    known = rough.notna().to_numpy()
    if (rough.abs() > 2.0**64).any() or not all(_is_exact(one[known]) for one in operands):
        return None
    values = list(map(function, *(map(int, one[known].tolist()) for one in operands)))
    whole = _holding(values) if all(isinstance(one, int) for one in values) else None
    if whole is None:
        return None
    places = np.where(known, known.cumsum() - 1, -1)
    return pd.Series(whole.array.take(places, allow_fill=True), index=rough.index)


def compared(compare: Callable[[Any, Any], Any], left: Cells, right: Cells) -> Cells:
    """Python compares a long whole number with a float exactly, where NumPy rounds it first."""
    first, second = (one.fillna(0).to_numpy(object) for one in (left, right))
    return pd.Series(compare(first, second), index=left.index)


def among(cells: Cells, values: Sequence[Any]) -> Cells:
    """Like `isin`, which would compare in floats if the values are not all of the cells' type."""
    if is_long(cells) and has_long_numbers(cells):
        return cells.astype(object).isin(np.array(values, object))
    return cells.isin(values)


def _is_exact(cells: Cells) -> bool:
    """A larger float is whole too, but perhaps only because it was rounded."""
    return is_long(cells) or bool(((cells.abs() < LAST_EXACT) & (np.floor(cells) == cells)).all())


def _holding(values: list[int]) -> "Cells | None":
    ends = min(values, default=0), max(values, default=0)
    for dtype, held in INTEGER_RANGES.items():
        if all(end in held for end in ends):
            return pd.Series(np.array(values, dtype.lower()), dtype=dtype)
    return None
