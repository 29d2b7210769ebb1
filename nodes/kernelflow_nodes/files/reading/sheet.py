"""A worksheet's cells as text, so that the same rules find the table in it as in a CSV file."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kernelflow.extend import ColumnType, listing
from kernelflow_nodes.files.reading.footer import LAST_ROWS, find_footer
from kernelflow_nodes.files.reading.layout import Layout, SourceColumn, detect_layout
from kernelflow_nodes.files.reading.number_styles import POINT, chosen_style, detect_style
from kernelflow_nodes.files.reading.settings import Choices
from kernelflow_nodes.files.reading.source import (
    SAMPLE_CELLS,
    SAMPLE_ROWS,
    Batch,
    Row,
    batch_of,
    rows_per_batch,
)
from kernelflow_nodes.whole_numbers import LAST_EXACT

_OWN_TYPES = {
    bool: ColumnType.BOOLEAN,
    datetime.date: ColumnType.DATE,
    datetime.datetime: ColumnType.DATE,
}


@dataclass(frozen=True)
class Sheet:
    name: str
    # The names of all the workbook's sheets.
    siblings: tuple[str, ...]
    # A rectangle from A1, with "" where a cell is empty.
    cells: Sequence[Sequence[Any]]
    # Warnings of cells that show something in a spreadsheet, but have no value.
    notes: tuple[str, ...]

    def layout(self, choices: Choices) -> Layout:
        start = choices.skip_lines or 0
        start += next((at for at, row in enumerate(self.cells[start:]) if count_filled(row)), 0)
        width = len(self.cells[0]) if self.cells else 1
        end = start + max(SAMPLE_CELLS // width, SAMPLE_ROWS)
        # Only numbers stored as text have a style: real ones count as a neutral 0, and follow it.
        texts = (
            [one.strip() if isinstance(one, str) else "0" for one in column if one != ""]
            for column in zip(*self.cells[start:end], strict=True)
        )
        style = chosen_style(choices.decimal, choices.thousands) or detect_style(texts) or POINT
        settled = replace(choices, decimal=style.decimal)
        sample = self._rows(start, end, style.decimal)
        return self._with_own_types(detect_layout(sample, settled, f"Sheet '{self.name}'", ""))

    def batches(
        self, layout: Layout, progress: Callable[[float], None], size: int | None = None
    ) -> Iterator[Batch]:
        """The rows of data, `size` at a time."""
        size, decimal = size or rows_per_batch(layout.width), (layout.style or POINT).decimal
        for start in range(layout.shape.data_line - 1, len(self.cells), size):
            progress(start / len(self.cells))
            yield batch_of(self._rows(start, start + size, decimal), layout.width)

    def _rows(self, start: int, end: int | None, decimal: str) -> Iterator[Row]:
        for line, cells in enumerate(self.cells[start:end], start + 1):
            yield Row(line, line, [_text(cell, decimal) for cell in cells])

    def _with_own_types(self, layout: Layout) -> Layout:
        """Add what the cells know of their types, and their text does not tell."""
        first, count = layout.shape.data_line - 1, layout.choices.footer_rows
        last = self._rows(max(len(self.cells) - LAST_ROWS - 2 * (count or 0), first), None, ".")
        footer = find_footer(list(last), count)
        body = self.cells[first : footer[0].line - 1 if footer else None]
        columns, converted, rounded = [], [], []
        for column in layout.columns:
            kinds = set() if column.chosen else _kinds(body, column, layout.marks)
            own = {_OWN_TYPES.get(kind) for kind in kinds}
            if kinds == {str} and column.type is ColumnType.NUMBER:
                converted.append(column.name)
            if float in kinds and any(_may_be_rounded(row[column.position]) for row in body):
                rounded.append(column.name)
            columns.append(replace(column, type=(len(own) == 1 and own.pop()) or column.type))
        note = (
            f"The numbers in {listing(converted)} are stored as text, and were read as numbers. "
            "Set the type in 'column_types' to confirm, or to keep the text."
        )
        doubt = (
            f"A sheet keeps 15 or 16 digits of a number, so any ids in {listing(rounded)} were "
            "rounded. Store them as text, or set the type in 'column_types' to confirm."
        )
        notes = (*layout.notes, *self.notes, *[note] * bool(converted), *[doubt] * bool(rounded))
        return replace(layout, columns=tuple(columns), notes=notes)


def count_filled(cells: Sequence[Any]) -> int:
    return sum(cell != "" and not str(cell).isspace() for cell in cells)


def _kinds(body: Sequence[Sequence[Any]], column: SourceColumn, marks: Sequence[str]) -> set[type]:
    """The Python types of the column's values."""
    cells, blanks = (row[column.position] for row in body), {"", *marks}
    return {type(cell) for cell in cells if not (isinstance(cell, str) and cell.strip() in blanks)}


def _may_be_rounded(cell: Any) -> bool:
    """A whole number as long as an id, with all the digits that a sheet keeps."""
    is_long = isinstance(cell, float) and LAST_EXACT <= abs(cell) < 1e20
    return is_long and len(f"{abs(cell):.15e}"[:17].rstrip("0")) > 13


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
