"""Pick numbers and texts from a DataFrame, an array or a list of texts."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils import check_array

from kernelflow_ml.arrays import Floats, Indices, is_sparse
from kernelflow_ml.resources import DEFAULT_RESOURCES

Table: TypeAlias = Any  # A pandas DataFrame, or an array with two dimensions.
Column: TypeAlias = str | int

_SMALL_VALUES = 2**22  # 32 MB
_LEAST_DENSITY = 1 / 16  # From about here on, dense products are the faster ones.


def is_better_dense(x: csr_array, memory_bytes: int) -> bool:
    """Whether x is small, or else so full that a dense copy is faster, and fits half the budget."""
    values = x.shape[0] * x.shape[1]
    return values <= max(_SMALL_VALUES, min(x.nnz / _LEAST_DENSITY, memory_bytes / 16))


def as_table(x: Any) -> Table:
    """x with rows and columns, where a plain list of texts is one column."""
    if hasattr(x, "iloc"):
        return x.to_frame() if x.ndim == 1 else x
    if is_sparse(x):
        if not is_better_dense(csr_array(x), DEFAULT_RESOURCES.memory_bytes):
            raise ValueError(
                f"This kernel needs dense rows, and X is a sparse matrix of {x.shape[0]:,} by "
                f"{x.shape[1]:,}. Use kernel='linear', 'poly', 'rbf' or 'sigmoid', which keep it "
                "sparse, or pass X.toarray()."
            )
        return x.toarray()
    # Left to itself, NumPy would turn the numbers beside a text into texts.
    table = np.asarray(x, dtype=None if hasattr(x, "shape") else object)
    if table.ndim == 1 and any(isinstance(cell, str) for cell in table):
        return table[:, None]
    if table.ndim != 2:
        raise ValueError(
            f"X has the shape {table.shape}. Reshape your data to rows and columns, or pass a list "
            "of texts."
        )
    return table


def take(table: Table, rows: Indices) -> Table:
    return table.iloc[rows] if hasattr(table, "iloc") else table[rows]


def places_of(table: Table, columns: list[Column]) -> list[int]:
    """A text is a column's name, and a whole number its position."""
    names, count = list(getattr(table, "columns", ())), table.shape[1]
    for column in columns:
        is_position = isinstance(column, Integral) and not isinstance(column, bool)
        if not (int(column) in range(-count, count) if is_position else names.count(column) == 1):
            raise ValueError(
                f"The kernel reads the column {column!r}, which is not one of the {count} of X. "
                "Give a position from 0 on or, for a DataFrame, a name."
            )
    return [names.index(column) if isinstance(column, str) else column for column in columns]


def numbers(table: Table, places: list[int]) -> Floats:
    try:
        found: Floats = check_array(
            _cells(table, places), dtype=np.float64, order="C", ensure_min_samples=0, input_name="X"
        )
    except ValueError as error:
        error.add_note("A kernel on numbers reads all columns, unless you name its `columns`.")
        raise
    return found


def texts(table: Table, place: int) -> list[str]:
    cells: list[str] = np.asarray(_cells(table, [place]), dtype=object)[:, 0].tolist()
    for row, cell in enumerate(cells):
        if not isinstance(cell, str):
            raise ValueError(
                f"The kernel compares texts, but row {row} of its column has {cell!r}. Fill or "
                "drop missing cells, and read digits as text."
            )
    return cells


def _cells(table: Table, places: list[int]) -> Table:
    return table.iloc[:, places] if hasattr(table, "iloc") else table[:, places]
