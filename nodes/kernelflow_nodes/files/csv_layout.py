"""Everything about a CSV file that its first rows tell."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kernelflow.errors import suggest
from kernelflow.extend import Column, ColumnType, FileError, NodeError, Schema
from kernelflow.files import detect_encoding, file_digest
from kernelflow_nodes.files.cells import MISSING_MARKS, NumberStyle
from kernelflow_nodes.files.column_guessing import (
    SourceColumn,
    guess_style,
    guess_type,
    is_row_numbering,
    name_columns,
)
from kernelflow_nodes.files.csv_dialect import (
    Dialect,
    Row,
    detect_dialect,
    excel_delimiter,
    open_bytes,
)
from kernelflow_nodes.files.table_shape import Shape, detect_shape

SAMPLE_BYTES = 2**22
SAMPLE_CELLS = 20_000


@dataclass(frozen=True)
class Choices:
    """What the user has settled. Whatever is None is detected."""

    delimiter: str | None
    quote: str
    decimal: str | None
    thousands: str | None
    header: bool | None
    skip_lines: int | None
    row_numbers: bool | None
    encoding: str | None
    missing: tuple[str, ...] | None
    column_types: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Layout:
    encoding: str
    dialect: Dialect
    shape: Shape
    style: NumberStyle
    columns: tuple[SourceColumn, ...]
    # What stands for a missing cell in columns of numbers, and in columns of text.
    marks: Mapping[ColumnType, tuple[str, ...]]
    notes: tuple[str, ...]

    @property
    def schema(self) -> Schema:
        known = tuple(Column(column.name, column.type) for column in self.columns if column.type)
        return Schema(known, complete=all(one.type or not one.named for one in self.columns))


def detect_layout(path: Path, choices: Choices) -> Layout:
    return _detect(path, choices, file_digest(path))


@lru_cache(maxsize=256)
def _detect(path: Path, choices: Choices, _content: str) -> Layout:
    text, encoding = _read_sample(path, choices.encoding)
    dialect = detect_dialect(text, choices.delimiter, choices.quote)
    rows = [
        Row(line, [cell.strip() for cell in cells])
        for line, cells in dialect.sample(text, SAMPLE_CELLS)
        if line > max(choices.skip_lines or 0, bool(excel_delimiter(text)))
    ]
    if not any(any(row.cells) for row in rows):
        where = f" after line {choices.skip_lines}" if choices.skip_lines else ""
        raise FileError(f"{path.name} is empty{where}. Choose a file that holds a table.", "path")
    shape = detect_shape(rows, choices.header, choices.skip_lines)
    body = [row.cells for row in rows if shape.holds_data(row)]
    cells = [
        [row[position] for row in body if position < len(row)]
        for position in range(len(shape.headings))
    ]
    marks = ("", *(MISSING_MARKS if choices.missing is None else choices.missing))
    values = [[cell for cell in column if cell not in marks] for column in cells]
    style = guess_style(values, choices.decimal, choices.thousands, dialect.delimiter)
    columns, notes = _columns(shape, values, style, choices)
    # In text, NA may be Namibia: it is missing only if the file uses it so among numbers.
    in_use = {c for one in columns if one.type is ColumnType.NUMBER for c in cells[one.position]}
    text_marks = tuple(m for m in marks if choices.missing is not None or not m or m in in_use)
    by_type = {ColumnType.NUMBER: marks, ColumnType.TEXT: text_marks}
    return Layout(encoding, dialect, shape, style, columns, by_type, (*shape.notes, *notes))


def _read_sample(path: Path, chosen: str | None) -> tuple[str, str]:
    with open_bytes(path) as (content, _):
        sample = content.read(SAMPLE_BYTES)
    encoding = chosen or detect_encoding(sample)
    # This flavour of UTF-8 also reads past a byte order mark.
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    text = sample.decode(encoding, errors="replace")
    if "\0" in text:
        raise FileError(
            f"{path.name} is not a text file. Save it as CSV or, if it is text, set 'encoding'.",
            "path",
        )
    if len(sample) == SAMPLE_BYTES:
        text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1] or text
    return text, encoding


def _columns(
    shape: Shape, values: list[list[str]], style: NumberStyle, choices: Choices
) -> tuple[tuple[SourceColumn, ...], list[str]]:
    names, notes = name_columns(shape.headings)
    chosen = dict(choices.column_types)
    for name in chosen:
        if name not in names:
            raise NodeError(
                f"The file has no column '{name}'. {suggest(name, names)}", "column_types"
            )
    columns = [
        SourceColumn(
            position,
            name,
            ColumnType(chosen[name]) if name in chosen else guess_type(values[position], style),
            named=bool(shape.headings[position]),
            chosen=name in chosen,
        )
        for position, name in enumerate(names)
    ]
    numbered = choices.row_numbers
    unnamed = shape.has_header and shape.headings[0] in ("", "Unnamed: 0")
    if numbered is None and unnamed and is_row_numbering(values[0]):
        numbered = True
        notes.append(
            "The first column has no name and only numbers the rows, as R and pandas write them, "
            "so it was left out. Set 'row_numbers' to true to confirm, or to false to keep it."
        )
    return tuple(columns[1:] if numbered else columns), notes
