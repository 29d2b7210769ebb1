"""What the text in a cell means: a number, in one country's spelling or another's, or nothing."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.extend import FileError

# A column's cells, of which the missing ones are null.
Texts: TypeAlias = pa.Array | pa.ChunkedArray
Numbers: TypeAlias = pa.Array | pa.ChunkedArray

# The first few mean nothing else, while the others may well be labels.
CLEAR_MARKS = ("NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>", "#N/A", "?")
MISSING_MARKS = (*CLEAR_MARKS, "na", "None", "-")
# These group thousands and mean nothing else, so that they need no setting.
_NEUTRAL_GROUPING = " \u00a0\u202f'’"
_DIGITS = f"[0-9.,{_NEUTRAL_GROUPING}]*[0-9]"
_ANY_NUMBER = re.compile(rf"[-+−]?({_DIGITS}\.?(e[-+]?[0-9]+)?|inf)", re.IGNORECASE)
_CODE = re.compile("0[0-9]+|-?[0-9]{19,}")
_AMOUNT = re.compile(rf"[-+−(<>≤≥~]?[$€£¥]?[-+]?{_DIGITS}(\s?[%$€£¥]|\s[a-zA-Zµ°/]{{1,5}})?[-)]?")


@dataclass(frozen=True)
class NumberStyle:
    decimal: str
    thousands: str

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        point, marks = f"[{self.decimal}]", f"[{self.thousands}{_NEUTRAL_GROUPING}]"
        whole = f"([0-9]+|[1-9][0-9]{{0,2}}({marks}[0-9]{{3}})+)"
        finite = f"({whole}({point}[0-9]*)?|{point}[0-9]+)(e[-+]?[0-9]+)?"
        return re.compile(f"[-+−]?({finite}|inf|infinity)", re.IGNORECASE | re.ASCII)

    def is_number(self, text: str) -> bool:
        return self._pattern.fullmatch(text) is not None

    def strays(self, texts: Texts) -> Texts:
        """Which of the texts are not numbers."""
        return pc.invert(pc.match_substring_regex(texts, f"(?i)^(?:{self._pattern.pattern})$"))

    def parse(self, texts: Texts) -> Numbers | None:
        """Exact integers if all are whole, else floats; None if any text is not a number."""
        if (numbers := _plain_numbers(self._with_point(texts))) is not None:
            return numbers
        if pc.any(self.strays(texts)).as_py():
            return None
        ungrouped = pc.replace_substring_regex(texts, f"[{self.thousands}{_NEUTRAL_GROUPING}]", "")
        return _plain_numbers(self._with_point(pc.replace_substring(ungrouped, "−", "-")))

    def _with_point(self, texts: Texts) -> Texts:
        if self.decimal == ".":
            return texts
        # A point that is there already must not pass for the decimal mark.
        return pc.replace_substring(pc.replace_substring(texts, ".", " "), self.decimal, ".")


POINT, COMMA = NumberStyle(".", ","), NumberStyle(",", ".")


def _plain_numbers(texts: Texts) -> Numbers | None:
    """By a cast, which is many times faster than matching a pattern."""
    try:
        # A cast that fails costs far more than one that works, so the first cells go ahead.
        pc.cast(texts[:20], pa.float64())
        numbers = pc.cast(texts, pa.float64())
    except pa.ArrowInvalid:
        return None
    if _all_digits(texts[:20]) and _all_digits(texts):
        with suppress(pa.ArrowInvalid):  # Beyond 64 bits.
            return pc.cast(pc.ascii_ltrim(texts, "+"), pa.int64())
    return None if pc.any(pc.is_nan(numbers)).as_py() else numbers


def _all_digits(texts: Texts) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-+")), min_count=0).as_py())


def looks_numeric(text: str) -> bool:
    """Whether the text could be a number in some style."""
    return _ANY_NUMBER.fullmatch(text) is not None


def mostly_numeric(texts: Sequence[str]) -> bool:
    return sum(map(looks_numeric, texts)) > len(texts) / 2


def is_amount(text: str) -> bool:
    """Whether it is a number, perhaps dressed up: $5, 5%, 39.1 mm, <0.5, (12.50) or 12.50-."""
    # Dates, addresses and version numbers repeat their point.
    return (looks_numeric(text) or _AMOUNT.fullmatch(text) is not None) and text.count(".") < 2


def is_code(text: str) -> bool:
    """Digits that a number would change: the postcode 01234, or an id too long for an integer."""
    if not _CODE.fullmatch(text):
        return False
    return text[0] == "0" or len(text) > 20 or not -(2**63) <= int(text) < 2**63


def chosen_style(decimal: str | None, thousands: str | None) -> NumberStyle | None:
    """The style that a reader's settings ask for, if any."""
    if not decimal and not thousands:
        return None if thousands is None else NumberStyle(".", "")
    usual = COMMA if decimal == "," or thousands == "." else POINT
    return NumberStyle(usual.decimal, usual.thousands if thousands is None else thousands)


