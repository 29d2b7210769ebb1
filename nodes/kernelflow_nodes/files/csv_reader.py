"""The CSV Reader node."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from kernelflow.extend import (
    TABLE,
    Advanced,
    ColumnType,
    Context,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    ReadsFile,
    Specs,
    Summary,
    Table,
    counted,
)
from kernelflow_nodes.files.reading.building import Contents, build_table
from kernelflow_nodes.files.reading.csv_dialect import DELIMITER_NAMES, Delimiter
from kernelflow_nodes.files.reading.csv_file import CsvChoices, CsvFile, open_csv
from kernelflow_nodes.files.reading.settings import (
    DETECTED,
    PREVIEW_ROWS,
    ColumnTypes,
    Header,
    HeaderRows,
    MissingMarks,
    RowNumbers,
    SkipEmptyRows,
)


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

    path: Annotated[Path, ReadsFile((".csv", ".tsv", ".tab", ".txt", ".data", ".gz"))] = Field(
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
    header_rows: HeaderRows = None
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
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, UnicodeError):
            raise ValueError(f"Unknown encoding '{name}'. Try utf-8 or windows-1252.") from None
        return name

    def configure(self) -> Specs:
        return {"table": self._open().layout.schema}

    def execute(self, context: Context) -> Outputs:
        file = self._open()
        batches = file.batches(lambda done: context.progress(done / 2))
        contents = build_table(batches, file.layout, context)
        context.record(**_detected(file, contents))
        return {"table": self._trimmed(contents.table)}

    def preview(self) -> Summary:
        file = self._open()
        contents = build_table(
            islice(file.batches(lambda _: None, PREVIEW_ROWS), 1), file.layout, Context()
        )
        detected, header_line = _detected(file, contents), file.layout.shape.header_line
        facts = {
            "Delimiter": detected["delimiter"],
            "Decimal mark": DELIMITER_NAMES[detected["decimal"]],
            "Header": f"line {header_line}" if header_line else "none",
            "Encoding": detected["encoding"],
        }
        table = self._trimmed(contents.table)
        return Summary(counted(len(table.schema.columns), "column"), facts, {"First rows": table})

    def _open(self) -> CsvFile:
        if self.quote and self.quote in (self.delimiter, " ", "\r", "\n"):
            raise NodeError("'quote' must differ from the delimiter, and not be a space.", "quote")
        return open_csv(self.path, CsvChoices.of(self))

    def _trimmed(self, table: Table) -> Table:
        texts = table.schema.names(ColumnType.TEXT) if self.trim else []
        trimmed = {name: table.column(name).str.strip() for name in texts}
        return table.with_columns(trimmed) if trimmed else table


def _detected(file: CsvFile, contents: Contents) -> dict[str, str]:
    delimiter = file.dialect.delimiter
    return {
        "delimiter": DELIMITER_NAMES.get(delimiter, delimiter),
        "decimal": contents.style.decimal,
        "encoding": file.encoding.lower().removesuffix("-sig"),
    }
