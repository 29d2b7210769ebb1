"""Telling a column that numbers the rows from one that measures them."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kernelflow.errors import listing
from kernelflow.node.base import Context
from kernelflow.tables.table import ColumnType, Table

_ID_NAME = re.compile(
    r"(?i:(.*[^a-z])?(id|nr\.?|no\.|(row|case|code|sample|serial).?(index|nr|no|num|number))"
    r"|index|number|unnamed: \d+)|.*[a-z](Id|ID)"
)
# Fewer rows than this may count up by chance.
_FEWEST_NUMBERED = 20
# Where this many repeats are expected, there are none once in a thousand tables.
_TELLING_REPEATS = 7


def warn_of_ids(
    context: Context, table: Table, features: Sequence[str], categories: bool = False
) -> None:
    if ids := likely_ids(table, features, categories):
        context.warn(
            f"Used as a feature, but looks like a row id: {listing(ids)}. A model learns nothing "
            "real from that. Mark it in Column Roles, or set 'features' to confirm it."
        )


def likely_ids(table: Table, features: Sequence[str], categories: bool) -> list[str]:
    """Numbers that are named like an id or count the rows, and unique `categories`."""
    numeric = [name for name in features if table.schema[name].type is ColumnType.NUMBER]
    texts = [name for name in features if table.schema[name].type is ColumnType.TEXT]
    # Enough rows for repeats to be expected, even in a small part of the file.
    sample = table.take(slice(12 * math.isqrt(len(table))))
    ids = [
        name
        for name, numbers_rows in zip(numeric, _numbering(sample, numeric), strict=True)
        if numbers_rows or (_ID_NAME.fullmatch(name) and _is_mostly_distinct(table, name))
    ]
    if categories and len(table) >= _FEWEST_NUMBERED:
        ids += (name for name in texts if _is_mostly_distinct(sample, name))
    return ids


def _is_mostly_distinct(table: Table, name: str) -> bool:
    return table.column(name).nunique() > 0.9 * len(table)


def _numbering(table: Table, names: Sequence[str]) -> NDArray[np.bool_]:
    """Which columns number the rows, also after a split, a shuffle or a normalizer.

    Values that close together would have repeats if they were measured, as birthdays do.
    """
    # A single feature that counts up is an axis, such as time.
    if len(table) < _FEWEST_NUMBERED or len(names) < 2:
        return np.zeros(len(names), bool)
    values = table.numbers(names)
    normalized = np.array([table.schema[name].normalized for name in names])
    with np.errstate(all="ignore"):
        if not (normalized | ((values[1] - values[0]) % 1 == 0)).any():  # Which spares the sorting.
            return np.zeros(len(names), bool)
        values = np.sort(values, axis=0)
        step = np.diff(values, axis=0).min(axis=0)
        expected_repeats = len(table) ** 2 / 2 * step / (values[-1] - values[0])
    numbering: NDArray[np.bool_] = (expected_repeats > _TELLING_REPEATS) & (
        normalized | (step == 1)
    )
    return numbering
