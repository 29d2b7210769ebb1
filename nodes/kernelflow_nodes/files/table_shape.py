"""Finding the table in the first rows of a file: where it starts, and whether it has a header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from kernelflow.errors import listing
from kernelflow_nodes.files.cells import MISSING_MARKS, looks_numeric
from kernelflow_nodes.files.csv_dialect import Row


@dataclass(frozen=True)
class Shape:
    # The header's cell above each column, blank where there is none.
    headings: tuple[str, ...]
    has_header: bool
    # The line on which the table starts, with its header if it has one.
    first_line: int
    notes: tuple[str, ...]

    def holds_data(self, row: Row) -> bool:
        return row.line >= self.first_line + self.has_header


def detect_shape(rows: Sequence[Row], header: bool | None, skip_lines: int | None) -> Shape:
    """`rows` are stripped, and have at least one that is not empty after `skip_lines`."""
    rows = [row for row in rows if any(row.cells) and row.line > (skip_lines or 0)]
    width = _commonest([len(row.cells) for row in rows[len(rows) // 2 :]])
    start = _first_table_row(rows, width) if skip_lines is None else 0
    first, body = rows[start], rows[start + 1 :]
    notes = []
    if start:
        titles = listing(next(cell for cell in row.cells if cell)[:40] for row in rows[:start])
        notes.append(
            f"The table starts on line {first.line}; the text above it ({titles}) was left out. "
            f"Set 'skip_lines: {first.line - 1}' to confirm."
        )
    if header is None:
        header, sure = _has_header(first.cells, [row.cells for row in body])
        if not sure:
            taken, other = ("column names", "data") if header else ("data", "column names")
            notes.append(
                f"Line {first.line} was taken for {taken}, but could be {other}. "
                "Set 'header' to true or false."
            )
    headings = first.cells if header else [""] * len(first.cells)
    if header and len(headings) == width - 1 and _lacks_first_heading(body, width):
        headings = ["", *headings]
    padded = (*headings, *[""] * (width - len(headings)))
    return Shape(padded, header, first.line, tuple(notes))


def _commonest(values: list[int]) -> int:
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value))


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _first_table_row(rows: Sequence[Row], width: int) -> int:
    """Titles and notes above a table are narrower than it, or much emptier."""
    usual = _commonest([_filled(row) for row in rows[len(rows) // 2 :]])
    for index, (row, below) in enumerate(pairwise(rows)):
        sparse = _filled(row) <= usual / 2 and (bool(row.cells[0]) or usual > 2)
        narrow = len(row.cells) < min(width - 1, usual)
        wordy_below = not any(map(looks_numeric, below.cells))
        above_header = wordy_below and _filled(row) < _filled(below)
        starts_with_number = looks_numeric(next(cell for cell in row.cells if cell))
        if not (narrow or above_header or (sparse and not starts_with_number)):
            return index
    return len(rows) - 1


def _has_header(first: list[str], body: list[list[str]]) -> tuple[bool, bool]:
    """Whether the first row names the columns, and whether that is certain."""
    numeric_columns, word_above_numbers, among_categories = 0, False, []
    for index, cell in enumerate(first):
        below = [row[index] for row in body if index < len(row) and row[index]]
        if below and sum(map(looks_numeric, below)) > len(below) / 2:
            numeric_columns += 1
            word_above_numbers |= cell not in ("", *MISSING_MARKS) and not looks_numeric(cell)
        elif cell and len(set(below)) <= len(below) / 2:
            among_categories.append(cell in below)
    numbered = [cell for cell in first if cell.isdigit()]
    # What pandas writes above columns that have no names.
    counts_up = len(numbered) > 2 and numbered == [str(n) for n in range(len(numbered))]
    if word_above_numbers:
        return True, True
    if among_categories and all(among_categories) and body:
        return False, True
    if not numeric_columns:
        return True, True
    return counts_up or bool(among_categories), False


def _lacks_first_heading(body: Sequence[Row], width: int) -> bool:
    """R writes row names with no heading above them. A trailing delimiter is not that."""
    full = [row.cells for row in body if len(row.cells) == width]
    return any(cells[-1] for cells in full) and len({cells[0] for cells in full}) == len(full)
