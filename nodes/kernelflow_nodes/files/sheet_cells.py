"""A worksheet's cells as rows of text, so that the CSV Reader's rules can find the table."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from kernelflow.errors import listing, suggest
from kernelflow.extend import ColumnType, FileError
from kernelflow.files import file_digest
from kernelflow_nodes.files.cells import NumberStyle
from kernelflow_nodes.files.column_guessing import guess_style
from kernelflow_nodes.files.csv_dialect import Row
from kernelflow_nodes.files.table_layout import SAMPLE_CELLS, Choices, TableLayout, find_table

_SAMPLE_ROWS = 200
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
    cells: Sequence[Sequence[Any]]

    def rows(self, style: NumberStyle, limit: int | None = None) -> Iterator[Row]:
        for line, cells in enumerate(self.cells[:limit], 1):
            yield Row(line, [_text(cell, style) for cell in cells])

    def layout(self, choices: Choices) -> TableLayout:
        start = choices.skip_lines or 0
        start += next((at for at, row in enumerate(self.cells[start:]) if _filled(row)), 0)
        end = (
            start + max(SAMPLE_CELLS // max(len(self.cells[0]), 1), _SAMPLE_ROWS)
            if self.cells
            else 0
        )
        # Only numbers stored as text have a style: real ones count as a neutral 0, and follow it.
        columns = zip_longest(*self.cells[start:end], fillvalue="")
        texts = [
            [one.strip() if isinstance(one, str) else "0" for one in column if one != ""]
            for column in columns
        ]
        style = guess_style(texts, choices.decimal, choices.thousands, "")
        settled = replace(choices, decimal=style.decimal, thousands=style.thousands)
        return find_table(self.rows(style, end), settled, f"Sheet '{self.name}'")

    def own_types(self, layout: TableLayout) -> dict[str, ColumnType]:
        """The columns that hold only dates or only booleans, which text cannot tell."""
        body = self.cells[layout.shape.first_line - 1 + layout.shape.has_header :]
        types = {}
        for column in layout.columns:
            if column.type is ColumnType.TEXT and not column.chosen:
                cells = (row[column.position] for row in body)
                marks = layout.marks[ColumnType.TEXT]
                found = {
                    _OWN_TYPES.get(type(cell))
                    for cell in cells
                    if not (isinstance(cell, str) and cell.strip() in marks)
                }
                if len(found) == 1 and (kind := found.pop()):
                    types[column.name] = kind
        return types


def with_own_types(frame: pd.DataFrame, types: dict[str, ColumnType]) -> pd.DataFrame:
    for name, kind in types.items():
        if kind is ColumnType.DATE:
            frame[name] = pd.to_datetime(frame[name], format="ISO8601")
        else:
            frame[name] = frame[name].map({"TRUE": True, "FALSE": False}).astype("boolean")
    return frame


def read_sheet(path: Path, wanted: str | None) -> Sheet:
    return _read(path, wanted, file_digest(path))


@lru_cache(maxsize=2)
def _read(path: Path, wanted: str | None, _content: str) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    try:
        # Given a file rather than a path, it goes by the content, whatever the suffix.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = tuple(book.sheet_names)
            for name in names if wanted is None else [_named(wanted, names)]:
                cells = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
                if wanted is not None or any(map(_filled, cells)):
                    return Sheet(name, names, cells)
    except PasswordError as error:
        raise FileError(f"{path.name} has a password. Save a copy without one.", "path") from error
    except CalamineError as error:
        raise FileError(
            f"{path.name} is damaged, or is not a workbook ({error}). For a text file, use the "
            "CSV Reader.",
            "path",
        ) from error
    raise FileError(f"Every sheet of {path.name} is empty: {listing(names)}.", "path")


def _named(wanted: str, names: Sequence[str]) -> str:
    """A name wins over a number: a sheet may be called 2024."""
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise FileError(
        f"The workbook has no sheet '{wanted}'. {suggest(wanted, names)} Numbers run from 1 to "
        f"{len(names)}.",
        "sheet",
    )


def _filled(cells: Sequence[Any]) -> bool:
    return any(str(cell).strip() for cell in cells)


def _text(cell: Any, style: NumberStyle) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", style.decimal)
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
