"""The Parquet Reader node."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import pyarrow as pa
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
    ColumnType,
    Context,
    FileError,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    ReadsFile,
    Specs,
    Summary,
    Table,
    counted,
    suggest,
)
from kernelflow_nodes.cells_by_type import Cells
from kernelflow_nodes.files.reading.layout import name_columns
from kernelflow_nodes.files.reading.opening import refuse_other_kinds
from kernelflow_nodes.files.reading.settings import PREVIEW_ROWS

# A file of a few kilobytes can hold far more, if its values repeat.
MAX_CELLS = 1_000_000_000
# A float holds any decimal of this many digits.
_EXACT_DIGITS = 15
_WITH_GAPS = {
    pa.int64(): pd.Int64Dtype(),
    pa.uint64(): pd.UInt64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


class ParquetReader(Node):
    """Reads a table from a Parquet file.

    Numbers, text, booleans and dates keep their values. Categories become the values that they
    stand for, and times of day and durations become text. An index that pandas stored becomes a
    column, unless it only numbers the rows. Lists and other nested columns must be left out.
    """

    info = NodeInfo(
        "Parquet Reader",
        "Files",
        "database-import-outline",
        ("load", "open", "import", "arrow", "data"),
    )
    outputs = {"table": Port(TABLE, "The file's rows, with ids from 0.")}
    metrics = {"rows": "The number of rows read.", "columns": "The number of columns."}

    path: Annotated[Path, ReadsFile((".parquet", ".pq"))] = Field(description="The file to read.")
    columns: Annotated[tuple[str, ...] | None, Automatic("all")] = Field(
        default=None, min_length=1, description="The columns to read."
    )

    def configure(self) -> Specs:
        with self._open() as file:
            return {"table": self._table(file, file.schema_arrow.empty_table(), Context()).schema}

    def execute(self, context: Context) -> Outputs:
        with self._open() as file:
            stored = set(file.schema_arrow.names)
            subset = self.columns and stored >= set(self.columns)
            table = self._table(
                file, file.read(list(self.columns or ()) if subset else None), context
            )
        context.record(rows=len(table), columns=len(table.schema.columns))
        return {"table": table}

    def preview(self) -> Summary:
        with self._open() as file:
            first = pa.Table.from_batches(
                islice(file.iter_batches(PREVIEW_ROWS), 1), file.schema_arrow
            )
            table = self._table(file, first, Context())
            facts = {"Rows": f"{file.metadata.num_rows:,}"}
        return Summary(counted(len(table.schema.columns), "column"), facts, {"First rows": table})

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import pyarrow.parquet as pq

        refuse_other_kinds(self.path, "Parquet Reader")
        with self.path.open("rb") as source:
            try:
                yield self._within_limit(pq.ParquetFile(source))
            except MemoryError:  # Arrow's own is an ArrowException too.
                raise
            except (pa.ArrowException, OSError, ValueError, KeyError) as error:
                message = f"{self.path.name} is damaged, or is not a Parquet file: {error}"
                raise FileError(message, "path") from error

    def _within_limit(self, file: Any) -> Any:
        cells = file.metadata.num_rows * len(self.columns or file.schema_arrow)
        if cells > MAX_CELLS:
            raise FileError(
                f"{self.path.name} has {cells:,} cells, and at most {MAX_CELLS:,} are read. List "
                "fewer in 'columns', or save a sample of the rows.",
                "columns",
            )
        return file

    def _table(self, file: Any, stored: pa.Table, context: Context) -> Table:
        names, notes = name_columns(stored.column_names)
        columns = dict(zip(names, stored.columns, strict=True))
        for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", ()):
            if isinstance(index, dict) and index.get("name") not in (None, *columns):
                # pandas stores evenly spaced labels, such as years, as a range.
                labels = range(index["start"], index["stop"], index["step"])[: len(stored)]
                columns[str(index["name"])] = pa.chunked_array([labels], pa.int64())
            elif not self.columns and _numbers_rows(str(index), columns):
                del columns[index]
                notes.append(
                    "The unnamed row numbers that pandas stored were left out. To read them, "
                    f"list '{index}' in 'columns'."
                )
        for name in self.columns or ():
            if name not in columns:
                raise NodeError(
                    f"The file has no column '{name}'. {suggest(name, columns)}", "columns"
                )
        for note in notes:
            context.warn(note)
        frame = pd.DataFrame(
            {name: _cells(context, name, columns[name]) for name in self.columns or columns}
        )
        return Table(
            frame, [Column(name, ColumnType.TEXT, empty=True) for name in _empty_columns(file)]
        )


def _numbers_rows(index: str, columns: dict[str, pa.ChunkedArray]) -> bool:
    return index.startswith("__index_level_") and pa.types.is_integer(columns[index].type)


def _empty_columns(file: Any) -> list[str]:
    """Those without any value, which the file's footer tells."""
    footer = file.metadata
    gaps: Counter[str] = Counter()
    for group in map(footer.row_group, range(footer.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            gaps[chunk.path_in_schema] += (chunk.is_stats_set and chunk.statistics.null_count) or 0
    untyped = [field.name for field in file.schema_arrow if pa.types.is_null(field.type)]
    return untyped + [name for name, count in gaps.items() if count == footer.num_rows > 0]


def _cells(context: Context, name: str, column: pa.ChunkedArray) -> Cells:
    types = pa.types
    if types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    kind = column.type
    cells: Cells
    if types.is_decimal(kind):
        digits = (len(one.normalize().as_tuple().digits) for one in column.drop_null().to_pylist())
        if kind.precision > _EXACT_DIGITS and any(count > _EXACT_DIGITS for count in digits):
            context.warn(
                f"Column '{name}' has decimals of over {_EXACT_DIGITS} digits, which were rounded."
            )
        # By way of text, which gives the nearest float.
        cells = column.cast(pa.string()).cast(pa.float64()).to_pandas()
    elif types.is_floating(kind):
        cells = column.cast(pa.float64()).to_pandas()
    elif types.is_integer(kind) or types.is_boolean(kind):
        column = column if kind in (pa.uint64(), pa.bool_()) else column.cast(pa.int64())
        cells = column.to_pandas(types_mapper=_WITH_GAPS.get if column.null_count else None)
    elif types.is_date(kind) or types.is_timestamp(kind):
        cells = column.to_pandas(date_as_object=False)
    elif types.is_nested(kind) or "binary" in str(kind):
        raise FileError(
            f"Column '{name}' is of type {kind}, which a table cannot hold. List the others in "
            "'columns'.",
            "columns",
        )
    else:
        cells = column.to_pandas().astype("str")
    return cells
