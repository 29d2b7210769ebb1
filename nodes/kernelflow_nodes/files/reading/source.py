"""Cells as text: by row for a look at the first ones, and by column for the rest."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pyarrow as pa

SAMPLE_CELLS = 20_000
SAMPLE_ROWS = 200
_BATCH_CELLS = 100_000


class Row(NamedTuple):
    # Counted from 1, as in an editor. A quoted line break makes a row end on a later line.
    line: int
    last_line: int
    cells: list[str]


class Batch(NamedTuple):
    """Some rows of a table: the line on which each starts, and an array of text for each column."""

    lines: Sequence[int]
    columns: list[pa.Array]


def rows_per_batch(width: int) -> int:
    return max(_BATCH_CELLS // width, SAMPLE_ROWS)


def batch_of(rows: Iterable[Row], width: int) -> Batch:
    """The rows must all have this width."""
    lines: list[int] = []
    # One flat list: keeping a list for each row would set the garbage collector running.
    cells: list[str] = []
    for row in rows:
        lines.append(row.line)
        cells += row.cells
    return Batch(lines, [pa.array(cells[place::width], pa.string()) for place in range(width)])
