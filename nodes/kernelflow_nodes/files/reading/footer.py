"""Notes below a table, such as its source."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from kernelflow.extend import listing
from kernelflow_nodes.files.reading.number_styles import is_word, mostly_numeric
from kernelflow_nodes.files.reading.source import Row, column_cells

# Notes are looked for in the lower half of so many rows.
LAST_ROWS = 60
FOOTER_CURE = "If it is a note below the table, set 'footer_rows' to the number of such rows."
_PROSE = re.compile(r"^[*(©†]|\w:(\s|$)|(\S+\s+){5}")


def find_footer(last_rows: Sequence[Row], count: int | None) -> list[Row]:
    """Those of a table's last rows that are notes: so many, or else those unlike the others."""
    rows = [row._replace(cells=[cell.strip() for cell in row.cells]) for row in last_rows]
    rows = [row for row in rows if any(row.cells)]
    if count is not None:
        return rows[max(len(rows) - count, 0) :]
    rows = rows[-LAST_ROWS:]
    middle = max(len(rows) // 2, 2)
    upper, lower = rows[:middle], rows[middle:]
    if not lower or not is_word(_first(lower[-1])):
        return []
    columns = [column_cells(upper, at) for at in range(max(len(row.cells) for row in upper))]
    odd = sum(1 for _ in takewhile(lambda row: not _fits(row, columns), reversed(lower)))
    for place, (above, row) in enumerate(pairwise(rows[-odd - 1 :])):
        if row.line > above.last_line + 1:
            return rows[place - odd :]
    # Otherwise they may be rows of data with a name and no values.
    return rows[-odd:] if odd and any(_is_foreign(row, columns) for row in rows[-odd:]) else []


def footer_note(footer: Sequence[Row]) -> str:
    texts = listing(" ".join(filter(None, row.cells))[:40] for row in footer)
    return (
        f"What seems to be a note below the table ({texts}) was left out. Set 'footer_rows' to "
        f"{len(footer)} to confirm, or to 0 to keep it."
    )


def _first(row: Row) -> str:
    return next(filter(None, row.cells))


def _fits(row: Row, columns: Sequence[Sequence[str]]) -> bool:
    """Whether it has, beside its first value, what most of the other columns hold."""
    first = _first(row)
    if first.startswith("#") and not any(cell.startswith("#") for cell in columns[0]):
        return False
    cells, start = dict(enumerate(row.cells)), row.cells.index(first)
    held = [
        bool(cell := cells.get(at, "")) and not (is_word(cell) and mostly_numeric(column))
        for at, column in enumerate(columns)
        if column and at != start
    ]
    return not (is_word(first) and held) or sum(held) > len(held) / 2


def _is_foreign(row: Row, columns: Sequence[Sequence[str]]) -> bool:
    """Whether its first value is a word below numbers, or prose below none."""
    first = _first(row)
    column = dict(enumerate(columns)).get(row.cells.index(first), ())
    is_prose = _PROSE.search(first) is not None and not any(map(_PROSE.search, column))
    return first.startswith("#") or is_prose or not column or mostly_numeric(column)
