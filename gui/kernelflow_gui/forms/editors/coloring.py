"""Colours for code: its comments, texts, numbers and keywords."""

import keyword
import re
from typing import NamedTuple

from PyQt6.QtGui import QColor, QSyntaxHighlighter, QTextDocument

from kernelflow_gui.theme import current_theme


class _Syntax(NamedTuple):
    comment: str
    # Each opens a text, and closes it.
    quotes: tuple[str, ...]
    # Those of them whose text may go on over several lines.
    long_quotes: tuple[str, ...]
    keywords: str
    # What a text is made of, piece by piece.
    inside: str = "."


_SQL_WORDS = (
    "all|and|as|asc|between|by|case|cast|cross|desc|distinct|else|end|except|exists|from|full|"
    "group|having|in|inner|intersect|is|join|left|like|limit|not|null|offset|on|or|order|outer|"
    "over|partition|right|select|then|union|using|when|where|with"
)
_SYNTAXES = {
    "python": _Syntax("#", ('"', "'"), ('"""', "'''"), "|".join(keyword.kwlist), r"\\.|[^\\]"),
    "sql": _Syntax("--", ('"',), ("'",), f"(?i:{_SQL_WORDS})"),
    "rules": _Syntax("//", ('"',), (), "AND|OR|XOR|NOT|IN|LIKE|MATCHES|MISSING|TRUE|FALSE"),
}
# In the light theme, and in the dark.
_COLORS = {
    "keyword": ("#7a3ec8", "#c79bff"),
    "text": ("#15733b", "#8fd694"),
    "number": ("#a85c00", "#f2b445"),
}


class Coloring(QSyntaxHighlighter):
    """A line's state is the place in `long_quotes` of the text that it leaves open, or -1."""

    def __init__(self, document: QTextDocument | None, language: str) -> None:
        super().__init__(document)
        self._syntax = _SYNTAXES.get(language)

    def highlightBlock(self, text: str | None) -> None:
        self.setCurrentBlockState(-1)
        if (syntax := self._syntax) is None:
            return
        line, place = text or "", 0
        if (state := self.previousBlockState()) >= 0:
            place = self._color_text(syntax, line, 0, 0, syntax.long_quotes[state])
        quotes = "|".join(syntax.long_quotes + syntax.quotes)
        token = re.compile(
            rf"(?P<comment>{syntax.comment}.*)|(?P<text>{quotes})"
            rf"|\b(?P<keyword>{syntax.keywords})\b|(?P<number>\b\d[\w.]*)"
        )
        while found := token.search(line, place):
            if found.lastgroup == "text":
                place = self._color_text(syntax, line, *found.span(), found[0])
            else:
                place = found.end()
                self._color(line, *found.span(), str(found.lastgroup))

    def _color_text(self, syntax: _Syntax, line: str, start: int, inside: int, quote: str) -> int:
        """Gives where the text ends."""
        closed = re.compile(f"(?:{syntax.inside})*?{quote}").match(line, inside)
        if not closed and quote in syntax.long_quotes:
            self.setCurrentBlockState(syntax.long_quotes.index(quote))
        end = closed.end() if closed else len(line)
        self._color(line, start, end, "text")
        return end

    def _color(self, line: str, start: int, end: int, kind: str) -> None:
        theme = current_theme()
        color = _COLORS[kind][theme.dark] if kind in _COLORS else theme.muted
        self.setFormat(_units(line[:start]), _units(line[start:end]), QColor(color))


def _units(text: str) -> int:
    """Qt counts in UTF-16, where an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
