"""A delimited text file's cells."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from kernelflow.extend import FileError, counted
from kernelflow.extend.provisional import file_digest
from kernelflow_nodes.files.reading.ahead import map_ahead
from kernelflow_nodes.files.reading.blocks import Block, blocks_of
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
        self, progress: Callable[[float], None], size: int | None = None, threads: int = 1
    ) -> Iterator[Batch]:
        """The rows of data, about `size` lines at a time."""
        first_line, width = self.layout.shape.data_line, self.layout.width
        with open_text_file(self.path, self.encoding) as (text, share_read):

            def blocks() -> Iterator[Block]:
                for block in blocks_of(text, first_line, size or rows_per_batch(width)):
                    progress(share_read())
                    yield block

            def split(block: Block) -> tuple[Block, list[pa.Array] | None]:
                return block, self.dialect.plain_columns(block.content, len(block.numbers), width)

            attempts = map_ahead(split, blocks(), threads)
            for block, columns in attempts:
                if columns:
                    yield Batch(np.arange(block.numbers.start, block.numbers.stop), columns)
                else:
                    yield from self._row_by_row(block, (later for later, _ in attempts))

    def _row_by_row(self, block: Block, later: Iterator[Block]) -> Iterator[Batch]:
        """The rows of `block`, and of later ones for as long as a quoted text goes on in them."""
        reached = end = block.numbers[-1]

        def lines() -> Iterator[str]:
            nonlocal reached
            for one in chain([block], later):
                reached = one.numbers[-1]
                yield from one.lines()

        rows: list[Row] = []
        for row in self.dialect.rows(lines(), block.numbers.start):
            rows.append(row)
            if row.last_line == reached:
                break
            if row.last_line >= end:
                yield self._batch(rows)
                rows, end = [], reached
        yield self._batch(rows)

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
