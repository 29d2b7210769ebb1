"""Finding the table in the first rows of a file: where it starts, and what its header is."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from kernelflow.extend import listing
from kernelflow_nodes.files.reading.number_styles import (
    MISSING_MARKS,
    is_amount,
    is_word,
    looks_numeric,
    mostly_numeric,
)
from kernelflow_nodes.files.reading.settings import Choices
from kernelflow_nodes.files.reading.source import Row, column_cells

_MOST_TITLE_ROWS = 20
# Below the names, Orange writes a row of types and a row of roles.
_ORANGE_WORDS = {"continuous", "discrete", "string", "time", "class", "meta", "ignore", "weight"}
_ORANGE_TYPE = re.compile(r"|[cdnst]|continuous|discrete|numeric|string|text|time|basket")
_ORANGE_ROLES = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=(\\ |\S)*+)( +|$))*+")


@dataclass(frozen=True)
class Shape:
    # The header's cell above each column, blank where there is none.
    headings: tuple[str, ...]
    # The line of the column names, if there are any.
    header_line: int | None
    data_line: int
    notes: tuple[str, ...]


def detect_shape(sample: Sequence[Row], choices: Choices, first_line: int) -> Shape:
    """The sample's cells are stripped, and not all blank."""
    rows = [row for row in sample if any(row.cells)]
    start = sum(row.line < first_line for row in rows) if choices.skip_lines is None else 0
    width = _commonest([len(row.cells) for row in rows[(start + len(rows)) // 2 :]])
    start += _first_table_row(rows[start:], width) if choices.skip_lines is None else 0
    first, body = rows[start], rows[start + 1 :]
    notes = []
    if start:
        notes.append(
            f"The table starts on line {first.line}; the text above it ({_quoted(rows[:start])}) "
            f"was left out. Set 'skip_lines: {first.line - 1}' to confirm, or 0 to keep it."
        )
    header = True if choices.header_rows else choices.header
    if header is None:
        header, sure = _has_header(first.cells, body)
        if not sure:
            taken, other = ("column names", "data") if header else ("data", "column names")
            notes.append(
                f"Line {first.line} was taken for {taken}, but could be {other}. "
                "Set 'header' to true or false."
            )
    if not header:
        return Shape(("",) * max(width, len(first.cells)), None, first.line, tuple(notes))
    below = [row for row in sample if row.line > first.line]
    more = below[: (choices.header_rows or 1) - 1]
    if choices.header is None and choices.header_rows is None and (more := _descriptions(below)):
        notes.append(
            f"The text below the column names ({_quoted(more)}) seems to describe them, and was "
            f"left out. Set 'header_rows' to {len(more) + 1} to confirm, or to 1 to keep it."
        )
    data_line = [first, *more][-1].last_line + 1
    return Shape(_headings(first, body, width), first.line, data_line, tuple(notes))


def _commonest(values: list[int]) -> int:
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value))


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]


def _quoted(rows: Sequence[Row]) -> str:
    return listing(" ".join(_filled(row))[:40] for row in rows if any(row.cells))


