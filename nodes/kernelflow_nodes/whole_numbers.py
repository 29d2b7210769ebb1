"""Whole numbers beyond 2⁵³, such as ids. A float would round them, and make two of them one."""

from collections.abc import Sequence

import numpy as np

from kernelflow_nodes.cells_by_type import Cells

LAST_EXACT = 2**53
INTEGER_RANGES = {"Int64": range(-(2**63), 2**63), "UInt64": range(2**64)}


def has_long_numbers(cells: Cells) -> bool:
    """Whether any finite number is so large that floats near it skip whole numbers."""
    sizes = np.abs(cells.to_numpy(np.float64, na_value=np.nan))
    return bool(((sizes >= LAST_EXACT) & np.isfinite(sizes)).any())


def in_one_type(parts: Sequence[Cells]) -> list[Cells] | None:
    """Columns that pandas can stack without changing a number, or None if no type holds them all.

    Left to itself, it makes floats of integers that meet floats or differ in being signed.
    """
    if len({part.dtype.kind for part in parts}) == 1:
        return list(parts)
    if not any(part.dtype.kind in "iu" and has_long_numbers(part) for part in parts):
        return list(parts)
    filled = [values for part in parts if len(values := part.dropna())]
    if any(one.dtype.kind == "f" and not (one % 1 == 0).all() for one in filled):
        return None
    ends = [int(end) for one in filled for end in (one.min(), one.max())]
    for dtype, held in INTEGER_RANGES.items():
        if all(end in held for end in ends):
            has_gaps = any(part.hasnans for part in parts)
            return [part.astype(dtype if has_gaps else dtype.lower()) for part in parts]  # type: ignore[call-overload]
    return None


def rounding_warning(name: object) -> str:
    return (
        f"Column '{name}' has whole numbers too long to keep exactly beside its other numbers, so "
        "they were rounded. If they are ids, read them as text, or use Number to String."
    )
