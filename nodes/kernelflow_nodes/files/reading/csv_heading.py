"""The lines above a text file's rows, which need not be delimited as the rows are."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from kernelflow.extend import FileError
from kernelflow_nodes.files.reading.csv_dialect import DELIMITERS, Dialect
from kernelflow_nodes.files.reading.number_styles import is_word, looks_numeric
from kernelflow_nodes.files.reading.source import Row


class Heading(NamedTuple):
    # The sample, with the names split as they were meant.
    rows: list[Row]
    # The lines above this one are surely no part of the table.
    first_line: int = 0
    notes: tuple[str, ...] = ()


def read_heading(
    sample: list[Row], lines: dict[int, str], dialect: Dialect, header: bool | None
) -> Heading:
    """`lines` has the text of each line, by its number."""
    rows = [row for row in sample if "".join(row.cells).strip()]
    plain = [row for row in rows if not lines[row.line].startswith("# ")]
    if not plain or len(rows) < 2:
        return Heading(sample)
    [(width, _)] = Counter(len(row.cells) for row in plain[len(plain) // 2 :]).most_common(1)
    full = [row for row in plain if len(row.cells) == width]
    # Without numbers, the first row that fits may hold names or data.
    data = next((row for row in full if any(map(_is_number, row.cells))), full[0])
    above = [row for row in rows if row.line < data.line]
    split = {row.line: _spaced(row, lines[row.line], dialect) for row in above or [data]}
    notes: tuple[str, ...] = ()
    last = above[-1] if above else data
    if header is not False and last.line == last.last_line and (above or dialect.delimiter == " "):
        names, delimiter = _names(lines[last.line], dialect, data)
        is_title = delimiter == " " != dialect.delimiter and not lines[last.line].startswith("#")
        if names and not (is_title and data.line > last.line + 1):
            split[last.line] = names
            if is_title and header is None:
                notes = (
                    f"The words of line {last.line} were taken for column names, although only "
                    "spaces part them. Set 'header' to true, or to false if they are a title.",
                )
    titles = [
        row
        for row in above
        if _is_title(split[row.line], width, dialect)
        or (row is not last and lines[row.line].startswith("# ") and lines[last.line][0] == "#")
    ]
    first_line = titles[-1].last_line + 1 if titles else 0
    rows = [row._replace(cells=split.get(row.line, row.cells)) for row in sample]
    return Heading(rows, first_line, notes)


def _is_number(cell: str) -> bool:
    return looks_numeric(cell.strip())


def _cells(line: str, dialect: Dialect) -> list[str]:
    with suppress(FileError):
        return [cell for row in dialect.rows([line], 1) for cell in row.cells]
    return []


def _spaced(row: Row, line: str, dialect: Dialect) -> list[str]:
    """Names such as `"a", "b"` may have spaces where the rows have none."""
    return (row.line == row.last_line and _cells(line, replace(dialect, spaced=True))) or row.cells


def _names(line: str, dialect: Dialect, data: Row) -> tuple[list[str], str]:
    """The line as one name for each column and what parts them, if any delimiter gives that."""
    own, width = replace(dialect, spaced=True), len(data.cells)
    by_blanks, count = dialect.delimiter == " ", len(_cells(line, own))
    # As NumPy writes them; but `# of rooms` is a name, and so is each of `# beds,# baths`.
    if re.match(r"#(?!\s*of\b)[^#]*$", line) and (
        by_blanks or count == 1 or (line[1] == " " and all(map(_is_number, data.cells)))
    ):
        line = line[1:].lstrip(" ")
    others = [Dialect(one, dialect.quote, spaced=True) for one in (*DELIMITERS, " ")]
    for one in [*others[:-1], own] if by_blanks else [own] + others * (count == 1):
        names = _cells(line, one)
        if len(names) == width and all(is_word(name.strip()) for name in names):
            return names, one.delimiter
    return [], ""


def _is_title(cells: Sequence[str], width: int, dialect: Dialect) -> bool:
    """Split at blanks, a title may be wider than the table. R's names are one too few."""
    if cells[0].startswith("#"):
        return len(cells) != width
    return dialect.delimiter == " " and len(cells) not in (width, width - 1)
