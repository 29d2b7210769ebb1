"""Reading a whole CSV file by its layout."""

import io
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from kernelflow.errors import counted
from kernelflow.extend import Context, FileError
from kernelflow_nodes.files.column_building import ColumnBuilder
from kernelflow_nodes.files.csv_dialect import Row, open_bytes
from kernelflow_nodes.files.csv_layout import Layout

_CELLS_PER_CHUNK = 40_000


def read_csv(
    path: Path,
    layout: Layout,
    context: Context,
    *,
    short_rows: bool,
    skip_empty_rows: bool,
    limit: int | None = None,
) -> pd.DataFrame:
    builders = [ColumnBuilder(column, layout.style, layout.marks) for column in layout.columns]
    width = len(layout.shape.headings)
    # Columns at the right with neither name nor values are just trailing delimiters.
    needed = max((one.position + 1 for one in layout.columns if one.named or one.type), default=0)
    chunk_rows, row_count, empty_rows = max(_CELLS_PER_CHUNK // width, 200), 0, 0
    rows = islice(_data_rows(path, layout, context, chunk_rows), limit)
    while chunk := list(islice(rows, chunk_rows)):
        kept = [row for row in chunk if not skip_empty_rows or "".join(row.cells).strip()]
        empty_rows += len(chunk) - len(kept)
        row_count += len(kept)
        cells = [
            row.cells
            if len(row.cells) == width
            else _fitted(row, width, 0 if short_rows else needed)
            for row in kept
        ]
        by_row = pa.array(cells, pa.list_(pa.string(), width)).flatten()
        lines = [row.line for row in kept]
        for builder in builders:
            builder.add(by_row[builder.column.position :: width], lines)
    context.record(empty_rows=empty_rows)
    columns = {}
    for builder in builders:
        if (series := builder.finish(context)) is not None:
            columns[builder.column.name] = series
    return pd.DataFrame(columns, index=pd.RangeIndex(row_count), copy=False)


def _data_rows(path: Path, layout: Layout, context: Context, every: int) -> Iterator[Row]:
    size = max(path.stat().st_size, 1)
    with (
        open_bytes(path) as (content, file),
        io.TextIOWrapper(content, layout.encoding, newline="") as text,
    ):
        rows = dropwhile(lambda row: not layout.shape.holds_data(row), layout.dialect.rows(text))
        try:
            while chunk := list(islice(rows, every)):
                context.progress(file.tell() / size)
                yield from chunk
        except UnicodeError as error:
            raise FileError(
                f"{path.name} is not {layout.encoding.removesuffix('-sig')} text throughout. "
                "Set 'encoding' to the one it was saved in, such as windows-1252.",
                "encoding",
            ) from error


def _fitted(row: Row, width: int, needed: int) -> list[str]:
    """The cells of a row that is too short or too long, if no value is in doubt."""
    found = f"Line {row.line} of the data has {counted(len(row.cells), 'cell')}"
    if "".join(row.cells[width:]).strip():
        raise FileError(
            f"{found}, but the table has {counted(width, 'column')}. Put quotes around a value "
            "that contains the delimiter, or set 'delimiter'.",
            "delimiter",
        )
    if row.cells and len(row.cells) < needed:
        raise FileError(
            f"{found}, but the table has {counted(needed, 'column')}. Complete the line or remove "
            "it, or set 'short_rows: true' to read the absent cells as missing.",
            "short_rows",
        )
    return (row.cells + [""] * width)[:width]
