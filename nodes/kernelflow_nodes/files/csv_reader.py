"""The CSV Reader node."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from kernelflow.errors import counted
from kernelflow.extend import (
    TABLE,
    Advanced,
    ColumnType,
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
from kernelflow_nodes.files.csv_dialect import DELIMITER_NAMES, Delimiter
from kernelflow_nodes.files.csv_layout import CsvChoices, Layout, detect_layout
from kernelflow_nodes.files.csv_reading import data_rows
from kernelflow_nodes.files.reader_settings import (
    DETECTED,
    PREVIEW_ROWS,
    ColumnTypes,
    Header,
    MissingMarks,
    RowNumbers,
    SkipEmptyRows,
)
from kernelflow_nodes.files.table_building import build_frame, table_of


class CsvReader(Node):
    """Reads a table from a CSV, TSV or other delimited text file, which may be gzipped.

    The delimiter, decimal mark, header, encoding, column types and marks for missing cells are
    detected from the first rows, and each can be set. Text stays as typed and numbers are read
    exactly. Where a file could be read in two ways, the node stops and names the setting to use.
    """

    info = NodeInfo(
        "CSV Reader",
        "Files",
        "file-table-outline",
        ("load", "open", "import", "data", "tsv", "file"),
    )
    outputs = {"table": Port(TABLE, "The file's rows, with ids from 0.")}
    metrics = {
        "rows": "The number of rows read.",
        "columns": "The number of columns.",
        "empty_rows": "The number of empty rows that were skipped.",
        "delimiter": "The delimiter that was used, by name.",
        "decimal": "The decimal mark that was used.",
        "header": "Whether a header was read.",
        "encoding": "The encoding that was used.",
    }

    path: Annotated[Path, ReadsFile((".csv", ".tsv", ".txt", ".data", ".gz"))] = Field(
        description="The file to read."
    )
    delimiter: Annotated[Delimiter | None, DETECTED] = Field(
        default=None, description="The character between cells, or its name, such as tab."
    )
    decimal: Annotated[Literal[".", ","] | None, DETECTED] = Field(
        default=None, title="Decimal mark", description="The mark in 3.14 or 3,14."
    )
    header: Header = None
    thousands: Annotated[Literal[",", ".", ""] | None, DETECTED, Advanced()] = Field(
        default=None, title="Thousands mark", description="The mark in 1,000 or 1.000."
    )
    encoding: Annotated[str | None, DETECTED, Advanced()] = Field(
        default=None, description="Needed for any but UTF-8, UTF-16 and Windows-1252."
    )
    skip_lines: Annotated[int | None, DETECTED, Advanced()] = Field(
        default=None, ge=0, description="The number of lines above the table, such as a title."
    )
    row_numbers: RowNumbers = None
    missing: MissingMarks = None
    column_types: ColumnTypes = {}
    quote: Annotated[str, Advanced()] = Field(
        default='"', max_length=1, description="The character around text that holds a delimiter."
    )
    comment: Annotated[str, Advanced()] = Field(
        default="", description="Leave out the lines that start with this, such as #."
    )
    trim: Annotated[bool, Advanced()] = Field(
        default=False, description="Remove the spaces around each text, as KNIME does."
    )
    short_rows: Annotated[bool, Advanced()] = Field(
        default=False, description="Accept rows that end early, with their last cells missing."
    )
    skip_empty_rows: SkipEmptyRows = True

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"Unknown encoding '{name}'. Try utf-8 or windows-1252.") from None
        return name

    def configure(self) -> Specs:
        return {"table": self._layout().schema}

    def execute(self, context: Context) -> Outputs:
        layout = self._layout()
        for note in layout.notes:
            context.warn(note)
        table = self._read(layout, context)
        if not len(table):
            context.warn(f"{self.path.name} has column names but no rows.")
        context.record(rows=len(table), columns=len(table.schema.columns), **_detected(layout))
        return {"table": table}

    def preview(self) -> Summary:
        layout = self._layout()
        table = self._read(layout, Context(), PREVIEW_ROWS)
        facts = {
            "Delimiter": str(_detected(layout)["delimiter"]),
            "Decimal mark": DELIMITER_NAMES[layout.style.decimal],
            "Header": f"line {layout.shape.first_line}" if layout.shape.has_header else "none",
            "Encoding": str(_detected(layout)["encoding"]),
        }
        return Summary(counted(len(table.schema.columns), "column"), facts, {"First rows": table})

    def _layout(self) -> Layout:
        return detect_layout(self.path, CsvChoices.of(self))

    def _read(self, layout: Layout, context: Context, limit: int | None = None) -> Table:
        frame = build_frame(
            islice(data_rows(self.path, layout, context), limit),
            layout,
            context,
            short_rows=self.short_rows,
            skip_empty_rows=self.skip_empty_rows,
        )
        table = table_of(frame, layout)
        texts = table.schema.names(ColumnType.TEXT) if self.trim else []
        trimmed = {name: table.column(name).str.strip() for name in texts}
        return table.with_columns(trimmed) if trimmed else table


def _detected(layout: Layout) -> dict[str, str | bool]:
    delimiter = layout.dialect.delimiter
    return {
        "delimiter": DELIMITER_NAMES.get(delimiter, delimiter),
        "decimal": layout.style.decimal,
        "header": layout.shape.has_header,
        "encoding": layout.encoding.lower().removesuffix("-sig"),
    }
