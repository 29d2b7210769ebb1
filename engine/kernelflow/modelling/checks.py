"""Checks and defaults that several nodes share, so that they word them alike."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kernelflow.errors import NodeError
from kernelflow.node.base import Context
from kernelflow.tables.table import SCALAR_TYPES, Column, ColumnType, Schema, Table
from kernelflow.tables.vectors import VectorArray

# The square of a number beyond this, or of one below its inverse, is near the end of float64.
LARGEST = 1e100
_NUMBER = re.compile(r"\s*[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*")
# A text column with this share of numbers among its first cells was meant to be numeric.
_NUMERIC_SHARE, _CELLS_SAMPLED = 0.8, 100


def require_rows(table: Table) -> None:
    if not len(table):
        raise NodeError(
            "The input table is empty: it has no rows. Check the nodes before this one."
        )


def last_text_column(schema: Schema, setting: str) -> str:
    """Where a table's classes usually are. Predictions do not count, nor vectorized documents."""
    documents = {schema[name].encodes for name in schema.names(ColumnType.VECTOR)}
    names = [
        name
        for name in schema.in_use(ColumnType.TEXT)
        if not (schema[name].predicts or name in documents)
    ]
    if not names:
        raise NodeError(
            f"The table has no text column to use as classes. Set '{setting}'.", setting
        )
    return ([name for name in names if not schema[name].is_derived] or names)[-1]


def finite_numbers(table: Table, names: Sequence[str]) -> NDArray[np.float64]:
    """These columns as a matrix, with NaN for a missing cell. An infinite value is an error."""
    return _within(np.finfo(np.float64).max, table, names)


def computable_numbers(table: Table, names: Sequence[str]) -> NDArray[np.float64]:
    """The same, for a node that squares or sums them."""
    return _within(LARGEST, table, names)


def computable_vectors(table: Table, name: str) -> VectorArray:
    """Likewise, the cells of a vector column."""
    vectors = table.vectors(name)
    own = vectors.matrix
    if not -LARGEST <= own.data.min(initial=0) <= own.data.max(initial=0) <= LARGEST:
        entry = np.argmin(np.abs(own.data) <= LARGEST)
        row = np.searchsorted(own.indptr, entry, "right") - 1
        raise _beyond(name, table.row_ids[row], own.data[entry])
    return vectors


def _within(limit: float, table: Table, names: Sequence[str]) -> NDArray[np.float64]:
    try:
        numbers = table.numbers(names)
    except TypeError:
        for name in names:
            table.schema.require(name, *SCALAR_TYPES)
        raise
    if (beyond := (numbers > limit) | (numbers < -limit)).any():
        row, column = np.argwhere(beyond)[0]
        raise _beyond(names[column], table.row_ids[row], numbers[row, column])
    return numbers


def _beyond(name: str, row_id: int, value: float) -> NodeError:
    what = "infinite" if np.isinf(value) else f"too large to compute with ({value:.3g})"
    return NodeError(
        f"Column '{name}' is {'not a number' if np.isnan(value) else what} in row {row_id}. "
        "Correct the value, or have the reader treat it as missing."
    )


def warn_of_stray_words(context: Context, table: Table, name: str, consequence: str) -> bool:
    """Warn, and say so, if this column is text only because of a few cells that are no numbers."""
    if table.schema[name].type is not ColumnType.TEXT:
        return False
    cells, gaps = table.cells(name), table.gaps([name])
    first = Counter((cells[~gaps] if gaps.any() else cells)[:_CELLS_SAMPLED].tolist())
    numbers = sum(count for cell, count in first.items() if _NUMBER.fullmatch(str(cell)))
    if not first or numbers / first.total() < _NUMERIC_SHARE:
        return False
    for row, cell in table.column(name).dropna().drop_duplicates().items():
        if not _NUMBER.fullmatch(str(cell)):
            context.warn(
                f"'{name}' holds numbers, but '{cell[:40]}' in row {row} makes it text, and so it "
                f"is {consequence}. Correct such cells, or have the reader treat them as missing."
            )
            return True
    return False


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
