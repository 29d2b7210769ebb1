"""The Parquet Reader node."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from kernelflow.extend import (
    Automatic,
    Column,
    ColumnType,
    Context,
    FileError,
    NodeError,
    NodeInfo,
    Schema,
    Table,
    suggest,
)
from kernelflow.extend.provisional import ReadsFiles, arrow_cells
from kernelflow_nodes.files.reading.formats import refuse_other_kinds
from kernelflow_nodes.files.reading.layout import name_columns
from kernelflow_nodes.files.table_reader import (
    PART_CELLS,
    PATH_HELP,
    PREVIEW_ROWS,
    Glimpse,
    TableReader,
)

# A file of a few kilobytes can hold far more, if its values repeat.
MAX_CELLS = 1_000_000_000
# The years that nanoseconds in 64 bits can reach.
_NANOSECOND_YEARS = range(1678, 2262)
_FIRST_JULIAN_YEAR = -4713


class ParquetReader(TableReader):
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

    path: Annotated[Path, ReadsFiles((".parquet", ".pq"))] = Field(description=PATH_HELP)
    columns: Annotated[tuple[str, ...] | None, Automatic("all")] = Field(
        default=None, min_length=1, description="The columns to read."
    )

    def schema_of(self, path: Path) -> Schema:
        with self._open(path) as file:
            return self._table(file, file.schema_arrow.empty_table(), Context()).schema

    def read(self, context: Context, path: Path) -> Table:
        with self._open(path) as file:
            self._require_room(file, path)
            subset = self.columns and set(file.schema_arrow.names) >= set(self.columns)
            stored = file.read(list(self.columns or ()) if subset else None)
            for name in _int96_with_nanoseconds(context, file, stored):
                with self._open(path, "ns") as finer:
                    place = stored.column_names.index(name)
                    stored = stored.set_column(place, name, finer.read([name])[0])
            return self._table(file, stored, context)

    def parts_of(self, context: Context, path: Path) -> Iterator[Table]:
        with self._open(path) as file:
            total, done = file.metadata.num_rows, 0
            rows = max(PART_CELLS // len(file.schema_arrow), 1)
            for batch in file.iter_batches(rows):
                context.progress(done / total)
                yield self._table(file, pa.Table.from_batches([batch]), context)
                done += len(batch)

    def glimpse(self, path: Path) -> Glimpse:
        with self._open(path) as file:
            first = pa.Table.from_batches(
                islice(file.iter_batches(PREVIEW_ROWS), 1), file.schema_arrow
            )
            return self._table(file, first, Context()), {"Rows": f"{file.metadata.num_rows:,}"}

    @contextmanager
    def _open(self, path: Path, int96_unit: str = "us") -> Iterator[Any]:
        import pyarrow.parquet as pq

        refuse_other_kinds(path, "Parquet Reader")
        with path.open("rb") as source:
            try:
                file = pq.ParquetFile(source, coerce_int96_timestamp_unit=int96_unit)
                yield file
            except MemoryError:  # Arrow's own is an ArrowException too.
                raise
            except (pa.ArrowException, OSError, ValueError, KeyError) as error:
                message = f"{path.name} is damaged, or is not a Parquet file: {error}"
                raise FileError(message, "path") from error

    def _require_room(self, file: Any, path: Path) -> None:
        cells = file.metadata.num_rows * len(self.columns or file.schema_arrow)
        if cells > MAX_CELLS:
            raise FileError(
                f"{path.name} has {cells:,} cells, and at most {MAX_CELLS:,} are read. List "
                "fewer in 'columns', or save a sample of the rows.",
                "columns",
            )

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


def _cells(context: Context, name: str, column: pa.ChunkedArray) -> "pd.Series[Any]":
    if (cells := arrow_cells(name, column, context.warn)) is None:
        raise FileError(
            f"Column '{name}' is of type {column.type}, which a table cannot hold. List the others "
            "in 'columns'.",
            "columns",
        )
    return cells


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


def _int96_with_nanoseconds(context: Context, file: Any, stored: pa.Table) -> Iterator[str]:
    """Hive's and Spark's timestamps span any years, and would wrap around if read so finely."""
    for name in (column.path for column in file.schema if column.physical_type == "INT96"):
        if stored.column_names.count(name) == 1:
            years = pc.min_max(pc.year(stored[name])).as_py().values()
            if all(year in _NANOSECOND_YEARS for year in years if year is not None):
                yield name
            elif (first := min(years)) < _FIRST_JULIAN_YEAR:
                context.warn(
                    f"Column '{name}' has the year {first}, as when a far date overflows while it "
                    "is written. Remove such rows with a Row Filter."
                )
