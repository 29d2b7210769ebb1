"""From all the rows of a file or sheet, as text, to a table."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kernelflow.extend import ColumnType, Context, FileError, Table
from kernelflow_nodes.cells_by_type import table_as_read
from kernelflow_nodes.files.reading.ahead import map_ahead
from kernelflow_nodes.files.reading.conversion import ColumnConverter
from kernelflow_nodes.files.reading.footer import LAST_ROWS, find_footer, footer_note
from kernelflow_nodes.files.reading.layout import Layout, SourceColumn
from kernelflow_nodes.files.reading.number_styles import POINT, NumberStyle, Values, detect_style
from kernelflow_nodes.files.reading.scanning import Texts, may_hold, trimmed
from kernelflow_nodes.files.reading.source import Batch, Lines, Row

# With fewer, a column's time goes into Python, where threads only get in each other's way.
_ROWS_FOR_THREADS = 20_000
_TOTAL = re.compile(r"\s*((grand )?totals?|sum|average|mean):?\s*", re.IGNORECASE)


class Contents(NamedTuple):
    table: Table
    style: NumberStyle


def build_table(batches: Iterable[Batch], layout: Layout, context: Context) -> Contents:
    """Reports the second half of the progress, and records the metrics that readers share."""
    for note in layout.notes:
        context.warn(note)
    lines, texts, empty_rows, fault = _gather(batches, layout)
    if footer := _footer(lines, texts, layout):
        lines = lines[lines < footer[0].line]
        texts = {position: cells[: len(lines)] for position, cells in texts.items()}
        if layout.choices.footer_rows is None:
            context.warn(footer_note(footer))
    if fault and not (footer and fault[0] >= footer[0].line):
        raise fault[1]
    ends = texts[0], texts[layout.width - 1]
    style = layout.style or _late_style(texts, layout)
    columns = {}

    def convert(column: SourceColumn) -> tuple[Values, list[str]]:
        own = Context()
        converter = ColumnConverter(column, lines, layout, style, ends, own)
        return converter.convert(texts.pop(column.position)), own.warnings

    threads = context.threads if len(lines) >= _ROWS_FOR_THREADS else 1
    converted = map_ahead(convert, layout.columns, threads)
    for column, (cells, warnings) in zip(layout.columns, converted, strict=True):
        context.progress(0.5 + column.position / layout.width / 2)
        context.warnings += warnings
        if column.named or column.type or not pd.isna(cells).all():
            columns[column.name] = cells
    # A copy joins the columns of one type, without which pandas is slow on a wide table.
    frame = pd.DataFrame(columns, pd.RangeIndex(len(lines)), copy=len(lines) < _ROWS_FOR_THREADS)
    if not len(frame):
        context.warn("The table has column names but no rows.")
    _warn_of_total(context, frame)
    context.record(empty_rows=empty_rows, header=layout.shape.header_line is not None)
    untyped = [one.name for one in layout.columns if one.type is None and one.name in columns]
    table = table_as_read(frame, untyped)
    if settings := _meaning_of_cells(layout):
        table = table.with_history(replace(one, read_with=settings) for one in table.schema)
    return Contents(table, style)


def _meaning_of_cells(layout: Layout) -> str:
    """What a model must know, to have new rows read as those that it learnt from."""
    choices = layout.choices
    settings = {
        "missing": (sorted(layout.text_marks) or None)
        if choices.missing is None
        else choices.missing,
        "date_format": choices.date_format,
        "date_order": choices.date_order,
        "trim": choices.trim or None,
    }
    given = {name: value for name, value in settings.items() if value is not None}
    return json.dumps(given) if given else ""


def build_parts(
    batches: Iterable[Batch], layout: Layout, context: Context, cells: int
) -> Iterator[Table]:
    """The same table, about so many cells at a time. What one part settles holds for the later."""
    held: list[Batch] = []
    quiet = Context(warnings=context.warnings)
    for batch in batches:
        held.append(batch)
        # The last two batches wait, since a footer may lie in them.
        if sum(len(one.lines) for one in held[:-2]) * layout.width >= cells:
            unfinished = replace(layout, choices=replace(layout.choices, footer_rows=0))
            contents = build_table(held[:-2], unfinished, quiet)
            yield contents.table
            layout, held = _settled(layout, contents, held[:-2]), held[-2:]
    yield build_table(held, layout, quiet).table


def _settled(layout: Layout, contents: Contents, batches: list[Batch]) -> Layout:
    types = {one.name: one.type for one in contents.table.schema if not one.empty}
    columns = tuple(replace(one, type=one.type or types.get(one.name)) for one in layout.columns)
    has_marks = layout.style or any(
        pc.any(pc.match_substring_regex(batch.columns[one.position], "[.,]")).as_py()
        for one in columns
        if one.type is ColumnType.NUMBER
        for batch in batches
    )
    return replace(layout, columns=columns, style=contents.style if has_marks else None, notes=())


class _Gathered(NamedTuple):
    # Each row's line, each column's cells by its position, and how many rows were left out.
    lines: Lines
    texts: dict[int, Texts]
    empty_rows: int
    fault: tuple[int, FileError] | None


def _gather(batches: Iterable[Batch], layout: Layout) -> _Gathered:
    lines, empty_rows, fault = [np.empty(0, np.int64)], 0, None
    pieces: list[list[pa.Array]] = [[] for _ in range(layout.width)]
    for batch in batches:
        fault = fault or batch.fault
        empty = _empty_rows(batch) & layout.choices.skip_empty_rows
        kept = pa.array(~empty) if empty.any() else None
        empty_rows += int(empty.sum())
        lines.append(batch.lines[~empty])
        for piece, cells in zip(pieces, batch.columns, strict=True):
            piece.append(cells if kept is None else cells.filter(kept))
    texts = {position: pa.chunked_array(one, pa.string()) for position, one in enumerate(pieces)}
    return _Gathered(np.concatenate(lines), texts, empty_rows, fault)


def _footer(lines: Lines, texts: dict[int, Texts], layout: Layout) -> list[Row]:
    count = layout.choices.footer_rows
    start = max(len(lines) - LAST_ROWS - 2 * (count or 0), 0)
    by_row = zip(*(cells[start:].to_pylist() for cells in texts.values()), strict=True)
    rows = [
        Row(line, line + "".join(cells).count("\n") * bool(layout.delimiter), list(cells))
        for line, cells in zip(lines[start:].tolist(), by_row, strict=True)
    ]
    return find_footer(rows, count)


def _empty_rows(batch: Batch) -> NDArray[np.bool_]:
    empty = np.ones(len(batch.lines), bool)
    for cells in batch.columns:
        empty &= pc.binary_length(trimmed(cells)).to_numpy() == 0
        if not empty.any():
            break
    return empty


def _late_style(texts: dict[int, Texts], layout: Layout) -> NumberStyle:
    """The sample had only whole numbers, so the first others decide."""
    numeric = (texts[one.position] for one in layout.columns if one.type is not ColumnType.TEXT)
    likely = (cells for cells in numeric if may_hold(cells, ".") or may_hold(cells, ","))
    marked = (cells.filter(pc.match_substring_regex(cells, "[.,]")) for cells in likely)
    first = ([cell.strip() for cell in cells[:1000].to_pylist()] for cells in marked)
    return detect_style(first, layout.delimiter) or POINT


def _warn_of_total(context: Context, frame: pd.DataFrame) -> None:
    """A spreadsheet often ends in a row of sums, which would be a wild outlier to a learner."""
    texts: Any = frame.select_dtypes("str")
    for name, cell in texts.iloc[-1].items() if len(frame) > 2 else ():
        if isinstance(cell, str) and _TOTAL.fullmatch(cell) and frame[name].eq(cell).sum() == 1:
            context.warn(
                f"The last row has '{cell}' in '{name}', and may sum up the others. It was read as "
                "data; if it is not, remove it from the file or with a Row Filter."
            )
            return
