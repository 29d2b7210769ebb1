"""What an unquoted word means: `1e-3` is a number; `no`, `007` and `2024-01-31` are text."""

import re
from typing import Self

INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99}|[1-9][0-9]{0,2}(_[0-9]{3}){1,9})\Z")
DECIMAL = re.compile(
    r"[-+]?((\.[0-9]+|[0-9]+\.[0-9]*)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.(?i:inf|nan))\Z"
)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


class TypedNumber(float):
    """A decimal that remembers its spelling, so that `1e-5` is not saved back as `1.0e-05`."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text.replace(".", "") if text[-1].isalpha() else text)
        number.text = text
        return number

    def __getnewargs__(self) -> tuple[str]:  # type: ignore[override]
        return (self.text,)

    def __str__(self) -> str:
        return self.text


def read_scalar(text: str) -> object:
    """The value of an unquoted word."""
    if INTEGER.match(text):
        return int(text)
    if DECIMAL.match(text):
        return TypedNumber(text)
    return _WORDS.get(text.lower(), text)


def as_text(value: object) -> str:
    """A scalar as it was typed, for where text was meant: a column may be called 2020."""
    return str(value).lower() if isinstance(value, bool) else str(value)
