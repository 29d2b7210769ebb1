"""Where a column's type could change or lose a value, the warning that says so."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.extend import listing
from kernelflow_nodes.files.reading.layout import Layout
from kernelflow_nodes.files.reading.number_styles import (
    CLEAR_MARKS,
    Numbers,
    NumberStyle,
    are_labels,
    is_code,
    is_measurement,
    rounded_places,
)
from kernelflow_nodes.files.reading.scanning import (
    Texts,
    among,
    first_true,
    first_with,
    may_end_in,
    may_hold,
)

_CELLS_REVIEWED = 1000
_TYPE_CURE = "Correct it, or set the type in 'column_types'."


@dataclass(frozen=True)
class Doubts:
    """Of one column, whose type the user has not set."""

    name: str
    layout: Layout
    style: NumberStyle
    # Quotes the cell in a row, with its place in the file.
    cell: Callable[[Texts, int], str]

    def of_numbers(self, values: Texts, numbers: Numbers) -> Iterator[str]:
        """The sample made this a column of numbers, but a cell may not survive being one."""
        if rounded := rounded_places(values, numbers):
            row = rounded[0]
        elif pa.types.is_integer(numbers.type):
            row = max(_first_with_leading_zero(values), self._first_unlikely_point(values))
        else:
            row = max(self._first_lone_thousand(values), _first_like_an_id(values))
        if row >= 0:
            yield (
                f"In column '{self.name}', {self.cell(values, row)}, which was read as "
                f"{numbers[row].as_py()!r}. {_TYPE_CURE}"
            )
        elif numbers.type == pa.float64() and (rows := twins(values, self.style.decimal)):
            yield (
                f"In column '{self.name}', {self.cell(values, rows[0])} and "
                f"{self.cell(values, rows[1])}, which are one number. If they are labels, make "
                "the column text in 'column_types'; if not, make it number."
            )

    def of_text(self, typed: Texts, values: Texts, kept: Texts) -> Iterator[str]:
        """The cells trimmed; those without any missing marks; and as the table gets them."""
        yield from self._lost_numbers(values)
        yield from self._kept_marks(kept)
        yield from self._lost_code(typed, kept)
        yield from self._padding(typed, kept)

    def _first_unlikely_point(self, values: Texts) -> int:
        """Only other columns say that 1.125 is over a thousand, and no semicolon backs them."""
        choices = self.layout.choices
        is_settled = choices.decimal or choices.thousands or self.layout.delimiter == ";"
        if is_settled or self.style.decimal == ".":
            return -1
        return first_with(values, ".")

    def _first_lone_thousand(self, values: Texts) -> int:
        """A 5,125 among cells like 4.875 may be a slip of the finger."""
        if self.layout.choices.thousands is not None:
            return -1
        row = first_with(values, self.style.thousands)
        return row if row >= 0 and self.style.decimal not in values[row].as_py() else -1

    def _lost_numbers(self, values: Texts) -> Iterator[str]:
        """Text that was meant as numbers would quietly cost a model a feature."""
        some = spread(values)
        # A word that stands for a gap may fill most rows, so the distinct values count too.
        counted = (some, set(some))
        if not some or all(sum(map(is_measurement, one)) < len(one) / 2 for one in counted):
            return
        if are_labels(some, 2):
            return
        if codes := list(filter(is_code, some)):
            # Postcodes and ids are all about as long, while a 05 among counts is a slip.
            if min(map(len, some)) >= min(len(codes[0]), 3):
                return
            row = first_true(pc.equal(values, codes[0]))
        elif (row := first_true(self.style.strays(values))) < 0:
            return
        yield (
            f"Column '{self.name}' looks numeric but was read as text, because "
            f"{self.cell(values, row)}. Correct such cells, add them to 'missing', or set the "
            "type in 'column_types'."
        )

    def _kept_marks(self, texts: Texts) -> Iterator[str]:
        marks = texts.filter(among(texts, CLEAR_MARKS)).unique().to_pylist()
        if marks and self.layout.choices.missing is None:
            yield (
                f"Column '{self.name}' has {listing(marks)}, which was kept as text. If it "
                "marks a missing cell, list it in 'missing'; if not, set 'missing: []'."
            )
        if not may_hold(texts, "'"):
            return
        is_quoted = pc.and_(pc.starts_with(texts, "'"), pc.ends_with(texts, "'"))
        if self.layout.delimiter and pc.all(is_quoted).as_py():
            yield (
                f"The texts of '{self.name}' are in single quotes, which were kept. Set 'quote' to "
                """"'" to remove them, or make the column text in 'column_types'."""
            )
        if (row := first_true(pc.match_substring_regex(texts, r"^'\s*[-+=@][^']*$"))) >= 0:
            yield (
                f"In column '{self.name}', {self.cell(texts, row)}. Its apostrophe was "
                "kept. If a CSV Writer added it, write the file with 'defuse_formulas: false'; if "
                "not, make the column text in 'column_types'."
            )

    def _lost_code(self, typed: Texts, kept: Texts) -> Iterator[str]:
        """Among DE and US, NA is likely Namibia, whatever it is in the other columns."""
        if "NA" not in self.layout.text_marks or self.layout.choices.missing is not None:
            return
        row = first_true(pc.equal(typed, "NA"))
        if row >= 0 and pc.all(pc.match_substring_regex(kept, "^[A-Z]{2,4}$")).as_py():
            yield (
                f"In column '{self.name}', {self.cell(typed, row)}, which was read as "
                "missing, as it is among the numbers. If it is a code, make the column text in "
                "'column_types'; if not, list it in 'missing'."
            )

    def _padding(self, typed: Texts, kept: Texts) -> Iterator[str]:
        """Spaces before a text, or that make two classes of one, are hardly meant."""
        if typed is kept or not pc.any(is_padded := pc.not_equal(typed, kept)).as_py():
            return
        has_twin = pc.is_in(typed, kept.drop_null().unique())
        is_padded = pc.and_(is_padded, pc.or_(pc.starts_with(kept, " "), has_twin))
        if (row := first_true(is_padded)) >= 0:
            yield (
                f"In column '{self.name}', {self.cell(kept, row)}, whose spaces were kept. Set "
                "'trim: true' to remove them, or make the column text in 'column_types'."
            )


def twins(values: Texts, decimal: str) -> tuple[int, int] | None:
    """Two rows such as 1.1 and 1.10. A program writes one or the other, but labels have both."""
    if not (ends_in_zero := may_end_in(values, "0")).any():
        return None
    padded = values.filter(ends_in_zero).unique()
    padded = padded.filter(pc.match_substring_regex(padded, rf"[{decimal}]\d+0$"))
    # Neither a version nor a section is numbered 1.05 or 1.00.
    looks = (pc.match_substring_regex(some, rf"[{decimal}]0\d") for some in _start_and_all(values))
    if not len(padded) or any(pc.any(one).as_py() for one in looks):
        return None
    # With a zero or two fewer, but still with a decimal place.
    for zeros in ("0", "00"):
        padded = padded.filter(pc.match_substring_regex(padded, rf"\d{zeros}$"))
        shorter = pc.utf8_slice_codeunits(padded, 0, -len(zeros))
        if (row := first_true(pc.is_in(values, shorter))) >= 0:
            return row, first_true(pc.equal(values, values[row].as_py() + zeros))
    return None


def first_swallowing(texts: Texts, ends: Sequence[Texts], delimiter: str, gaps: int) -> int:
    """The row whose text takes in others, from a stray quote up to the next one; or -1.

    `ends` are the table's first and last columns, and `gaps` is the number of delimiters in a row.
    """
    if not gaps or not may_hold(texts, "\n"):
        return -1
    rows = np.flatnonzero(pc.match_substring(texts, "\n").to_numpy(zero_copy_only=False))
    firsts, lasts = ({_outline(cell) for cell in spread(column)} for column in ends)
    for row in rows[:_CELLS_REVIEWED].tolist():
        text = texts[row].as_py()
        lines = [line.split(delimiter) for line in text.splitlines() if line.strip()]
        if len(lines) < 2 or text.count(delimiter) < gaps * (len(lines) - 1):
            continue
        starts_rows = all(len(one) > 1 and _outline(one[0]) in firsts for one in lines[1:])
        ends_rows = all(len(one) > 1 and _outline(one[-1]) in lasts for one in lines[:-1])
        is_exact = gaps > 1 and text.count(delimiter) == gaps * (len(lines) - 1)
        if delimiter == "\t" or is_exact or starts_rows or ends_rows:
            return int(row)
    return -1


def _outline(cell: str) -> str:
    """The same for ids that differ only in their numbers."""
    return re.sub(r"[-+]?\d[\d.]*", "0", cell.strip())


def spread(values: Texts) -> list[str]:
    """Some of the values, from all over the column."""
    present = np.flatnonzero(values.is_valid().to_numpy(zero_copy_only=False))
    # By a mask, since taking rows by number would first copy the whole column.
    is_chosen = np.zeros(len(values), bool)
    is_chosen[present[:: len(present) // _CELLS_REVIEWED + 1]] = True
    return list(values.filter(is_chosen).to_pylist())


def _start_and_all(values: Texts) -> tuple[Texts, Texts]:
    """For a question that the first cells mostly answer."""
    return values[:_CELLS_REVIEWED], values


def _first_with_leading_zero(values: Texts) -> int:
    has_zero = pc.and_(pc.starts_with(values, "0"), pc.greater(pc.binary_length(values), 1))
    return first_true(pc.and_(has_zero, pc.ascii_is_decimal(values)))


def _first_like_an_id(values: Texts) -> int:
    """A program would write the number 2E2 with a point or a sign, here or in another cell."""
    if not (may_hold(values, "e") or may_hold(values, "E")):
        return -1
    for some in _start_and_all(values):
        if not pc.all(pc.ascii_is_alnum(some), min_count=0).as_py():
            return -1
    return first_true(pc.match_substring_regex(values, r"^\d+[eE]\d+$"))
