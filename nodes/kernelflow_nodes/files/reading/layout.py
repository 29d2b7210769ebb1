"""Deciding from the first rows of a file or sheet what each column is called and what it holds."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from kernelflow.extend import (
    Column,
    ColumnType,
    FileError,
    NodeError,
    Schema,
    listing,
    suggest,
    unique_name,
)
from kernelflow_nodes.date_formats import dates_in_format, example_in, is_spelt_in
from kernelflow_nodes.files.reading.footer import find_footer
from kernelflow_nodes.files.reading.number_styles import (
    CLEAR_MARKS,
    MISSING_MARKS,
    POINT,
    NumberStyle,
    are_labels,
    chosen_style,
    detect_style,
    is_code,
)
from kernelflow_nodes.files.reading.settings import Choices
from kernelflow_nodes.files.reading.shape import Shape, detect_shape
from kernelflow_nodes.files.reading.source import Row, column_cells

MAX_COLUMNS = 100_000
# With this share of numbers, the other cells are mistakes; with fewer, the column is text.
NUMERIC_SHARE = 0.9
# What R, pandas and KNIME write above and in a column that only numbers the rows.
_ROW_NUMBER_HEADINGS = ("", "Unnamed: 0", "row ID", "RowID")
_ROW_NUMBER = re.compile("(Row)?[0-9]+")


@dataclass(frozen=True)
class SourceColumn:
    """A column of the file."""

    position: int
    name: str
    # None while the sample has no value in it.
    type: ColumnType | None
    named: bool
    # Whether the user set the type.
    chosen: bool


@dataclass(frozen=True)
class Layout:
    choices: Choices
    shape: Shape
    columns: tuple[SourceColumn, ...]
    # None while the sample has only whole numbers.
    style: NumberStyle | None
    # What stands for a missing cell in columns of text, and in the others.
    text_marks: tuple[str, ...]
    marks: tuple[str, ...]
    notes: tuple[str, ...]
    # Empty for a sheet.
    delimiter: str

    @property
    def width(self) -> int:
        return len(self.shape.headings)

    @property
    def schema(self) -> Schema:
        known = tuple(Column(column.name, column.type) for column in self.columns if column.type)
        return Schema(known, complete=all(one.type or not one.named for one in self.columns))

    def place(self, line: int) -> str:
        """For a message, which begins with a line of the workflow."""
        return f"line {line} of the data" if self.delimiter else f"row {line} of the sheet"


def detect_layout(
    sample: Iterable[Row], choices: Choices, source: str, delimiter: str, first_line: int = 0
) -> Layout:
    """The sample starts after `skip_lines`, and the table not before `first_line`.

    `source` names the file or sheet in a message.
    """
    rows = [row._replace(cells=[cell.strip() for cell in row.cells]) for row in sample]
    if not any(any(row.cells) for row in rows):
        where = f" after line {choices.skip_lines}" if choices.skip_lines else ""
        raise FileError(f"{source} is empty{where}. Choose a file that holds a table.", "path")
    if max(len(row.cells) for row in rows) > MAX_COLUMNS:
        raise FileError(
            f"{source} has more than {MAX_COLUMNS:,} columns. Save fewer, or check 'delimiter'.",
            "path",
        )
    shape = detect_shape(rows, choices, first_line)
    body = [row for row in rows if row.line >= shape.data_line]
    if footer := find_footer(body, choices.footer_rows):
        body = [row for row in body if row.line < footer[0].line]
    cells = [column_cells(body, position) for position in range(len(shape.headings))]
    marks = MISSING_MARKS if choices.missing is None else tuple(map(str.strip, choices.missing))
    gaps = set(marks)
    values = [[cell for cell in column if cell not in gaps] for column in cells]
    style = chosen_style(choices.decimal, choices.thousands) or detect_style(values, delimiter)
    columns, notes = _columns(shape, values, style or POINT, choices)
    # In text, NA may be Namibia: it is missing only if the file uses it so among numbers.
    in_use = (c for one in columns if one.type is ColumnType.NUMBER for c in cells[one.position])
    text_marks = tuple({*CLEAR_MARKS}.intersection(in_use)) if choices.missing is None else marks
    return Layout(
        choices, shape, columns, style, text_marks, marks, (*shape.notes, *notes), delimiter
    )


def name_columns(headings: Sequence[str]) -> tuple[list[str], list[str]]:
    """Distinct names, as KNIME makes them, and a note if any was repeated."""
    names: dict[str, None] = {}
    taken, repeats = set(headings), Counter[str]()
    for position, heading in enumerate(headings):
        name = heading or unique_name(f"Column{position}", taken)
        while heading and name in (taken if name != heading else names):
            repeats[heading] += 1
            name = f"{heading} (#{repeats[heading]})"
        names[name] = None
        taken.add(name)
    note = f"Several columns are named {listing(repeats)}; the later ones now end in (#1), (#2), …."
    return list(names), [note] if repeats else []


def guess_type(values: Sequence[str], style: NumberStyle) -> ColumnType | None:
    """The type of a column whose cells, missing ones aside, are `values`."""
    if not values:
        return None
    numeric = len(style.numbers_among(values)) >= NUMERIC_SHARE * len(values)
    # Among decimals, 05 is just a number.
    is_whole = not any(style.decimal in value.removesuffix(".0") for value in values)
    if not numeric or (is_whole and (_has_codes(values) or are_labels(values, 3))):
        return ColumnType.TEXT
    return ColumnType.NUMBER


def _has_codes(values: Sequence[str]) -> bool:
    """No integer holds both a sign and the largest ids."""
    if any(value.startswith("-") for value in values) and any(map(_is_unsigned, values)):
        return True
    has_point = any(value.endswith(".0") for value in values)
    return any(is_code(value) and not (has_point and value[0] == "0") for value in values)


def _is_unsigned(value: str) -> bool:
    return value.isdecimal() and len(value) in (19, 20) and int(value) >= 2**63


def _columns(
    shape: Shape, values: list[list[str]], style: NumberStyle, choices: Choices
) -> tuple[tuple[SourceColumn, ...], list[str]]:
    names, notes = name_columns(shape.headings)
    chosen = dict(choices.column_types)
    for name in chosen.keys() - names:
        raise NodeError(f"The file has no column '{name}'. {suggest(name, names)}", "column_types")
    if choices.date_format:
        unsettled = (pair for pair in zip(names, values, strict=True) if pair[0] not in chosen)
        chosen |= {name: "date" for name, own in unsettled if _are_dates(own, choices.date_format)}
        if "date" not in chosen.values() and any(values):
            notes.append(
                f"No column has dates like {example_in(choices.date_format)}. Check 'date_format', "
                "or give a column the type date in 'column_types' to see which cell does not fit."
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
    first = next((one.position for one in columns if one.named or values[one.position]), 0)
    if numbered is None and _numbers_rows(shape, first, values[first]):
        numbered = True
        notes.append(
            "The first column only numbers the rows, as R, pandas and KNIME write them, so it was "
            "left out. Set 'row_numbers' to true to confirm, or to false to keep it."
        )
    return tuple(one for one in columns if not numbered or one.position != first), notes


def _are_dates(values: Sequence[str], date_format: str) -> bool:
    if not any(is_spelt_in(value, date_format) for value in values):
        return False
    dates = dates_in_format(pd.Series(values, dtype="str"), date_format)
    return dates.count() >= NUMERIC_SHARE * len(values)


def _numbers_rows(shape: Shape, position: int, values: Sequence[str]) -> bool:
    unnamed = shape.header_line is not None and shape.headings[position] in _ROW_NUMBER_HEADINGS
    return unnamed and bool(values) and all(map(_ROW_NUMBER.fullmatch, values))
