"""Finding the delimiter that splits a file's first lines into rows of one width."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile

from kernelflow.extend import FileError
from kernelflow_nodes.files.reading.csv_dialect import DELIMITERS, NO_DELIMITER, Dialect
from kernelflow_nodes.files.reading.number_styles import is_number, looks_numeric

_LINES_TRIED, _CELLS_TRIED = 200, 50
# Text in which so many lines have as many words is no prose.
_REGULAR, _MANY_WORDS = 0.8, 5


@dataclass(frozen=True)
class _Split:
    """Some lines, as one dialect splits them."""

    lines: Sequence[str]
    dialect: Dialect

    @cached_property
    def rows(self) -> list[list[str]]:
        try:
            rows = [row.cells for row in self.dialect.sample(self.lines, 1) if any(row.cells)]
        except FileError:
            rows = [line.split(self.dialect.delimiter) for line in self.lines]
        return rows

    @cached_property
    def width(self) -> int:
        """The commonest, of those above 1."""
        widths = Counter(len(cells) for cells in self.rows if len(cells) > 1)
        return max(widths, key=widths.__getitem__, default=0)

    @cached_property
    def evenness(self) -> float:
        """The share of rows that have it."""
        return sum(len(cells) == self.width for cells in self.rows) / max(len(self.rows), 1)

    @cached_property
    def values(self) -> list[str]:
        rows = self.rows if self.width else []
        return [cell.strip() for row in rows for cell in row[:_CELLS_TRIED] if cell]

    @cached_property
    def numeric_share(self) -> float:
        return sum(map(looks_numeric, self.values)) / max(len(self.values), 1)

    @property
    def has_lumps(self) -> bool:
        """Whether most rows have a cell that is itself a row, such as `4.5  2`."""
        lumpy = (any(map(_is_lump, cells[:_CELLS_TRIED])) for cells in self.rows)
        return sum(lumpy) > len(self.rows) / 2


def detect_dialect(
    lines: Sequence[str], delimiter: str | None, quote: str, comment: str
) -> tuple[Dialect, list[str]]:
    """With a note if the lines could be split in another way too."""
    lines = [line for line in lines if line.strip() and not (comment and line.startswith(comment))]
    lines = (list(dropwhile(lambda line: line.startswith("# "), lines)) or lines)[:_LINES_TRIED]
    words = _at_blanks([line.rstrip(" \r\n") + "\n" for line in lines], quote)
    found = delimiter or _best_delimiter(words)
    if found == " ":
        return replace(words.dialect, comment=comment), []
    notes = [] if delimiter else _doubts(found, words)
    return Dialect(found, quote, _is_spaced(lines, found, quote), comment), notes


def _is_spaced(lines: Sequence[str], delimiter: str, quote: str) -> bool:
    """Whether a space follows each delimiter. Names may differ in that from several rows."""
    text, mark = "".join(lines), re.escape(delimiter)
    if quote:
        text = re.sub(f"{re.escape(quote)}[^{re.escape(quote)}]*{re.escape(quote)}", "\0", text)
    names, *rows = (re.findall(f"{mark}([^\0{mark}])", line) for line in text.splitlines() or [""])
    following = [one for row in rows for one in row]
    return set(following if len(following) > 1 else names + following) == {" "}


def _at_blanks(lines: Sequence[str], quote: str) -> _Split:
    """At any spaces and tabs, unless single spaces turn out to lie within cells."""
    words = _Split(lines, Dialect(" ", quote, spaced=True))
    if words.evenness == 1:
        return words
    gaps = _Split(lines, replace(words.dialect, wide_gaps=True))
    return gaps if gaps.evenness > words.evenness and not gaps.has_lumps else words


def _best_delimiter(words: _Split) -> str:
    lines, quote = words.lines, words.dialect.quote
    splits = (_Split(lines, Dialect(one, quote, spaced=True)) for one in DELIMITERS)
    best = max(splits, key=lambda split: split.evenness + split.numeric_share)
    delimiter = best.dialect.delimiter
    title, *values = [line.strip() for line in lines] or [""]
    # One column of `5,1` under a name without a comma.
    lone_numbers = "," not in title and all(re.fullmatch(r"-?\d+(,\d+)?", one) for one in values)
    if best.evenness >= 0.5 and not (delimiter == "," and lone_numbers):
        return " " if _is_lined_up(best, words) else delimiter
    quoted_names = bool(quote) and f"{quote} {quote}" in title
    if words.evenness >= 0.4 and (words.numeric_share >= 0.4 or quoted_names):
        return " "
    if words.evenness >= _REGULAR and len(words.rows) > 2:
        # A column of names or addresses is regular too, but short, and its heading is not.
        is_headed = len(words.rows[0]) >= words.width
        if words.width >= _MANY_WORDS or (is_headed and words.width + words.dialect.wide_gaps > 2):
            return " "
    return delimiter if best.evenness and not lone_numbers and delimiter in title else NO_DELIMITER


def _is_lined_up(best: _Split, words: _Split) -> bool:
    """Whether blanks part the columns, although another delimiter splits the lines evenly too."""
    delimiter = best.dialect.delimiter
    if words.evenness < best.evenness:
        return False
    if delimiter != "\t":
        is_in_values = best.has_lumps or delimiter not in best.lines[0]
        return is_in_values and words.numeric_share >= max(best.numeric_share, 0.4)
    # Neither a title nor tabs at the end of a line make a table uneven.
    table = list(dropwhile(lambda line: "\t" not in line, best.lines))
    unpadded = [line.rstrip() + "\n" for line in table]
    by_tabs = max(_Split(one, best.dialect).evenness for one in (table, unpadded))
    return best.has_lumps or (by_tabs < 1 and _Split(table, words.dialect).evenness > by_tabs)


def _doubts(delimiter: str, words: _Split) -> list[str]:
    if len(words.rows) < 3:
        return []
    if delimiter == NO_DELIMITER and words.evenness >= _REGULAR and len(words.rows[0]) > 1:
        read, name = "read as one cell", "none"
    elif delimiter == "\t" and words.evenness == 1 and _tabs_may_line_up(words):
        read, name = "split at each tab, and only there", "tab"
    else:
        return []
    return [
        f"The lines have {words.width} values with spaces or tabs between them, but were {read}. "
        f"Set 'delimiter' to {name} to confirm, or to space to make each value a column."
    ]


def _tabs_may_line_up(words: _Split) -> bool:
    """Empty cells lie here and there, or the numbers within cells could be columns."""
    tabs = _Split(words.lines, Dialect("\t", words.dialect.quote))
    filled = {tuple(at for at, cell in enumerate(row) if cell.strip()) for row in tabs.rows}
    numbers = [sum(map(looks_numeric, one.values)) for one in (words, tabs)]
    has_numbers_within = numbers[0] >= numbers[1] + len(tabs.rows) - 1
    return len(filled) > 1 or (words.width <= _CELLS_TRIED and has_numbers_within)


def _is_lump(cell: str) -> bool:
    parts = cell.split()
    are_numbers = len(parts) > 1 and all(map(looks_numeric, parts)) and not is_number(cell.strip())
    return are_numbers or "  " in cell.strip()
