"""The Excel Writer and Parquet Writer nodes."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from kernelflow.errors import listing
from kernelflow.export import check_suffix, export_table
from kernelflow.extend import (
    TABLE,
    Context,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Table,
    Writer,
    WritesFile,
)
from kernelflow_nodes.cells_by_type import Cells, as_texts


class _TableWriter(Writer):
    inputs = {"table": Port(TABLE, "The rows to write.")}
    metrics = {"rows": "The number of rows written."}

    path: Path

    def _check_suffix(self, suffix: str) -> Specs:
        try:
            check_suffix(self.path, (suffix,))
        except NodeError as error:
            raise NodeError(str(error), "path") from None
        return {}

    def execute(self, context: Context, table: Table) -> Outputs:
        try:
            export_table(table, self.path)
        except OSError as error:
            raise NodeError(f"Cannot write {self.path}: {error.strerror}.", "path") from error
        context.record(rows=len(table))
        return {}


class ExcelWriter(_TableWriter):
    """Writes a table as an Excel workbook with one sheet.

    Text stays text, even `=1+1`. Numbers keep 16 significant digits; whole numbers too long for
    that, and dates with a time zone, are written as text. Row ids are not written. An existing
    file is replaced with all its sheets, but only once the new one is whole.
    """

    info = NodeInfo(
        "Excel Writer",
        "Files",
        "microsoft-excel",
        ("save", "export", "output", "xlsx", "spreadsheet"),
    )

    path: Annotated[Path, WritesFile((".xlsx",))] = Field(description="The file to write.")

    def configure(self, table: Schema) -> Specs:
        return self._check_suffix(".xlsx")

    def execute(self, context: Context, table: Table) -> Outputs:
        if unfit := [name for name in table.schema.names() if _beyond_excel(table.column(name))]:
            context.warn(
                f"Written as text, since Excel has neither time zones nor whole numbers that long: "
                f"{listing(unfit)}. Parquet keeps them as they are."
            )
            table = table.with_columns({name: as_texts(table.column(name)) for name in unfit})
        return super().execute(context, table)


class ParquetWriter(_TableWriter):
    """Writes a table as a Parquet file, which is small, fast to read and keeps every value exactly.

    Row ids are not written. The folder is made if need be. An existing file is replaced, but only
    once the new one is whole.
    """

    info = NodeInfo(
        "Parquet Writer", "Files", "database-export-outline", ("save", "export", "output", "arrow")
    )

    path: Annotated[Path, WritesFile((".parquet",))] = Field(description="The file to write.")

    def configure(self, table: Schema) -> Specs:
        return self._check_suffix(".parquet")


def _beyond_excel(cells: Cells) -> bool:
    if cells.dtype.kind == "M":
        return cells.dt.tz is not None
    return cells.dtype.kind in "iu" and bool((cells.abs() > 2**53).any())
