"""From the rows of a file or sheet, as text, to a table."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import pandas as pd
import pyarrow as pa

from kernelflow.errors import counted
from kernelflow.extend import Column, ColumnType, Context, FileError, Table
from kernelflow_nodes.files.column_building import ColumnBuilder
from kernelflow_nodes.files.csv_dialect import Row
from kernelflow_nodes.files.table_layout import TableLayout

_CELLS_PER_CHUNK = 40_000
_TOTAL = re.compile(r"\s*((grand )?totals?|sum|average|mean):?\s*", re.IGNORECASE)


def rows_per_chunk(layout: TableLayout) -> int:
    return max(_CELLS_PER_CHUNK // len(layout.shape.headings), 200)


def build_frame(
    rows: Iterator[Row],
    layout: TableLayout,
    context: Context,
    *,
    short_rows: bool,
    skip_empty_rows: bool,
) -> pd.DataFrame:
    builders = [ColumnBuilder(column, layout.style, layout.marks) for column in layout.columns]
    width = len(layout.shape.headings)
    # Columns at the right with neither name nor values are just trailing delimiters.
    needed = max((one.position + 1 for one in layout.columns if one.named or one.type), default=0)
    row_count = empty_rows = 0
    for first in rows:
        # One flat list: keeping a list for each row would set the garbage collector running.
        flat: list[str] = []
        lines: list[int] = []
        for row in chain([first], islice(rows, rows_per_chunk(layout))):
            line, cells = row
            if skip_empty_rows and not any(map(str.strip, cells)):
                empty_rows += 1
            else:
                flat += (
                    cells
                    if len(cells) == width
                    else _fitted(row, width, 0 if short_rows else needed)
                )
                lines.append(line)
        row_count += len(lines)
        for builder in builders:
            builder.add(pa.array(flat[builder.column.position :: width], pa.string()), lines)
    context.record(empty_rows=empty_rows)
    columns = {}
    for builder in builders:
        if (series := builder.finish(context)) is not None:
            columns[builder.column.name] = series
    frame = pd.DataFrame(columns, index=pd.RangeIndex(row_count), copy=False)
    _warn_of_total(context, frame)
    return frame


def _warn_of_total(context: Context, frame: pd.DataFrame) -> None:
    """A spreadsheet often ends in a row of sums, which would be a wild outlier to a learner."""
    for name, cell in frame.iloc[-1].items() if len(frame) > 2 else ():
        if isinstance(cell, str) and _TOTAL.fullmatch(cell) and frame[name].eq(cell).sum() == 1:
            context.warn(
                f"The last row has '{cell}' in '{name}', and may sum up the others. It was read as "
                "data; if it is not, remove it from the file or with a Row Filter."
            )
            return


def table_of(frame: pd.DataFrame, layout: TableLayout) -> Table:
    """The table, in which the columns that never showed a value or a type are marked as empty."""
    untyped = [one.name for one in layout.columns if one.type is None and one.name in frame]
    empty = [name for name in untyped if len(frame) and frame[name].isna().all()]
    return Table(frame, [Column(name, ColumnType.NUMBER, empty=True) for name in empty])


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
