"""DataFrames as they really come, made into tables."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kernelflow.errors import NodeError
from kernelflow.tables.array_table import ArrayTable
from kernelflow.tables.arrow import arrow_cells
from kernelflow.tables.table import Column, ColumnType, Schema, Table, plain_array
from kernelflow.tables.vectors import VectorArray

_FEW_ROWS = 1000
_PLAIN = (np.dtype("float64"), np.dtype("int64"), np.dtype("bool"), pd.StringDtype(na_value=np.nan))


def name_of(label: object) -> str:
    """A column's label as text. Those of several levels are joined."""
    return " ".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def index_names(frame: pd.DataFrame) -> list[str]:
    """The levels of the index that count as columns: those with a name that no column has."""
    taken = {None, *frame.columns.tolist()}
    return [name_of(name) for name in frame.index.names if name not in taken]


def table_of(
    frame: pd.DataFrame, warn: Callable[[str], None], only: set[str] | None = None
) -> Table:
    """Of all columns, or `only` of these. The frame stays as it is. Raises `NodeError`.

    An index of distinct whole numbers gives the row ids. Its named levels become ignored columns.
    """
    require_frame(frame)
    index, levels = frame.index, index_names(frame)
    has_ids = index.dtype.kind == "i" and not index.hasnans and index.is_unique
    ids: Any = pd.Index(index.to_numpy(np.int64)) if has_ids else pd.RangeIndex(len(frame))
    given = [
        (name_of(name), index.get_level_values(level).array)
        for level, name in enumerate(index.names)
        if name_of(name) in levels
    ]
    given += ((name_of(label), cells.array) for label, cells in frame.items())
    columns, like = {}, []
    for name, cells in given:
        if name in columns:
            raise NodeError(f"The DataFrame has two columns named '{name}'. Rename one.")
        if only is None or name in only:
            columns[name] = own = plain_array(_cells(name, cells, warn)).copy()
            is_empty = len(own) > 0 and bool(pd.isna(own[0]) and pd.isna(own).all())
            role: Any = "ignored" if name in levels else None
            like.append(Column(name, ColumnType.of(own.dtype), empty=is_empty, role=role))
    table = ArrayTable(columns, ids, Schema(tuple(like)))
    return table if len(table) <= _FEW_ROWS else Table(table.to_pandas(), like)


def require_frame(frame: object) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise NodeError(
            f"Rows must come as a pandas DataFrame, not as a {type(frame).__name__}. For a single "
            "row, write pd.DataFrame([row])."
        )


def digest_of(table: Table) -> str:
    """The same only for the same columns, cells and row ids."""
    rows, sink = (
        pa.Table.from_pandas(table.to_pandas(), preserve_index=True),
        pa.BufferOutputStream(),
    )
    with pa.ipc.new_stream(sink, rows.schema) as writer:
        writer.write_table(rows)
    digest = hashlib.sha256(sink.getvalue())
    digest.update(repr(table.schema).encode())
    return digest.hexdigest()


def _cells(name: str, cells: Any, warn: Callable[[str], None]) -> Any:
    dtype = getattr(cells.dtype, "numpy_dtype", cells.dtype)
    if type(cells) is pd.arrays.NumpyExtensionArray:
        if dtype in _PLAIN:
            return cells
    elif isinstance(cells, VectorArray) or cells.dtype == _PLAIN[-1]:
        return cells
    series = pd.Series(cells, dtype=dtype if dtype == np.dtype(object) else None, copy=False)
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(np.asarray(series))
    if series.isna().all() and series.dtype == object:
        return pd.Series(np.full(len(series), np.nan)).array
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    if isinstance(series.dtype, pd.CategoricalDtype):
        values = _cells(name, series.cat.categories.array, warn)
        values = pd.array(values, dtype=_with_gaps(values.dtype)) if series.hasnans else values
        return values.take(series.cat.codes.to_numpy(), allow_fill=series.hasnans)
    if isinstance(series.dtype, pd.IntervalDtype):
        return series.astype("str").array
    if (found := arrow_cells(name, _arrow(name, series, warn), warn)) is None:
        raise NodeError(
            f"Column '{name}' holds lists, bytes or the like, which a table cannot hold. Leave it "
            "out, or spread it over columns."
        )
    return found.array


def _with_gaps(dtype: Any) -> Any:
    return {"i": "Int64", "u": "UInt64", "b": "boolean"}.get(dtype.kind, dtype)


def _arrow(name: str, series: "pd.Series[Any]", warn: Callable[[str], None]) -> pa.ChunkedArray:
    try:
        column = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        kinds = sorted({type(cell).__name__ for cell in series.dropna()})
        warn(
            f"Column '{name}' holds values of type {' and '.join(kinds)}, and so became text. "
            "Convert it yourself if it is meant otherwise."
        )
        column = pa.array(series.astype("str"), from_pandas=True)
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
