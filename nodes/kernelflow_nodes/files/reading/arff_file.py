"""The lines of an ARFF file, split into words as Weka splits them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kernelflow.extend import ColumnType, FileError, counted

# A comma counts as a space, and % starts a comment.
_WORD = re.compile(
    r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|([{}'"]|[^\x00- ,{}%'"]+)|%.*""", re.DOTALL
)
_NEEDS_CARE = re.compile(r"""[^!-~ \t\r\n]|[{}%'"?]""")
_ESCAPE = re.compile(r"\\(u001[eE]|[0-3][0-7]{2}|[0-7]{1,2}|.)")
_ESCAPED = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True)) | {"u001E": "\x1e", "u001e": "\x1e"}
_TYPES = dict.fromkeys(("numeric", "real", "integer"), ColumnType.NUMBER) | {
    "string": ColumnType.TEXT,
    "date": ColumnType.DATE,
}
ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"


class Brace(str):
    """Outside quotes, as opposed to a text that happens to be one."""

    __slots__ = ()


OPEN, CLOSE = Brace("{"), Brace("}")
# None stands for a missing value.
Words = list[str | None]


@dataclass(frozen=True)
class Attribute:
    name: str
    type: ColumnType
    # Those that a nominal attribute may have.
    values: tuple[str, ...] | None = None
    # A date's spelling, in the letters of Java's SimpleDateFormat.
    spelling: str = ISO_DATE


@dataclass(frozen=True)
class Instance:
    line: int
    # The attribute of each value. None if it has them all, in order.
    positions: list[int] | None
    values: Words
    weight: str | None


def line_error(line: int, fault: str) -> FileError:
    return FileError(f"Line {line} of the data {fault}", "path")


def split_lines(lines: Iterable[str]) -> Iterator[tuple[int, Words]]:
    """The words of each line that has any, with its number."""
    for number, line in enumerate(lines, 1):
        if _NEEDS_CARE.search(line):
            words = list(_words(line, number))
        else:
            words = [*line.replace(",", " ").split()]
        if words:
            yield number, words


def _words(line: str, number: int) -> Iterator[str | None]:
    for found in _WORD.finditer(line):
        bare = found[3]
        if bare in ("'", '"'):
            cure = "Close it, or put the value in the other kind of quotes."
            raise line_error(number, f"has a quote that is not closed. {cure}")
        if bare:
            yield {"?": None, "{": OPEN, "}": CLOSE}.get(bare, bare)
        elif found.lastindex:
            yield _ESCAPE.sub(_unescaped, found[found.lastindex])


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPED.get(code, code)


def read_attributes(lines: Iterator[tuple[int, Words]]) -> list[Attribute]:
    """Takes the lines up to @data."""
    attributes: list[Attribute] = []
    for number, (first, *rest) in lines:
        keyword = (first or "?").lower()
        if keyword == "@data" and attributes and not rest:
            return attributes
        if keyword == "@attribute" and len(rest) > 1:
            attributes.append(_attribute(number, ["?" if one is None else one for one in rest]))
        elif keyword != "@relation":
            raise line_error(
                number,
                f"has '{keyword[:40]}' where '@attribute NAME TYPE' or, alone after those, '@data' "
                "should be. Correct it or, for a table with delimiters, use the CSV Reader.",
            )
    raise FileError("The file ends before its line '@data'. Download or copy it again.", "path")


def _attribute(number: int, words: list[str]) -> Attribute:
    name, kind, *rest = words
    if kind is OPEN and rest and rest[-1] is CLOSE:
        return Attribute(name, ColumnType.TEXT, tuple(rest[:-1]))
    if kind.lower() == "relational":
        cure = "Flatten it in Weka, with the filter MultiInstanceToPropositional."
        raise line_error(number, f"makes each cell of '{name}' a table of its own. {cure}")
    # A range may follow a number's type, as in real[0,1].
    if (known := _TYPES.get(kind.lower().partition("[")[0])) is None:
        raise line_error(
            number,
            f"has '{kind[:40]}' where numeric, string, date or {{a,b}} should be, as the type of "
            f"'{name}'. Correct it, and put quotes around a name that has spaces.",
        )
    if known is ColumnType.DATE and len(rest) > 1:
        raise line_error(number, "has a date's spelling with spaces. Put it in quotes.")
    return Attribute(name, known, spelling=rest[0] if rest else ISO_DATE)


def read_instances(lines: Iterator[tuple[int, Words]], width: int) -> Iterator[Instance]:
    for number, words in lines:
        weight = None
        if len(words) > 3 and words[-3] is OPEN and words[-1] is CLOSE:
            weight, words = words[-2], words[:-3]
        is_sparse = words[0] is OPEN and words[-1] is CLOSE
        words = words[1:-1] if is_sparse else words
        if Brace in map(type, words):
            raise line_error(number, "has a stray brace. Pair it, or put the value in quotes.")
        if is_sparse:
            yield Instance(number, _positions(number, words, width), words[1::2], weight)
        elif len(words) == width:
            yield Instance(number, None, words, weight)
        else:
            raise line_error(
                number,
                f"has {counted(len(words), 'value')} for {counted(width, 'attribute')}. Write ? "
                "for a missing value, and put quotes around one that has a space, a comma or a %.",
            )


def _positions(number: int, words: Words, width: int) -> list[int]:
    numerals = [word or "" for word in words[::2]]
    positions = [int(one) for one in numerals if one.isdecimal() and len(one) < 10]
    if 2 * len(set(positions)) != len(words) or max(positions, default=0) >= width:
        raise line_error(
            number,
            f"should hold pairs such as {{0 1.5, 3 yes}}, each with another number from 0 to "
            f"{width - 1}. Correct it.",
        )
    return positions
