"""From all the rows of a file or sheet, as text, to a table."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kernelflow.extend import ColumnType, Context, Table
from kernelflow_nodes.cells_by_type import table_as_read
from kernelflow_nodes.files.reading.conversion import ColumnConverter, Lines
from kernelflow_nodes.files.reading.layout import Layout
from kernelflow_nodes.files.reading.number_styles import POINT, NumberStyle, Texts, detect_style
from kernelflow_nodes.files.reading.source import Batch

_TOTAL = re.compile(r"\s*((grand )?totals?|sum|average|mean):?\s*", re.IGNORECASE)


class Contents(NamedTuple):
    table: Table
    style: NumberStyle


def build_table(batches: Iterable[Batch], layout: Layout, context: Context) -> Contents:
    """Reports the second half of the progress, and records the metrics that readers share."""
    for note in layout.notes:
        context.warn(note)
    lines, texts, empty_rows = _gather(batches, layout)
    style = layout.style or _late_style(texts, layout)
    columns = {}
    for column in layout.columns:
        context.progress(0.5 + column.position / layout.width / 2)
        cells = ColumnConverter(column, lines, layout, style, context).convert(
            texts.pop(column.position)
        )
        if column.named or column.type or cells.notna().any():
            columns[column.name] = cells
    frame = pd.DataFrame(columns, index=pd.RangeIndex(len(lines)), copy=False)
    if not len(frame):
        context.warn("The table has column names but no rows.")
    _warn_of_total(context, frame)
    context.record(
        rows=len(frame),
        columns=len(columns),
        empty_rows=empty_rows,
        header=layout.shape.header_line is not None,
    )
    untyped = [one.name for one in layout.columns if one.type is None and one.name in columns]
    return Contents(table_as_read(frame, untyped), style)


def _gather(batches: Iterable[Batch], layout: Layout) -> tuple[Lines, dict[int, Texts], int]:
    """Each row's line, each column's cells by its position, and how many rows were left out."""
    lines, empty_rows = [np.empty(0, np.int64)], 0
    pieces: list[list[pa.Array]] = [[] for _ in range(layout.width)]
    for batch in batches:
        empty = _empty_rows(batch) & layout.choices.skip_empty_rows
        kept = pa.array(~empty) if empty.any() else None
        empty_rows += int(empty.sum())
        lines.append(np.asarray(batch.lines, np.int64)[~empty])
        for piece, cells in zip(pieces, batch.columns, strict=True):
            piece.append(cells if kept is None else cells.filter(kept))
    texts = {position: pa.chunked_array(one, pa.string()) for position, one in enumerate(pieces)}
    return np.concatenate(lines), texts, empty_rows


def _empty_rows(batch: Batch) -> NDArray[np.bool_]:
    empty = np.ones(len(batch.lines), bool)
    for cells in batch.columns:
        empty &= np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), ""), bool)
        if not empty.any():
            break
    return empty


def _late_style(texts: dict[int, Texts], layout: Layout) -> NumberStyle:
    """The sample had only whole numbers, so the first others decide."""
    numeric = (texts[one.position] for one in layout.columns if one.type is not ColumnType.TEXT)
    marked = (cells.filter(pc.match_substring_regex(cells, "[.,]")) for cells in numeric)
    first = ([cell.strip() for cell in cells[:1000].to_pylist()] for cells in marked)
    return detect_style(first, layout.delimiter) or POINT


def _warn_of_total(context: Context, frame: pd.DataFrame) -> None:
    """A spreadsheet often ends in a row of sums, which would be a wild outlier to a learner."""
    for name, cell in frame.iloc[-1].items() if len(frame) > 2 else ():
        if isinstance(cell, str) and _TOTAL.fullmatch(cell) and frame[name].eq(cell).sum() == 1:
            context.warn(
                f"The last row has '{cell}' in '{name}', and may sum up the others. It was read as "
                "data; if it is not, remove it from the file or with a Row Filter."
            )
            return
