"""The Excel Reader node."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from kernelflow.errors import counted, listing
from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    Column,
    Context,
    Node,
    NodeInfo,
    Outputs,
    Port,
    ReadsFile,
    Specs,
    Summary,
    Table,
)
from kernelflow_nodes.files.csv_dialect import Row
from kernelflow_nodes.files.reader_settings import (
    DETECTED,
    PREVIEW_ROWS,
    ColumnTypes,
    Header,
    MissingMarks,
    RowNumbers,
    SkipEmptyRows,
)
from kernelflow_nodes.files.sheet_cells import Sheet, read_sheet, with_own_types
from kernelflow_nodes.files.table_building import build_frame, table_of
from kernelflow_nodes.files.table_layout import Choices, TableLayout


class ExcelReader(Node):
    """Reads a table from a sheet of an Excel or OpenDocument workbook.

    Titles, the header, empty rows and columns, missing marks and stray words among numbers are
    handled as in the CSV Reader. Dates and booleans keep their type. A formula gives the value
    that was saved with it, and an error such as #DIV/0! a missing cell.
    """

    info = NodeInfo(
        "Excel Reader",
        "Files",
        "file-excel-outline",
        ("load", "open", "import", "xlsx", "xls", "ods", "spreadsheet", "workbook"),
    )
    outputs = {"table": Port(TABLE, "The sheet's rows, with ids from 0.")}
    metrics = {
        "rows": "The number of rows read.",
        "columns": "The number of columns.",
        "empty_rows": "The number of empty rows that were skipped.",
        "sheet": "The name of the sheet that was read.",
        "header": "Whether a header was read.",
    }

    path: Annotated[Path, ReadsFile((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"))] = Field(
        description="The file to read."
    )
    sheet: Annotated[str | None, Automatic("the first that is not empty")] = Field(
        default=None, description="The sheet's name, or its number counted from 1."
    )
    header: Header = None
    skip_lines: Annotated[int | None, DETECTED, Advanced()] = Field(
        default=None, ge=0, description="The number of rows above the table, such as a title."
    )
    row_numbers: RowNumbers = None
    missing: MissingMarks = None
    column_types: ColumnTypes = {}
    decimal: Annotated[Literal[".", ","] | None, DETECTED, Advanced()] = Field(
        default=None,
        title="Decimal mark",
        description="The mark in numbers that are stored as text.",
    )
    thousands: Annotated[Literal[",", ".", ""] | None, DETECTED, Advanced()] = Field(
        default=None,
        title="Thousands mark",
        description="The mark in 1,000 or 1.000 stored as text.",
    )
    skip_empty_rows: SkipEmptyRows = True

    def configure(self) -> Specs:
        sheet, layout = self._open()
        types = sheet.own_types(layout)
        return {"table": layout.schema.with_columns(Column(name, types[name]) for name in types)}

    def execute(self, context: Context) -> Outputs:
        sheet, layout = self._open()
        if self.sheet is None and len(sheet.siblings) > 1:
            context.warn(
                f"Read '{sheet.name}', of the sheets {listing(sheet.siblings)}. Set 'sheet' to "
                "confirm, or to read another."
            )
        for note in layout.notes:
            context.warn(note)
        table = self._read(sheet, layout, context)
        if not len(table):
            context.warn(f"Sheet '{sheet.name}' has column names but no rows.")
        context.record(
            rows=len(table),
            columns=len(table.schema.columns),
            sheet=sheet.name,
            header=layout.shape.has_header,
        )
        return {"table": table}

    def preview(self) -> Summary:
        sheet, layout = self._open()
        table = self._read(sheet, layout, Context(), PREVIEW_ROWS)
        facts = {
            "Sheet": sheet.name,
            "All sheets": listing(sheet.siblings),
            "Header": f"row {layout.shape.first_line}" if layout.shape.has_header else "none",
        }
        return Summary(counted(len(table.schema.columns), "column"), facts, {"First rows": table})

    def _open(self) -> tuple[Sheet, TableLayout]:
        sheet = read_sheet(self.path, self.sheet)
        return sheet, sheet.layout(Choices.of(self))

    def _read(
        self, sheet: Sheet, layout: TableLayout, context: Context, limit: int | None = None
    ) -> Table:
        def rows() -> Iterator[Row]:
            for row in filter(layout.shape.holds_data, sheet.rows(layout.style)):
                if row.line % 1000 == 0:
                    context.progress(row.line / len(sheet.cells))
                yield row

        frame = build_frame(
            islice(rows(), limit),
            layout,
            context,
            short_rows=True,
            skip_empty_rows=self.skip_empty_rows,
        )
        return table_of(with_own_types(frame, sheet.own_types(layout)), layout)
