"""What the text in a cell means: a number, in one country's spelling or another's, or nothing."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from kernelflow.extend import Context, FileError
from kernelflow_nodes.cells_by_type import Cells
from kernelflow_nodes.files.reading.scanning import Texts
from kernelflow_nodes.whole_numbers import LAST_EXACT

Numbers: TypeAlias = pa.Array | pa.ChunkedArray
# A column's cells without an index, which would take pandas longer than reading a short one.
Values: TypeAlias = NDArray[Any] | ExtensionArray

# The first few mean nothing else, while the others may well be labels.
CLEAR_MARKS = ("NA", "N/A", "n/a", "NaN", "nan", "NAN", "NULL", "null", "<NA>", "#N/A", "?")
MISSING_MARKS = (*CLEAR_MARKS, "na", "None", "-")
# These group thousands and mean nothing else, so that they need no setting.
_NEUTRAL_GROUPING = " \u00a0\u202f'’"
_DIGITS = f"[0-9.,{_NEUTRAL_GROUPING}]*[0-9]"
_ANY_NUMBER = re.compile(rf"[-+−]?({_DIGITS}\.?(e[-+]?[0-9]+)?|inf)", re.IGNORECASE)
_CODE = re.compile(r"0[0-9]+|(-?[0-9]{19,})(\.0)?")
_LABEL = re.compile(r"(?=.*[0-9])(?=.*[A-Z]).+")
_WITH_UNIT = re.compile(r"[-+]?[0-9.,]+\s?([^\s0-9]+)")
WITH_GAPS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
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

    def numbers_among(self, texts: Iterable[str]) -> list[str]:
        return list(filter(self._pattern.fullmatch, texts))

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
# For formats that spell numbers in one way only.
PLAIN = NumberStyle(".", "")


def _plain_numbers(texts: Texts) -> Numbers | None:
    """By a cast, which is many times faster than matching a pattern."""
    try:
        # A cast that fails costs far more than one that works, so the first cells go ahead.
        if len(texts) > 1000:
            pc.cast(texts[:20], pa.float64())
        numbers = pc.cast(texts, pa.float64())
    except pa.ArrowInvalid:
        return None
    numbers = numbers.combine_chunks() if isinstance(numbers, pa.ChunkedArray) else numbers
    floats = numbers.to_numpy(zero_copy_only=False)
    if _are_large(floats).any():
        # As pandas writes ids once their column has had a gap.
        texts = pc.replace_substring_regex(texts, r"\.0*$", "")
    has_decimals = (np.trunc(floats[:20]) < floats[:20]).any()
    if not has_decimals and _all_digits(texts[:20]) and _all_digits(texts):
        for whole in WITH_GAPS:
            with suppress(pa.ArrowInvalid):  # Beyond 64 bits.
                return pc.cast(pc.ascii_ltrim(texts, "+"), whole)
    return None if np.count_nonzero(np.isnan(floats)) > numbers.null_count else numbers


def _are_large(floats: NDArray[np.float64]) -> NDArray[np.bool_]:
    return (floats >= LAST_EXACT) | (floats <= -LAST_EXACT)


def number_values(numbers: Numbers) -> Values:
    """Whole numbers stay whole beside a missing cell."""
    cells: Values
    if numbers.null_count and numbers.type in WITH_GAPS:
        cells = numbers.to_pandas(types_mapper=WITH_GAPS.get).array
    else:
        cells = np.require(numbers.to_numpy(zero_copy_only=False), requirements="W")
    return cells


def exact_numbers(context: Context, name: str, texts: Texts) -> Cells:
    """From texts that are all plain numbers, with a warning if one does not survive."""
    numbers = PLAIN.parse(texts)
    assert numbers is not None
    if rounded := rounded_places(texts, numbers):
        context.warn(
            f"Column '{name}' has {texts[rounded[0]].as_py()[:60]}, which was read as "
            f"{numbers[rounded[0]].as_py()!r}. If it is an id, store it as text."
        )
    return pd.Series(number_values(numbers))


def _all_digits(texts: Texts) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(pc.ascii_ltrim(texts, "-+")), min_count=0).as_py())


def looks_numeric(text: str) -> bool:
    """Whether the text could be a number in some style."""
    return _ANY_NUMBER.fullmatch(text) is not None


def is_number(text: str) -> bool:
    """Whether it is one in either of the usual styles."""
    return POINT.is_number(text) or COMMA.is_number(text)


def is_word(text: str) -> bool:
    return bool(text) and text not in MISSING_MARKS and not looks_numeric(text)


def mostly_numeric(texts: Sequence[str]) -> bool:
    return _mostly(_ANY_NUMBER.fullmatch, texts)


def _mostly(fits: Callable[[str], object], texts: Sequence[str]) -> bool:
    """Whether over half of the texts fit. It looks at no more than it must."""
    half = len(texts) // 2
    return next(islice(filter(fits, texts), half, None), None) is not None


def is_amount(text: str) -> bool:
    """Whether it is a number, perhaps dressed up: $5, 5%, 39.1 mm, <0.5, (12.50) or 12.50-."""
    # Dates, addresses and version numbers repeat their point.
    return (looks_numeric(text) or _AMOUNT.fullmatch(text) is not None) and text.count(".") < 2


def is_measurement(text: str) -> bool:
    """An amount, but not one whose digits are grouped like a telephone number's."""
    digits = re.search(f"[0-9]({_DIGITS})?", text) if is_amount(text) else None
    return digits is not None and (is_number(digits[0]) or " " not in digits[0])


