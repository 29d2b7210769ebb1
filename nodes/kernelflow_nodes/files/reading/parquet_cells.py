"""A Parquet file's columns, in the types that a table has."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.extend import Context, FileError
from kernelflow_nodes.cells_by_type import Cells
from kernelflow_nodes.files.reading.number_styles import PLAIN, WITH_GAPS, number_cells

# A float holds any decimal of this many digits.
_EXACT_DIGITS = 15
_WITH_GAPS = WITH_GAPS | {pa.bool_(): pd.BooleanDtype()}


def parquet_cells(context: Context, name: str, column: pa.ChunkedArray) -> Cells:
    types = pa.types
    if types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type in (pa.binary(), pa.large_binary(), pa.binary_view()):
        column = _as_text(column)
    kind = column.type
    cells: Cells
    if types.is_decimal(kind):
        cells = _decimals(context, name, column)
    elif types.is_floating(kind):
        cells = column.cast(pa.float64()).to_pandas()
    elif types.is_integer(kind) or types.is_boolean(kind):
        column = column if kind in (pa.uint64(), pa.bool_()) else column.cast(pa.int64())
        cells = column.to_pandas(types_mapper=_WITH_GAPS.get if column.null_count else None)
    elif types.is_date(kind) or types.is_timestamp(kind):
        cells = column.to_pandas(date_as_object=False)
    elif types.is_nested(kind) or "binary" in str(getattr(kind, "storage_type", kind)):
        raise FileError(
            f"Column '{name}' is of type {kind}, which a table cannot hold. List the others in "
            "'columns'.",
            "columns",
        )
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


def _decimals(context: Context, name: str, column: pa.ChunkedArray) -> Cells:
    """By way of text, which gives the nearest float. Databases store ids as decimals too."""
    texts = column.cast(pa.string())
    digits = (len(one.normalize().as_tuple().digits) for one in column.drop_null().to_pylist())
    if column.type.precision > _EXACT_DIGITS and any(count > _EXACT_DIGITS for count in digits):
        if (numbers := PLAIN.parse(texts)) is not None and pa.types.is_integer(numbers.type):
            return number_cells(numbers)
        context.warn(
            f"Column '{name}' has decimals of over {_EXACT_DIGITS} digits, which were rounded."
        )
    cells: Cells = texts.cast(pa.float64()).to_pandas()
    return cells
