"""Deciding from a sample of cells what each column is called and what it holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from kernelflow.extend import ColumnType, FileError
from kernelflow.names import unique_name
from kernelflow_nodes.files.cells import STYLES, NumberStyle, is_code, looks_numeric

# With this share of numbers, the other cells are mistakes; with fewer, the column is text.
NUMERIC_SHARE = 0.9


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


def name_columns(headings: Sequence[str]) -> tuple[list[str], list[str]]:
    """Distinct names, as KNIME makes them, and a note for each that was repeated."""
    names: list[str] = []
    taken, notes = set(headings), []
    given: set[str] = set()
    for position, heading in enumerate(headings):
        name = heading
        if not heading or heading in given:
            name = unique_name(heading or f"Column{position}", taken)
        if heading in given:
            notes.append(f"Two columns are named '{heading}'; the later one is now '{name}'.")
        names.append(name)
        taken.add(name)
        if heading:
            given.add(heading)
    return names, notes


def guess_type(values: Sequence[str], style: NumberStyle) -> ColumnType | None:
    """The type of a column whose cells, missing ones aside, are `values`."""
    if not values:
        return None
    numbers = sum(map(style.is_number, values))
    numeric = numbers >= NUMERIC_SHARE * len(values) and not any(map(is_code, values))
    return ColumnType.NUMBER if numeric else ColumnType.TEXT


def is_row_numbering(values: Sequence[str]) -> bool:
    return len(values) > 1 and all(map(str.isdigit, values)) and len(set(values)) == len(values)


def guess_style(
    columns: Sequence[Sequence[str]], decimal: str | None, thousands: str | None, delimiter: str
) -> NumberStyle:
    """The style that reads the most cells. Raises `FileError` where two read them differently."""
    if thousands is not None:
        return NumberStyle(decimal or ("," if thousands == "." else "."), thousands)
    marked = [
        cell
        for values in columns
        if sum(map(looks_numeric, values)) > len(values) / 2
        for cell in set(values)
        if "," in cell or "." in cell
    ]
    styles = [style for style in STYLES if decimal in (None, style.decimal)]
    read = {style: [cell for cell in marked if style.is_number(cell)] for style in styles}
    best = max(styles, key=lambda style: len(read[style]))
    disputed = any(read[one] == read[best] for one in styles if one.decimal != best.decimal)
    # 1.234 is a decimal, except perhaps in the lands of the semicolon.
    if read[best] and disputed and (best.decimal == "," or delimiter == ";"):
        raise FileError(
            f"'{min(read[best])}' could be a decimal or a number with a thousands mark. "
            "Set 'decimal' to the file's decimal mark: '.' or ','.",
            "decimal",
        )
    return best
