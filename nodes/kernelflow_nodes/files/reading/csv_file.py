"""A delimited text file's cells."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from kernelflow.extend import FileError, counted
from kernelflow.extend.provisional import detect_encoding, file_digest
from kernelflow_nodes.files.reading.csv_dialect import Dialect, detect_dialect
from kernelflow_nodes.files.reading.layout import Layout, detect_layout
from kernelflow_nodes.files.reading.opening import open_bytes, refuse_other_kinds
from kernelflow_nodes.files.reading.settings import Choices
from kernelflow_nodes.files.reading.source import Batch, Row, batch_of, rows_per_batch

SAMPLE_BYTES = 2**22
_SAMPLE_LINES = 100_000
_NOT_ASCII = bytes(range(128, 256))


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
        with (
            open_bytes(self.path) as (content, file),
            io.TextIOWrapper(content, self.encoding, newline="") as text,
        ):
            rest = islice(text, line - 1, None)
            try:
                while lines := list(islice(rest, size or rows_per_batch(width))):
                    progress(file.tell() / self.path.stat().st_size)
                    if columns := self.dialect.plain_columns(lines, width):
                        yield Batch(range(line, line + len(lines)), columns)
                        line += len(lines)
                    else:
                        rows = self._rows(chain(lines, rest), line, line + len(lines) - 1)
                        yield batch_of(map(self._fitted, rows), width)
                        line = rows[-1].last_line + 1 if rows else line
            except UnicodeError as error:
                raise FileError(
                    f"After line {line - 1}, {self.path.name} has bytes that are not "
                    f"{self.encoding.removesuffix('-sig')} text. Set 'encoding' to the one it was "
                    "saved in, such as windows-1252.",
                    "encoding",
                ) from error

    def _rows(self, lines: Iterator[str], first_line: int, last_line: int) -> list[Row]:
        """The rows up to `last_line`, and past it if a quoted text goes on."""
        rows = []
        for row in self.dialect.rows(lines, first_line):
            rows.append(row)
            if row.last_line >= last_line:
                break
        return rows

    def _fitted(self, row: Row) -> Row:
        """The row with a cell for each column, if no value is in doubt."""
        width, count = self.layout.width, len(row.cells)
        if count == width:
            return row
        if "".join(row.cells[width:]).strip():
            raise FileError(
                f"Line {row.line} of the data has {count} cells, but the table has "
                f"{counted(width, 'column')}. Put quotes around a value that contains the "
                "delimiter, or check 'delimiter' and 'quote'.",
                "delimiter",
            )
        if count < self.fewest_cells and "".join(row.cells).strip():
            raise FileError(
                f"Line {row.line} of the data has {counted(count, 'cell')}, but the table has "
                f"{self.fewest_cells} columns. Complete the line or remove it, or set "
                "'short_rows: true' to read the absent cells as missing.",
                "short_rows",
            )
        return row._replace(cells=(row.cells + [""] * width)[:width])


def open_csv(path: Path, choices: CsvChoices) -> CsvFile:
    """Look at the start of the file. Raises `NodeError`."""
    return _open(path, choices, file_digest(path))


@lru_cache(maxsize=256)
def _open(path: Path, choices: CsvChoices, _content: str) -> CsvFile:
    refuse_other_kinds(path, "CSV Reader")
    text, encoding = _first_text(path, choices.encoding)
    if choices.skip_lines is None:
        _refuse_arff(text, path)
    # Excel's own way to name the delimiter.
    named = re.match(r'"?sep=([^"\r\n])"?(\n|\r|$)', text)
    skipped = max(choices.skip_lines or 0, bool(named))
    lines = list(islice(io.StringIO(text, newline=""), skipped, skipped + _SAMPLE_LINES))
    delimiter = choices.delimiter or (named[1] if named else None)
    dialect = detect_dialect(lines, delimiter, choices.quote, choices.comment)
    sample = dialect.sample(lines, skipped + 1)
    layout = detect_layout(sample, choices, path.name, dialect.delimiter)
    # Columns at the right with neither name nor values are just trailing delimiters.
    used = [one.position + 1 for one in layout.columns if one.named or one.type]
    return CsvFile(path, encoding, dialect, layout, 0 if choices.short_rows else max([0, *used]))


def _first_text(path: Path, chosen: str | None) -> tuple[str, str]:
    """The first whole lines, and their encoding."""
    with open_bytes(path) as (content, _):
        sample = content.read(SAMPLE_BYTES)
    is_cut = len(sample) == SAMPLE_BYTES
    # Half a character at the end could pass for another encoding.
    encoding = chosen or detect_encoding(sample.rstrip(_NOT_ASCII) if is_cut else sample)
    # This flavour of UTF-8 also reads past a byte order mark.
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    text = sample.decode(encoding, errors="replace")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(
            f"{path.name} is not a text file, or is damaged: line {line} has a zero byte. Save it "
            "as CSV or, if it is UTF-16 without a byte order mark, set 'encoding' to utf-16-le.",
            "path",
        )
    if is_cut:
        text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1] or text
    return text, encoding


def _refuse_arff(text: str, path: Path) -> None:
    if re.search(r"(?im)^@relation\s", text) and (data := re.search(r"(?im)^@data", text)):
        above = text.count("\n", 0, data.end()) + 1
        raise FileError(
            f"{path.name} is in Weka's ARFF format. Save it from Weka as CSV, or read its rows "
            f"""without names: set 'skip_lines: {above}', 'quote' to "'" and 'comment' to %.""",
            "path",
        )
