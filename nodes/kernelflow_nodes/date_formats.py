"""Dates in a format such as %d.%m.%Y.

The codes are strptime's. That itself would take month names in the computer's language, and split
2024111 wherever it could; pandas would also read "now" as the present time.
"""

import re
from functools import cache

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow_nodes.cells_by_type import Cells, as_dates

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: str(number)
    for number, name in enumerate(_MONTHS.split(), 1)
    for spelling in (name, name[:3])
} | {"sept": "9"}
_SHORT_NUMBER = "[0-9]{1,2}"
# What each code stands for, and how that is spelt.
_CODES = {
    "%Y": ("year", "[0-9]{4}"),
    "%y": ("year", "[0-9]{2}"),
    "%m": ("month", _SHORT_NUMBER),
    **dict.fromkeys(("%b", "%B"), ("month", "|".join(_MONTH_NUMBERS))),
    "%d": ("day", _SHORT_NUMBER),
    **dict.fromkeys(("%a", "%A"), ("weekday", "[a-z]+")),
    "%H": ("hour", _SHORT_NUMBER),
    "%I": ("hour", "1[0-2]|0?[1-9]"),
    "%p": ("half", "[ap]m"),
    "%M": ("minute", "[0-9]{2}"),
    "%S": ("second", "[0-9]{2}"),
    "%f": ("fraction", "[0-9]{1,9}"),
    "%z": ("zone", "z|[-+][0-9]{2}(?::?[0-9]{2})?"),
}
_DIGITS = ("%Y", "%y", "%m", "%d", "%H", "%I", "%M", "%S", "%f")
_DEFAULTS = {"day": "1", "hour": "0", "minute": "00", "second": "00", "fraction": "0", "zone": ""}
# As in POSIX, two digits stand for a year from 1969 to 2068.
_FIRST_SHORT_YEAR = "69"


def checked_format(date_format: str | None) -> str | None:
    """Raises `ValueError` at a format that would misread dates."""
    if date_format is None:
        return None
    codes = [piece for piece in _pieces(date_format) if piece.startswith("%")]
    if unknown := [code for code in codes if code not in _CODES]:
        raise ValueError(f"A date format cannot have {unknown[0]}. It takes {' '.join(_CODES)}.")
    parts = [_CODES[code][0] for code in codes]
    if not {"year", "month"} <= set(parts) or len(set(parts)) < len(parts):
        raise ValueError(
            "A date format needs the year and the month, and no part twice. Write it like "
            "%d.%m.%Y %H:%M, where %m is the month and %M the minute."
        )
    if ("%I" in codes) != ("%p" in codes):
        raise ValueError("Write the hour as %I with %p for AM or PM, or as %H without.")
    if date_format.strip().startswith("%Y-%d-%m"):
        raise ValueError("Dates such as 2024-01-02 are always read month first. Write %Y-%m-%d.")
    return date_format


def dates_in_format(texts: Cells, date_format: str | None) -> Cells:
    """Missing where a text is a date neither in this format nor like 2024-12-31."""
    return as_dates(texts if date_format is None else _respelt(texts, date_format).fillna(texts))


def is_spelt_in(text: str, date_format: str) -> bool:
    """A quick look at one text, which may still be no date, such as 31.02.2024."""
    return re.match(_as_regex(date_format), text) is not None


def _respelt(texts: Cells, date_format: str) -> Cells:
    """Like 2024-12-31, and missing where a text is not of that format."""
    found = pc.extract_regex(pa.array(texts.astype("str")), _as_regex(date_format))
    parts = pa.Table.from_struct_array(found).to_pandas().astype("str").set_axis(texts.index)
    parts = parts.assign(**{name: text for name, text in _DEFAULTS.items() if name not in parts})
    year, month, hour = parts["year"], parts["month"], parts["hour"]
    if "%y" in date_format:
        year = ("19" + year).where(year >= _FIRST_SHORT_YEAR, "20" + year)
    if "%m" not in date_format:
        month = month.str.lower().map(_MONTH_NUMBERS).astype("str")
    if "half" in parts:
        hours = hour.astype(float) % 12 + 12 * parts["half"].str.lower().eq("pm")
        hour = hours.astype("Int64").astype("str")
    time = hour + ":" + parts["minute"] + ":" + parts["second"] + "." + parts["fraction"]
    whole: Cells = year + "-" + month + "-" + parts["day"] + " " + time + parts["zone"].str.upper()
    return whole


def example_in(date_format: str | None) -> str:
    return pd.Timestamp("2024-12-31 17:45Z").strftime(date_format or "%Y-%m-%d")


def _pieces(date_format: str) -> list[str]:
    return re.findall(r"%.?|\s+|.", date_format.strip())


@cache
def _as_regex(date_format: str) -> str:
    pieces, regex = ["", *_pieces(date_format), ""], ""
    for before, piece, after in zip(pieces, pieces[1:], pieces[2:], strict=False):
        if piece not in _CODES:
            regex += "[ \t\xa0\u202f]+" if piece.isspace() else re.escape(piece)
            continue
        part, spelling = _CODES[piece]
        if before in _DIGITS or after in _DIGITS:
            # With nothing between two numbers, only their lengths tell them apart.
            spelling = spelling.replace("{1,2}", "{2}").replace("0?", "0")
        regex += f"(?P<{part}>{spelling})"
    return rf"(?i)^\s*{regex}\s*$"
