"""Splitting a text file into rows of cells, and finding the delimiter that does so."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Annotated, NamedTuple, cast

from pydantic import AfterValidator

from kernelflow.extend import FileError
from kernelflow_nodes.files.cells import looks_numeric

# In order of preference: a comma is the likeliest to be part of a value.
_DELIMITERS = ("\t", ";", "|", ",")
# For a file of one column: the unit separator, which no table holds.
NO_DELIMITER = "\x1f"
_LINES_TRIED = 200
DELIMITER_NAMES = {
    ",": "comma",
    ";": "semicolon",
    "\t": "tab",
    "|": "bar",
    " ": "space",
    ".": "point",
    NO_DELIMITER: "none",
}

csv.field_size_limit(2**31 - 1)


def _one_character(typed: str) -> str:
    by_name = {name: character for character, name in DELIMITER_NAMES.items()} | {"\\t": "\t"}
    delimiter = by_name.get(typed.lower(), typed)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError(
            f"The delimiter must be one character, or a name such as tab; not '{typed}'."
        )
    return delimiter


Delimiter = Annotated[str, AfterValidator(_one_character)]


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    # Whether a space follows every delimiter, as in `a, b, c`.
    spaced: bool = False
    comment: str = ""

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        """Each row with the line it starts on. Raises `FileError` for a quote left open."""
        line = 1
        comments: set[int] = set()

        def without_comments(texts: Iterable[str]) -> Iterator[str]:
            for number, text in enumerate(texts, 1):
                # Within a quoted text, a line goes on with the row before it.
                if number == line and text.startswith(self.comment):
                    comments.add(number)
                yield "" if number in comments else text

        lines = without_comments(lines) if self.comment else lines
        reader = csv.reader(
            map(str.strip, lines) if self.delimiter == " " else lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.spaced or self.delimiter == " ",
            strict=True,
        )
        try:
            for cells in reader:
                if cells or line not in comments:
                    yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error as error:
            raise FileError(
                f"A quoted text on line {line} of the data is not closed properly. Mend it, or "
                "set 'quote' to '' if quotes mean nothing in this file.",
                "quote",
            ) from error

    def sample(self, text: str, cell_count: int) -> list[Row]:
        """The first rows of `text`, which may be cut off, up to about `cell_count` cells."""
        rows: list[Row] = []
        try:
            for row in self.rows(io.StringIO(text, newline="")):
                rows.append(row)
                cell_count -= len(row.cells)
                if cell_count < 0 and len(rows) >= _LINES_TRIED:
                    break
        except FileError:
            if len(rows) < 2:  # Otherwise the full read reports it, unless it is just the cut.
                raise
        return rows


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file's content, unzipped if need be, and the file itself, whose position is progress."""
    try:
        with path.open("rb") as file:
            zipped = path.suffix.lower() == ".gz"
            yield (cast("IO[bytes]", gzip.GzipFile(fileobj=file)) if zipped else file), file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileError(f"{path.name} is not a whole gzip file: {error}.", "path") from error


def detect_dialect(text: str, delimiter: str | None, quote: str, comment: str = "") -> Dialect:
    lines = list(islice(io.StringIO(text, newline=""), _LINES_TRIED))
    lines = [line for line in lines if not (comment and line.startswith(comment))]
    head = "".join(lines)
    delimiter = delimiter or excel_delimiter(head) or _best_delimiter(head, quote)
    table_lines = [line for line in lines if delimiter in line and line.strip(delimiter + " \r\n")]
    unquoted = re.sub(f"{re.escape(quote)}.*?{re.escape(quote)}", "x", "".join(table_lines))
    tight = re.search(f"{re.escape(delimiter)}[^ \r\n{re.escape(delimiter)}]", unquoted)
    return Dialect(delimiter, quote, bool(table_lines) and not tight, comment)


def excel_delimiter(text: str) -> str | None:
    """Excel's own way to name the delimiter: a first line such as `sep=;`."""
    match = re.match(r'"?sep=(.)"?\r?(\n|\r|$)', text)
    return match[1] if match else None


def _best_delimiter(text: str, quote: str) -> str:
    fits = {one: _fit(text, Dialect(one, quote, spaced=True)) for one in (*_DELIMITERS, " ")}
    best = max(_DELIMITERS, key=lambda one: sum(fits[one]))
    title, *values = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    # One column of `5,1` under a name without a comma.
    lone_numbers = "," not in title and all(re.fullmatch(r"-?\d+(,\d+)?", one) for one in values)
    if fits[best][0] >= 0.5 and not (best == "," and lone_numbers):
        return best
    if min(fits[" "]) >= 0.4:
        return " "
    return best if fits[best][0] and not lone_numbers and best in title else NO_DELIMITER


def _fit(text: str, dialect: Dialect) -> tuple[float, float]:
    """The share of rows that have the commonest width, and the share of cells that are numbers."""
    try:
        rows = [row.cells for row in dialect.sample(text, 0) if any(row.cells)]
    except FileError:
        rows = [line.split(dialect.delimiter) for line in text.splitlines() if line]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0.0, 0.0
    cells = [cell.strip() for row in rows for cell in row[:50] if cell]
    return max(widths.values()) / len(rows), sum(map(looks_numeric, cells)) / max(len(cells), 1)
