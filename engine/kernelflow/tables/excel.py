"""Writing a table as a workbook, in which text stays text and no number is rounded."""

import io
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kernelflow.errors import NodeError, listing
from kernelflow.files import replacing

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1_048_575, 16_384, 32_767
# Excel counts days from here, but gets those before March 1900 wrong.
_DAY_ZERO, _FIRST_DAY = pd.Timestamp("1899-12-30"), pd.Timestamp("1900-03-01")


class _Exact(float):
    """XlsxWriter formats a number with 16 digits, and some need 17."""

    def __format__(self, _spec: str) -> str:
        return float.__repr__(self).removesuffix(".0").upper()


def write_excel(frame: pd.DataFrame, path: Path, progress: Callable[[float], None]) -> list[str]:
    """Returns warnings. Raises `NodeError` if the table is too large for a sheet."""
    import xlsxwriter

    if len(frame) > MAX_ROWS or frame.shape[1] > MAX_COLUMNS:
        raise _too_large()
    # In memory, since XlsxWriter leaves its temporary files behind if the disk is full.
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True, "use_zip64": True})
    sheet = book.add_worksheet("Table")
    sheet.freeze_panes(1, 0)
    bold, as_text = book.add_format({"bold": True}), []
    for place, (name, cells) in enumerate(frame.items()):
        progress(place / frame.shape[1])
        _write_cell(sheet, 0, place, str(name), bold)
        cells = cells.reset_index(drop=True).dropna()
        if _beyond_excel(cells):
            as_text.append(name)
            cells = cells if cells.dtype.kind == "f" else cells.astype("str")
        _write_column(book, sheet, place, cells)
    book.close()
    with replacing(path) as draft:
        draft.write_bytes(content.getbuffer())
    warning = (
        f"Excel cannot hold some values of {listing(as_text)}, so they were written as text. It "
        "has no infinity, time zone, microsecond, date before 1900 or whole number of 17 digits. "
        "Parquet keeps them all."
    )
    return [warning] if as_text else []


def _beyond_excel(cells: "pd.Series[Any]") -> bool:
    match cells.dtype.kind:
        case "M" if cells.dt.tz is None:
            unfit = (cells < _FIRST_DAY) | (cells.dt.year > 9999) | (cells != cells.dt.floor("ms"))
            return bool(unfit.any())
        case "M":
            return True
        case "i" | "u":
            return not cells.between(-(2**53), 2**53).all()
        case "f":
            return bool(np.isinf(cells).any())
    return False


def _write_column(book: Any, sheet: Any, place: int, cells: "pd.Series[Any]") -> None:
    style = None
    if cells.dtype.kind == "M":
        cells = (cells.dt.as_unit("ms") - _DAY_ZERO) / pd.Timedelta(days=1)
        spelling = "yyyy-mm-dd hh:mm:ss" if (cells % 1).any() else "yyyy-mm-dd"
        style = book.add_format({"num_format": spelling})
        # In a narrower column, Excel shows ####.
        sheet.set_column(place, place, len(spelling) + 1)
    for row, value in zip(cells.index.tolist(), cells.tolist(), strict=True):
        _write_cell(sheet, row + 1, place, value, style)


def _write_cell(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    """By type, because left to itself XlsxWriter turns some texts into formulas and links."""
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(row, column, _Exact(value), style)
    elif sheet.write_string(row, column, str(value), style):  # Not 0 if the text was cut short.
        raise _too_large()


def _too_large() -> NodeError:
    return NodeError(
        f"A worksheet holds {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and "
        f"{MAX_CELL_LENGTH:,} characters a cell; this table has more. Use .csv or .parquet."
    )
