"""Checks and defaults that several nodes share, so that they word them alike."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kernelflow.extend import Column, ColumnType, Context, NodeError, Schema, Table


def require_rows(table: Table) -> None:
    if not len(table):
        raise NodeError(
            "The input table is empty: it has no rows. Check the nodes before this one."
        )


def last_text_column(schema: Schema, setting: str) -> str:
    """Where a table's classes usually are. A column of predictions does not count."""
    names = [name for name in schema.names(ColumnType.TEXT) if not schema[name].predicts]
    if not names:
        raise NodeError(
            f"The table has no text column to use as classes. Set '{setting}'.", setting
        )
    return names[-1]


def finite_numbers(table: Table, names: Sequence[str]) -> NDArray[np.float64]:
    """These columns as a matrix, with NaN for a missing cell. An infinite value is an error."""
    numbers = table.numbers(names)
    infinite = np.isinf(numbers)
    if infinite.any():
        row, column = np.argwhere(infinite)[0]
        raise NodeError(
            f"Column '{names[column]}' is infinite in row {table.row_ids[row]}. Correct the value, "
            "or have the reader treat it as missing."
        )
    return numbers


def some_rows(row_ids: NDArray[np.int64]) -> str:
    """'row 7', or 'rows 7, 9, 12, …'."""
    shown = ", ".join(map(str, row_ids[:5])) + (", …" if len(row_ids) > 5 else "")
    return f"row {shown}" if len(row_ids) == 1 else f"rows {shown}"


def warn_if_filled(context: Context, target: Column) -> None:
    if target.filled:
        context.warn(
            f"Missing cells of the target '{target.name}' were filled in, so those answers are "
            "made up. Add it to the Missing Value node's 'exclude'."
        )
