"""Writing a table to a file whose suffix picks the format. Text never becomes a formula."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from kernelflow.errors import NodeError, counted, listing
from kernelflow.files import replacing
from kernelflow.tables.delimited import write_delimited
from kernelflow.tables.excel import write_excel
from kernelflow.tables.table import ColumnType, Table

TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx", ".parquet")
_CELLS_PER_GROUP = 2_000_000
# Spelt out, because for \s pandas leaves Arrow for Python, and holds the GIL all the while.
_SPACES = "[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]*"
# A spreadsheet evaluates what starts so, unless it is a signed number or, like some labels, signs.
_FORMULA = _SPACES + "[-+=@－＋＝＠]"  # noqa: RUF001
_HARMLESS = f"{_SPACES}([-+]+|[-+][0-9.,]+([eE][-+]?[0-9]+)?){_SPACES}"


def check_suffix(path: Path, suffixes: tuple[str, ...] = TABLE_SUFFIXES) -> None:
    if not path.name.lower().endswith(suffixes):
        raise NodeError(f"This cannot be written as {path.name}. Use {listing(suffixes)}.")


def export_table(
    table: Table, path: Path, progress: Callable[[float], None] = lambda _: None
) -> list[str]:
    """Write the table's own columns, without row ids, and return any warnings.

    Raises `NodeError`, or `OSError` if the disk refuses.
    """
    check_suffix(path)
    if path.suffix.lower() == ".parquet":
        _write_parquet(table, path, progress)
        return []
    table, warnings = vectors_as_text(table)
    if path.suffix.lower() == ".xlsx":
        return warnings + write_excel(table.to_pandas(), path, progress)
    frame, marked = defuse_formulas(table)
    write_delimited(frame, path, progress=progress)
    return [*warnings, formula_warning(marked)] if marked else warnings


def vectors_as_text(table: Table) -> tuple[Table, list[str]]:
    """For a format that has no vectors: the table with each as a JSON object, and any warning."""
    if not (names := table.schema.names(ColumnType.VECTOR)):
        return table, []
    warning = (
        f"This format has no vectors, so those of {listing(names)} were written as JSON text. "
        "Leave such a column out with a Column Filter, or keep it as it is in a Parquet file."
    )
    return table.with_columns({name: table.vectors(name).texts() for name in names}), [warning]


def _write_parquet(table: Table, path: Path, progress: Callable[[float], None]) -> None:
    """A group of rows at a time, so that it can be cancelled."""
    import pyarrow.parquet as pq

    rows = pa.Table.from_pandas(table.to_pandas(), preserve_index=False)
    if table.schema.names(ColumnType.VECTOR):
        # pandas' note of its types would keep the file from opening where Kernelflow is absent.
        rows = rows.replace_schema_metadata()
    step = max(_CELLS_PER_GROUP // max(rows.num_columns, 1), 1000)
    with (
        replacing(path) as draft,
        draft.open("wb") as file,
        pq.ParquetWriter(file, rows.schema) as writer,
    ):
        for start in range(0, len(rows), step):
            progress(start / len(rows))
            writer.write_table(rows.slice(start, step))


def defuse_formulas(table: Table) -> tuple[pd.DataFrame, int]:
    """Put an apostrophe before each text that a spreadsheet would evaluate, and count them."""
    marked = 0

    def defused(texts: "pd.Series[str]") -> "pd.Series[str]":
        nonlocal marked
        risky = texts.str.match(_FORMULA, na=False)
        if not risky.any():
            return texts
        risky &= ~texts.str.fullmatch(_HARMLESS, na=False)
        marked += int(risky.sum())
        return texts.mask(risky, "'" + texts)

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
