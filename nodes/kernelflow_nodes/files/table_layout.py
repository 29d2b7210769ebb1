"""What the first rows of a file or sheet tell of the table in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from kernelflow.errors import suggest
from kernelflow.extend import Column, ColumnType, FileError, NodeError, Schema
from kernelflow_nodes.files.cells import MISSING_MARKS, NumberStyle
from kernelflow_nodes.files.column_guessing import (
    SourceColumn,
    guess_style,
    guess_type,
    is_row_numbering,
    name_columns,
)
from kernelflow_nodes.files.csv_dialect import Row
from kernelflow_nodes.files.table_shape import Shape, detect_shape

SAMPLE_CELLS = 20_000


@dataclass(frozen=True)
class Choices:
    """What the user has settled. Whatever is None is detected."""

    decimal: str | None
    thousands: str | None
    header: bool | None
    skip_lines: int | None
    row_numbers: bool | None
    missing: tuple[str, ...] | None
    column_types: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, reader: Any) -> Self:
        """From a reader's settings of the same names."""
        chosen = {field.name: getattr(reader, field.name) for field in fields(cls)}
        chosen["column_types"] = tuple(reader.column_types.items())
        return cls(**chosen)


@dataclass(frozen=True)
class TableLayout:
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


def find_table(
    sample: Iterable[Row], choices: Choices, source: str, delimiter: str = ""
) -> TableLayout:
    """`source` names the file or sheet in a message."""
    rows = [
        Row(line, [cell.strip() for cell in cells])
        for line, cells in sample
        if line > (choices.skip_lines or 0)
    ]
    if not any(any(row.cells) for row in rows):
        where = f" after line {choices.skip_lines}" if choices.skip_lines else ""
        raise FileError(f"{source} is empty{where}. Choose a file that holds a table.", "path")
    shape = detect_shape(rows, choices.header, choices.skip_lines)
    body = [row.cells for row in rows if shape.holds_data(row)]
    cells = [
        [row[position] for row in body if position < len(row)]
        for position in range(len(shape.headings))
    ]
    marks = ("", *(MISSING_MARKS if choices.missing is None else choices.missing))
    values = [[cell for cell in column if cell not in marks] for column in cells]
    style = guess_style(values, choices.decimal, choices.thousands, delimiter)
    columns, notes = _columns(shape, values, style, choices)
    # In text, NA may be Namibia: it is missing only if the file uses it so among numbers.
    in_use = {c for one in columns if one.type is ColumnType.NUMBER for c in cells[one.position]}
    text_marks = tuple(m for m in marks if choices.missing is not None or not m or m in in_use)
    by_type = {ColumnType.NUMBER: marks, ColumnType.TEXT: text_marks}
    return TableLayout(shape, style, columns, by_type, (*shape.notes, *notes))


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
