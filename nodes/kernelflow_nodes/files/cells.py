"""What the text in a cell means: a number, in one country's spelling or another's, or nothing."""

import re
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

MISSING_MARKS = ("NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null", "None", "#N/A", "?", "-")
# These group thousands and mean nothing else, so that they need no setting.
_NEUTRAL_GROUPING = " \u00a0\u202f'’"


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    thousands: str = ""

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        point, marks = re.escape(self.decimal), re.escape(self.thousands + _NEUTRAL_GROUPING)
        whole = f"([0-9]+|[1-9][0-9]{{0,2}}([{marks}][0-9]{{3}})+)"
        finite = f"({whole}({point}[0-9]*)?|{point}[0-9]+)(e[-+]?[0-9]+)?"
        return re.compile(f"[-+−]?({finite}|inf|infinity)", re.IGNORECASE)

    def is_number(self, text: str) -> bool:
        return self._pattern.fullmatch(text) is not None

    def parse(self, texts: pa.Array) -> pa.Array | None:
        """Exact integers if all are whole, else floats; None if any text is not a number."""
        if self.decimal == "." and (numbers := _cast(texts)) is not None:
            return numbers
        spelt_well = pc.match_substring_regex(texts, f"(?i)^(?:{self._pattern.pattern})$")
        if not pc.all(spelt_well, min_count=0).as_py():
            return None
        marks = re.escape(self.thousands + _NEUTRAL_GROUPING).replace("\\ ", " ")
        plain = pc.replace_substring_regex(texts, f"[{marks}]|^\\+", "")
        return _cast(pc.replace_substring(pc.replace_substring(plain, self.decimal, "."), "−", "-"))


def _cast(texts: pa.Array) -> pa.Array | None:
    # A cast that fails costs far more than one that works, so the first cells pick the type.
    whole = all(text.lstrip("-").isdigit() for text in texts[:20].drop_null().to_pylist())
    for kind in (pa.int64(), pa.float64())[0 if whole else 1 :]:
        try:
            return pc.cast(texts, kind)
        except pa.ArrowInvalid:
            continue
    return None


# Plain spellings come first, and win where another reads the same cells.
STYLES = (NumberStyle("."), NumberStyle(","), NumberStyle(".", ","), NumberStyle(",", "."))
_ANY_NUMBER = re.compile(r"[-+−]?([0-9.,' ’\u00a0\u202f]*[0-9]\.?(e[-+]?[0-9]+)?|inf)", re.I)
_CODE = re.compile(r"0[0-9]+|-?[0-9]{19,}")
_WITH_UNIT = re.compile(
    r"[-+]?[$€£¥] ?[-+]?[0-9.,' ]+|[-+]?[0-9.,' ]+(\s?[%$€£¥]|\s[a-zA-Zµ°]{1,3})"
)


def looks_numeric(text: str) -> bool:
    """Whether the text could be a number in some style."""
    return _ANY_NUMBER.fullmatch(text) is not None


def is_code(text: str) -> bool:
    """Digits that a number would change: the postcode 01234, or an id too long for an integer."""
    return _CODE.fullmatch(text) is not None


def has_unit(text: str) -> bool:
    """Whether the text is an amount of money, a percentage, or a measure such as 39.1 mm."""
    return _WITH_UNIT.fullmatch(text) is not None