def detect_style(columns: Iterable[Sequence[str]], delimiter: str = "") -> NumberStyle | None:
    """The style that reads the most cells, or None if no number has a point or a comma.

    Raises `FileError` if it cannot be told what 1,234 or 1.234 means.
    """
    numeric = [cells for cells in columns if mostly_numeric(cells) and _has_a_style(cells)]
    marked = {cell for cells in numeric for cell in cells if set(cell) & {*".,"}}
    read = {style: set(filter(style.is_number, marked)) for style in (POINT, COMMA)}
    best = max(read, key=lambda style: len(read[style]))
    disputed = read[POINT] & read[COMMA]
    grouped = {cell for cell in disputed if best.thousands in cell}
    evidence = len(read[best] - disputed)
    # An odd cell or two must not make the others a thousand times larger.
    needed = len(disputed) if best.decimal == delimiter else len(disputed) / 10
    doubtful = grouped if evidence < needed else set()
    # 1.234 is a decimal, except perhaps in the lands of the semicolon, or beside a bare 548.
    if not evidence and (delimiter == ";" or any(map(_pads_only_some, numeric))):
        doubtful = disputed
    if doubtful:
        raise FileError(
            f"'{min(doubtful)}' could be a decimal or a number with a thousands mark. "
            "Set 'decimal' to the file's decimal mark: '.' or ','.",
            "decimal",
        )
    return best if read[best] else None


def _has_a_style(cells: Sequence[str]) -> bool:
    """Addresses like 10.0.0.1 have none, although one of them may pass for a number."""
    numbers = list(filter(looks_numeric, cells))
    return any(sum(map(style.is_number, numbers)) > len(numbers) / 2 for style in (POINT, COMMA))


def _pads_only_some(cells: Sequence[str]) -> bool:
    """Whoever writes the decimal 1.710 with its zero would write 548 as 548.000."""
    is_padded = any("." in cell and cell.endswith("0") for cell in cells)
    return is_padded and any(cell.isdecimal() and cell != "0" for cell in cells)


def rounded_places(texts: Texts, numbers: Numbers) -> list[int]:
    """Where a float could not hold what was written: a long whole number, or 1e999."""
    if numbers.type == pa.int64():
        return []
    places = np.flatnonzero(np.abs(numbers.to_numpy(zero_copy_only=False)) >= 2**53)
    if not len(places):
        return []
    pairs = zip(texts.take(places).to_pylist(), numbers.take(places).to_pylist(), strict=True)
    return [int(place) for place, pair in zip(places, pairs, strict=True) if _is_rounded(*pair)]


def _is_rounded(text: str, number: float) -> bool:
    if math.isinf(number):
        return "inf" not in text.lower()
    digits = text.lstrip("-+0")
    return digits.isdecimal() and digits != f"{abs(number):.0f}"