def _first_table_row(rows: Sequence[Row], width: int) -> int:
    """Titles and notes above a table are narrower than it, or much emptier."""
    if start := _after_blank_line(rows):
        return start
    usual = _commonest([len(_filled(row)) for row in rows[len(rows) // 2 :]])
    full = next(index for index, row in enumerate(rows) if len(_filled(row)) >= usual)
    if full and rows[full + 1 :] and _names_numbers(rows[full], rows[full + 1]):
        return full
    for index, (row, below) in enumerate(pairwise(rows)):
        filled = _filled(row)
        sparse = len(filled) <= usual / 2 and (bool(row.cells[0]) or usual > 2)
        narrow = len(row.cells) < min(width - 1, usual)
        wordy_below = not any(map(looks_numeric, below.cells))
        above_header = wordy_below and len(filled) < len(_filled(below))
        if not (narrow or above_header or (sparse and not looks_numeric(filled[0]))):
            return index
    return len(rows) - 1


def _after_blank_line(rows: Sequence[Row]) -> int:
    """Or they are as wide as it, but a blank line parts them from its header. 0 if none does."""
    for index in range(1, min(len(rows) - 1, _MOST_TITLE_ROWS)):
        above, row, below = rows[index - 1 : index + 2]
        is_parted = row.line > above.last_line + 1 and below.line == row.last_line + 1
        if is_parted and _names_numbers(row, below) and len(_filled(row)) >= len(_filled(below)):
            pattern = list(map(looks_numeric, below.cells))
            has_data_above = any(
                list(map(looks_numeric, one.cells)) == pattern for one in rows[1:index]
            )
            return 0 if has_data_above else index
    return 0


def _names_numbers(row: Row, below: Row) -> bool:
    return all(map(is_word, _filled(row))) and any(map(looks_numeric, below.cells))


def _has_header(first: list[str], body: Sequence[Row]) -> tuple[bool, bool]:
    """Whether the first row names the columns, and whether that is certain."""
    if not body and all(map(looks_numeric, first)):
        return _counts_up(first), False
    above_numbers, among_categories = [], []
    for position, cell in enumerate(first):
        below = [one for one in column_cells(body, position) if one not in MISSING_MARKS]
        if mostly_numeric(below):
            above_numbers.append(cell)
        elif cell and below and len(set(below)) <= len(below) / 2:
            among_categories.append(cell in below or cell == "?")
    # A row of data may have a rare value or two, and a name may be one of its column's values.
    fits_in = sum(among_categories) > len(among_categories) / 2
    if any(map(is_word, above_numbers)):
        # Otherwise it may be a row of data with a stray word.
        return True, not (fits_in and any(map(looks_numeric, above_numbers)))
    if fits_in or not above_numbers:
        return not fits_in, all(among_categories) if fits_in else not any(among_categories)
    # Numbers as names, such as years or wavelengths, differ from each other.
    could_name = bool(among_categories) and len(set(first)) == len(first)
    return _counts_up(first) or (could_name and not any(among_categories)), False


def _counts_up(cells: list[str]) -> bool:
    """Years, or what pandas writes above columns that have no names."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 6]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    return len(numbers) > 2 and steps == {1} and (numbers[0] == 0 or numbers[0] >= 1900)


def _descriptions(below: Sequence[Row]) -> list[Row]:
    """The row or two between the names and the data that give units, types or roles."""
    if len(below) > 2 and _are_oranges(below[0], below[1], below[2:]):
        return list(below[:2])
    wordy = list(takewhile(lambda row: not any(map(is_amount, row.cells)), below[:2]))
    while wordy and not _describes(wordy[-1], below[len(wordy) :]):
        wordy.pop()
    return wordy


def _are_oranges(types: Row, roles: Row, body: Sequence[Row]) -> bool:
    """A type may be given as a list of the column's values, and a role may be left blank."""
    if not any(types.cells) or not all(map(_ORANGE_ROLES.fullmatch, roles.cells)):
        return False
    is_data = []
    for position, cell in enumerate(types.cells):
        below = {one.replace(" ", r"\ ") for one in column_cells(body, position)}
        listed = set(re.split(r"(?<!\\) +", cell))
        if not (_ORANGE_TYPE.fullmatch(cell) or (len(listed) > 1 and listed & below)):
            return False
        is_data += [cell in below] if cell else []
    # Among single letters, c and d may be values.
    has_only_letters = len(roles.cells) == sum(len(cell) == 1 for cell in roles.cells)
    return not all(is_data) and not (has_only_letters and any(is_data))


def _describes(row: Row, body: Sequence[Row]) -> bool:
    above_numbers = []
    for position, cell in enumerate(row.cells):
        below = column_cells(body, position)
        if cell in below and is_word(cell):
            return False
        if mostly_numeric(below):
            above_numbers.append(cell)
    filled = set(_filled(row))
    if filled and filled <= _ORANGE_WORDS:
        return True
    return len(above_numbers) > 1 and (any(map(is_word, above_numbers)) or filled == {"-"})


def _headings(names: Row, body: Sequence[Row], width: int) -> tuple[str, ...]:
    full = [row.cells for row in body if len(row.cells) == width]
    # R writes row names with no heading above them. A trailing delimiter is not that.
    row_names = any(cells[-1] for cells in full) and len({cells[0] for cells in full}) == len(full)
    cells = ["", *names.cells] if row_names and len(names.cells) == width - 1 else names.cells
    return (*cells, *[""] * (width - len(cells)))
