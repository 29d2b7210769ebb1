"""Writing a table to a file whose suffix picks the format. Text never becomes a formula."""

from pathlib import Path
from typing import Any

import pandas as pd

from kernelflow.delimited import write_delimited
from kernelflow.errors import NodeError, counted, listing
from kernelflow.files import replacing
from kernelflow.table import ColumnType, Table

TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx", ".parquet")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_LENGTH = 1_048_575, 16_384, 32_767
# What a spreadsheet would evaluate. A bare sign or a signed number, both common labels, it won't.
_FORMULA = r"\s*([=@]|[-+].*[^\d\s.,+-])"


def check_suffix(path: Path, suffixes: tuple[str, ...] = TABLE_SUFFIXES) -> None:
    if not path.name.lower().endswith(suffixes):
        raise NodeError(f"This cannot be written as {path.name}. Use {listing(suffixes)}.")


def export_table(table: Table, path: Path) -> list[str]:
    """Write the table's own columns, without row ids. Returns warnings; raises `NodeError`."""
    check_suffix(path)
    if path.suffix.lower() == ".xlsx":
        _write_excel(table, path)
    elif path.suffix.lower() == ".parquet":
        with replacing(path) as draft:
            table.to_pandas().to_parquet(draft, index=False)
    else:
        frame, marked = defuse_formulas(table)
        write_delimited(frame, path)
        return [formula_warning(marked)] if marked else []
    return []


def defuse_formulas(table: Table) -> tuple[pd.DataFrame, int]:
    """Put an apostrophe before each text that a spreadsheet would evaluate, and count them."""
    marked = 0

    def defused(texts: "pd.Series[str]") -> "pd.Series[str]":
        nonlocal marked
        risky = texts.str.match(_FORMULA, na=False)
        marked += int(risky.sum())
        return texts.mask(risky, "'" + texts) if risky.any() else texts

    frame = table.to_pandas()
    for name in table.schema.names(ColumnType.TEXT):
        frame[name] = defused(frame[name].astype("str"))
    frame.columns = pd.Index(defused(pd.Series(frame.columns, dtype="str")))
    return frame, marked


def formula_warning(marked: int) -> str:
    return (
        f"{counted(marked, 'text')} that a spreadsheet would run as a formula got a leading "
        "apostrophe. A CSV Writer with 'defuse_formulas: false', .xlsx and .parquet keep it as is."
    )


def _write_excel(table: Table, path: Path) -> None:
    frame = table.to_pandas()
    lengths = [frame[name].astype("str").str.len() for name in table.schema.names(ColumnType.TEXT)]
    too_long = any((length > EXCEL_CELL_LENGTH).any() for length in lengths)
    if len(frame) > EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS or too_long:
        raise NodeError(
            f"A worksheet holds {EXCEL_ROWS:,} rows, {EXCEL_COLUMNS:,} columns and "
            f"{EXCEL_CELL_LENGTH:,} characters a cell; this table has more. Use .csv or .parquet."
        )
    with (
        replacing(path) as draft,
        pd.ExcelWriter(draft, engine="xlsxwriter") as book,
    ):
        sheet = book.book.add_worksheet("Table")
        # Left to itself, XlsxWriter turns some texts into formulas and links.
        sheet.add_write_handler(str, _write_text)
        frame.to_excel(book, sheet_name="Table", index=False, freeze_panes=(1, 0))


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    return sheet.write_string(row, column, text, *style) if text else 0
