"""Arrow's columns, in the types that a table has. Parquet files and DataFrames go through it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.tables.vectors import ArrowVectors, VectorDtype

# A float holds any decimal of this many digits.
_EXACT_DIGITS = 15
_WITH_GAPS = {
    pa.int64(): pd.Int64Dtype(),
    pa.uint64(): pd.UInt64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


def arrow_cells(
    name: str, column: pa.ChunkedArray, warn: Callable[[str], None]
) -> "pd.Series[Any] | None":
    """None for lists, bytes and the like, which a table cannot hold."""
    types = pa.types
    if isinstance(column.type, ArrowVectors):
        return pd.Series(VectorDtype().__from_arrow__(column))
    if types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type in (pa.binary(), pa.large_binary(), pa.binary_view()):
        column = _as_text(column)
    if types.is_decimal(column.type):
        column = _from_decimals(name, column, warn)
    kind = column.type
    cells: pd.Series[Any]
    if types.is_floating(kind):
        cells = column.cast(pa.float64()).to_pandas()
    elif types.is_integer(kind) or types.is_boolean(kind):
        column = column if kind in (pa.uint64(), pa.bool_()) else column.cast(pa.int64())
        cells = column.to_pandas(types_mapper=_WITH_GAPS.get if column.null_count else None)
    elif types.is_date(kind) or types.is_timestamp(kind):
        cells = column.to_pandas(date_as_object=False)
    elif types.is_nested(kind) or "binary" in str(getattr(kind, "storage_type", kind)):
        return None
    else:
        cells = column.to_pandas().astype("str")
    return cells


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Impala and Hive store text as bytes without a mark. Other bytes stay as they are."""
    with suppress(pa.ArrowInvalid):
        texts = column.cast(pa.large_string())
        if not pc.any(pc.match_substring(texts, "\0")).as_py():
            return texts
    return column


def _from_decimals(
    name: str, column: pa.ChunkedArray, warn: Callable[[str], None]
) -> pa.ChunkedArray:
    """By way of text, which gives the nearest float. Databases store ids as decimals too."""
    digits = (len(one.normalize().as_tuple().digits) for one in column.drop_null().to_pylist())
    if column.type.precision > _EXACT_DIGITS and any(count > _EXACT_DIGITS for count in digits):
        for whole in (pa.int64(), pa.uint64()):
            with suppress(pa.ArrowInvalid):
                return column.cast(whole)
        warn(f"Column '{name}' has decimals of over {_EXACT_DIGITS} digits, which were rounded.")
    return column.cast(pa.string()).cast(pa.float64())