def are_labels(texts: Sequence[str], fewest: int) -> bool:
    """Whether the whole numbers among them are like the others: 48213 like QX 7731 or 12 Elm.

    That takes so many different ones, which no two units would explain.
    """
    others = {text for text in texts if not text.isdecimal()}
    labels = [text for text in others if _LABEL.fullmatch(text) and not looks_numeric(text)]
    if len(labels) < max(fewest, len(others) / 2) or any(map(_is_decimal, others)):
        return False
    units = [found[1] for text in labels if (found := _WITH_UNIT.fullmatch(text))]
    return len(set(units)) > 2 or len(labels) - len(units) >= fewest


def _is_decimal(text: str) -> bool:
    return looks_numeric(text) and bool(set(text) & {*".,"})


def is_code(text: str) -> bool:
    """Digits that a number would change: the postcode 01234, or an id too long for an integer."""
    if not (found := _CODE.fullmatch(text)):
        return False
    return not found[1] or len(found[1]) > 20 or not -(2**63) <= int(found[1]) < 2**64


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
    marked = {cell for cells in numeric for cell in cells if "." in cell or "," in cell}
    read = {style: set(style.numbers_among(marked)) for style in (POINT, COMMA)}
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
    numbers = list(filter(_ANY_NUMBER.fullmatch, cells))
    return any(_mostly(style.is_number, numbers) for style in (POINT, COMMA))


def _pads_only_some(cells: Sequence[str]) -> bool:
    """Whoever writes the decimal 1.710 with its zero would write 548 as 548.000."""
    is_padded = any("." in cell and cell.endswith("0") for cell in cells)
    return is_padded and any(cell.isdecimal() and cell != "0" for cell in cells)


def rounded_places(texts: Texts, numbers: Numbers) -> list[int]:
    """Where a float could not hold what was written: a long whole number, 1e999 or 1e-400."""
    if pa.types.is_integer(numbers.type):
        return []
    floats = numbers.to_numpy(zero_copy_only=False)
    zeros, large = np.flatnonzero(floats == 0), np.flatnonzero(_are_large(floats))
    if len(zeros):
        lengths = pc.binary_length(texts).to_numpy(zero_copy_only=False)
        zeros = zeros[lengths[zeros] >= len("1e-400")]
    if not len(zeros) + len(large):
        return []
    is_lost = pc.match_substring_regex(texts.take(zeros), "^[^eE]*[1-9]")
    pairs = zip(large.tolist(), texts.take(large).to_pylist(), strict=True)
    rounded = [place for place, text in pairs if _is_rounded(text, abs(floats[place]))]
    return sorted(rounded + zeros[is_lost.to_numpy(zero_copy_only=False)].tolist())


def _is_rounded(text: str, size: float) -> bool:
    if math.isinf(size):
        return "inf" not in text.lower()
    digits = re.sub(rf"[.,]0{{0,2}}$|[.,{_NEUTRAL_GROUPING}](?=\d{{3}}\b)", "", text.lstrip("-+0"))
    return digits.isdecimal() and digits != f"{size:.0f}"
