"""Cells as text: by row for a look at the first ones, and by column for the rest."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kernelflow.extend import FileError

# The layout is told from this many cells, or rows if that is more.
SAMPLE_CELLS, SAMPLE_ROWS = 20_000, 30
_BATCH_CELLS, _BATCH_ROWS = 100_000, 200
Lines: TypeAlias = NDArray[np.int64]


class Row(NamedTuple):
    # Counted from 1, as in an editor. A quoted line break makes a row end on a later line.
    line: int
    last_line: int
    cells: list[str]


class Batch(NamedTuple):
    """Some rows of a table: the line on which each starts, and an array of text for each column."""

    lines: Lines
    columns: list[pa.Array]
    # The line of the first row that did not fit, and the error to raise unless it is a note.
    fault: tuple[int, FileError] | None = None


def column_cells(rows: Sequence[Row], position: int) -> list[str]:
    """The cells at this position that are not blank."""
    return [
        row.cells[position] for row in rows if position < len(row.cells) and row.cells[position]
    ]


def rows_per_batch(width: int) -> int:
    return max(_BATCH_CELLS // width, _BATCH_ROWS)


def batch_of(rows: Iterable[Row], width: int) -> Batch:
    """The rows must all have this width."""
    lines: list[int] = []
    # One flat list: keeping a list for each row would set the garbage collector running.
    cells: list[str] = []
    for row in rows:
        lines.append(row.line)
        cells += row.cells
    columns = [pa.array(cells[place::width], pa.string()) for place in range(width)]
    return Batch(np.array(lines, np.int64), columns)
