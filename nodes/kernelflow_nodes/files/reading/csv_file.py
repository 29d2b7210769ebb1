"""A delimited text file's cells."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from kernelflow.extend import FileError, counted
from kernelflow.extend.provisional import file_digest
from kernelflow_nodes.files.reading.csv_detection import detect_dialect
from kernelflow_nodes.files.reading.csv_dialect import Dialect
from kernelflow_nodes.files.reading.csv_heading import read_heading
from kernelflow_nodes.files.reading.footer import FOOTER_CURE
from kernelflow_nodes.files.reading.layout import Layout, detect_layout
from kernelflow_nodes.files.reading.settings import Choices
from kernelflow_nodes.files.reading.source import Batch, Row, batch_of, rows_per_batch
from kernelflow_nodes.files.reading.text_file import (
    check_start,
    encoding_notes,
    open_text_file,
    refuse_zero_bytes,
)

_SAMPLE_LENGTH, _SAMPLE_LINES = 2**22, 100_000


@dataclass(frozen=True)
class CsvChoices(Choices):
    delimiter: str | None
    quote: str
    comment: str
    encoding: str | None
    short_rows: bool


@dataclass(frozen=True)
class CsvFile:
    path: Path
    encoding: str
    dialect: Dialect
    layout: Layout
    # A row with fewer cells is a mistake.
    fewest_cells: int

    def batches(
        self, progress: Callable[[float], None], size: int | None = None
    ) -> Iterator[Batch]:
        """The rows of data, `size` lines at a time."""
        line, width = self.layout.shape.data_line, self.layout.width
        with open_text_file(self.path, self.encoding) as (text, share_read):
            rest = islice(text, line - 1, None)
            while lines := list(islice(rest, size or rows_per_batch(width))):
                progress(share_read())
                if columns := self.dialect.plain_columns(lines, width):
                    yield Batch(range(line, line + len(lines)), columns)
                    line += len(lines)
                else:
                    rows = self._rows(chain(lines, rest), line, line + len(lines) - 1)
                    yield self._batch(rows)
                    line = rows[-1].last_line + 1 if rows else line

    def _rows(self, lines: Iterator[str], first_line: int, last_line: int) -> list[Row]:
        """The rows up to `last_line`, and past it if a quoted text goes on."""
        rows = []
        for row in self.dialect.rows(lines, first_line):
            rows.append(row)
            if row.last_line >= last_line:
                break
        return rows

    def _batch(self, rows: list[Row]) -> Batch:
        """With a cell for each column in each row."""
        width, fault = self.layout.width, None
        for place, row in enumerate(rows):
            if len(row.cells) != width:
                rows[place] = row._replace(cells=(row.cells + [""] * width)[:width])
                if not fault and (error := self._misfit(row)):
                    fault = row.line, error
        return batch_of(rows, width)._replace(fault=fault)

    def _misfit(self, row: Row) -> FileError | None:
        """The error for a row that is too long or too short, if a value is in doubt."""
        width, count = self.layout.width, len(row.cells)
        has_runs = self.dialect.delimiter == "\t" and "" in row.cells[:-1]
        tabs = " If runs of tabs only line the columns up, set 'delimiter: space'." * has_runs
        if "".join(row.cells[width:]).strip():
            return FileError(
                f"Line {row.line} of the data has {count} cells, but the table has "
                f"{counted(width, 'column')}. Put quotes around a value that contains the "
                f"delimiter, or check 'delimiter' and 'quote'.{tabs} {FOOTER_CURE}",
                "delimiter",
            )
        if count < self.fewest_cells and "".join(row.cells).strip():
            return FileError(
                f"Line {row.line} of the data has {counted(count, 'cell')}, but the table has "
                f"{self.fewest_cells} columns. Complete the line or remove it, or set "
                f"'short_rows: true' to read the absent cells as missing.{tabs} {FOOTER_CURE}",
                "short_rows",
            )
        return None


def open_csv(path: Path, choices: CsvChoices) -> CsvFile:
    """Look at the start of the file. Raises `NodeError`."""
    return _open(path, choices, file_digest(path))


@lru_cache(maxsize=256)
def _open(path: Path, choices: CsvChoices, _content: str) -> CsvFile:
    check_start(path, choices.encoding, "CSV Reader", likenesses=choices.skip_lines is None)
    with open_text_file(path, choices.encoding) as (file, _):
        lines, encoding = file.readlines(_SAMPLE_LENGTH), choices.encoding or file.encoding
    text = "".join(lines)
    refuse_zero_bytes(text, path)
    if choices.short_rows and choices.footer_rows is None:
        choices = replace(choices, footer_rows=0)
    # Excel's own way to name the delimiter.
    named = re.match(r'"?sep=([^"\r\n])"?(\n|\r|$)', text)
    skipped = max(choices.skip_lines or 0, bool(named))
    lines = lines[skipped : skipped + _SAMPLE_LINES]
    delimiter = choices.delimiter or (named[1] if named else None)
    dialect, doubts = detect_dialect(lines, delimiter, choices.quote, choices.comment)
    sample, by_number = dialect.sample(lines, skipped + 1), dict(enumerate(lines, skipped + 1))
    heading = read_heading(sample, by_number, dialect, choices.header)
    layout = detect_layout(heading.rows, choices, path.name, dialect.delimiter, heading.first_line)
    notes = (*encoding_notes(text, encoding, choices.encoding), *doubts, *heading.notes)
    layout = replace(layout, notes=notes + layout.notes)
    # Columns at the right with neither name nor values are just trailing delimiters.
    used = [one.position + 1 for one in layout.columns if one.named or one.type]
    return CsvFile(path, encoding, dialect, layout, 0 if choices.short_rows else max([0, *used]))
