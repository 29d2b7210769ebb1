"""Splitting lines of text into cells, and finding the delimiter that does so."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pydantic import AfterValidator

from kernelflow.extend import FileError
from kernelflow_nodes.files.reading.number_styles import looks_numeric
from kernelflow_nodes.files.reading.source import SAMPLE_CELLS, SAMPLE_ROWS, Row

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
    if len(delimiter) != 1 or delimiter in '"\r\n\0':
        raise ValueError(
            f"The delimiter must be one character, or a name such as tab; not '{typed}'."
        )
    return delimiter


Delimiter = Annotated[str, AfterValidator(_one_character)]


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    # Whether spaces follow the delimiter, as in `a, b, c`.
    spaced: bool = False
    comment: str = ""

    def rows(self, lines: Iterable[str], first_line: int) -> Iterator[Row]:
        """Takes no more lines than each row needs. Raises `FileError` for a quote left open."""
        line = first_line
        comments: set[int] = set()

        def without_comments(texts: Iterable[str]) -> Iterator[str]:
            for number, text in enumerate(texts, first_line):
                # Within a quoted text, a line goes on with the row before it.
                if number == line and text.startswith(self.comment):
                    comments.add(number)
                yield "" if number in comments else text

        lines = without_comments(lines) if self.comment else lines
        reader = csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.spaced,
            strict=True,
        )
        try:
            for cells in reader:
                following = first_line + reader.line_num
                if line not in comments:
                    yield Row(line, following - 1, cells)
                line = following
        except csv.Error as error:
            raise FileError(
                f"A quoted text on line {line} of the data is not closed properly. Close it, and "
                "double any quote within it; or set 'quote' to '' if quotes mean nothing here.",
                "quote",
            ) from error

    def plain_columns(self, lines: Sequence[str], width: int) -> list[pa.Array] | None:
        """What `rows` gives, by column and ten times faster, if each line is one tidy row."""
        content = "".join(lines).encode()
        if self.spaced or self.comment or not (self.delimiter + self.quote).isascii():
            return None
        if content.startswith(codecs.BOM_UTF8) or not self._quotes_are_tidy(content):
            return None
        names = [str(position) for position in range(width)]
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(content) + 1, column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter, quote_char=self.quote or False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        return [one.combine_chunks() for one in table.columns] if len(table) == len(lines) else None

    def _quotes_are_tidy(self, content: bytes) -> bool:
        """Arrow would make the best of a stray quote without a word."""
        if not self.quote or self.quote.encode() not in content:
            return True
        quote, delimiter = (f"\\x{ord(one):02x}" for one in (self.quote, self.delimiter))
        cell = rf"({quote}([^{quote}\r\n]|{quote}{quote})*{quote}|[^{quote}{delimiter}\r\n]*)"
        pattern = rf"^{cell}([{delimiter}\r\n]{cell})*$"
        return bool(pc.match_substring_regex(pa.scalar(content), pattern).as_py())

    def sample(self, lines: Iterable[str], first_line: int) -> list[Row]:
        """The first rows of `lines`, which may be cut off."""
        cell_count = 0
        rows: list[Row] = []
        try:
            for row in self.rows(lines, first_line):
                rows.append(row)
                cell_count += len(row.cells)
                if cell_count > SAMPLE_CELLS and len(rows) >= SAMPLE_ROWS:
                    break
        except FileError:
            if len(rows) < 2:  # Otherwise the full read reports it, unless it is just the cut.
                raise
        return rows


def detect_dialect(
    lines: Sequence[str], delimiter: str | None, quote: str, comment: str
) -> Dialect:
    lines = [line for line in lines if line.strip() and not (comment and line.startswith(comment))]
    lines = lines[:_LINES_TRIED]
    delimiter = delimiter or _best_delimiter(lines, quote)
    text = "".join(lines)
    if quote:
        text = re.sub(f"{re.escape(quote)}[^{re.escape(quote)}]*{re.escape(quote)}", "\n", text)
    following = set(re.findall(f"{re.escape(delimiter)}([^\r\n{re.escape(delimiter)}])", text))
    return Dialect(delimiter, quote, delimiter == " " or following == {" "}, comment)


def _best_delimiter(lines: Sequence[str], quote: str) -> str:
    lines = [line.rstrip(" \r\n") + "\n" for line in lines]
    fits = {one: _fit(lines, Dialect(one, quote, spaced=True)) for one in (*_DELIMITERS, " ")}
    best = max(_DELIMITERS, key=lambda one: sum(fits[one]))
    title, *values = [line.strip() for line in lines] or [""]
    # One column of `5,1` under a name without a comma.
    lone_numbers = "," not in title and all(re.fullmatch(r"-?\d+(,\d+)?", one) for one in values)
    if fits[best][0] >= 0.5 and not (best == "," and lone_numbers):
        return best
    quoted_names = bool(quote) and f"{quote} {quote}" in title
    if fits[" "][0] >= 0.4 and (fits[" "][1] >= 0.4 or quoted_names):
        return " "
    return best if fits[best][0] and not lone_numbers and best in title else NO_DELIMITER


def _fit(lines: Sequence[str], dialect: Dialect) -> tuple[float, float]:
    """The share of rows that have the commonest width, and the share of cells that are numbers."""
    try:
        rows = [row.cells for row in dialect.sample(lines, 1) if any(row.cells)]
    except FileError:
        rows = [line.split(dialect.delimiter) for line in lines]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0.0, 0.0
    cells = [cell.strip() for row in rows for cell in row[:50] if cell]
    return max(widths.values()) / len(rows), sum(map(looks_numeric, cells)) / max(len(cells), 1)
