"""From a query as it is written to one statement with bound parameters."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np

from kernelflow.extend import NodeError
from kernelflow.extend.provisional import BoundText, as_text

# A variable's place, while the query is split up. No query can hold this character.
_MARK = "\0"
_QUOTED_NAME = r'"(?:[^"]|"")*+"|`[^`]*`'
_OWN_TOKENS = {
    "sqlite": r"(?P<own>\[[^]]*])|(?P<block>/\*.*?(?:\*/|\Z))",
    "postgresql": r"(?P<own>[eE]'(?:[^'\\]|\\.|'')*+'|(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag))",
}
_READING = ("select", "with", "values", "table")
# Other databases cannot be told to refuse changes, and their quoting is not known here.
_MAY_CHANGE = re.compile(
    r";|\\|(?<![a-z_])(insert|update|delete|merge|into|create|drop|alter|truncate|grant|revoke|deny"
    r"|exec|execute|call|commit)(?![a-z_])",
    re.IGNORECASE,
)


class _Token(NamedTuple):
    # space, word, text, variable or other.
    kind: str
    # For a text with variables, without its quotes.
    text: str
    variables: tuple[str, ...] = ()


@dataclass(frozen=True)
class Query:
    tokens: tuple[_Token, ...]
    values: Mapping[str, Any]
    backend: str

    @classmethod
    def parse(cls, written: str, backend: str) -> "Query":
        """Raises `NodeError` unless it is one statement that reads."""
        bound = written if isinstance(written, BoundText) else BoundText(written)
        if _MARK in bound:
            raise NodeError("The query holds a null character. Delete it.", "query")
        parts = bound.parts()
        tokens = list(_tokens(_MARK.join(parts[::2]), iter(parts[1::2]), backend))
        while tokens and (tokens[-1].kind == "space" or tokens[-1].text == ";"):
            tokens.pop()
        first = next((one for one in tokens if one.kind != "space" and one.text != "("), None)
        if first and first.kind == "variable":
            raise NodeError(
                "A variable can stand for a value, but not for SQL. Write the query here; a run "
                "can override the whole setting.",
                "query",
            )
        if not first or first.text.lower() not in _READING:
            raise NodeError("This node only reads. Begin the query with SELECT or WITH.", "query")
        if _Token("other", ";") in tokens:
            raise NodeError("The query has several statements. Keep one.", "query")
        return cls(tuple(tokens), bound.values, backend)

    def require_harmless(self) -> None:
        """For a database that is not known to refuse changes."""
        if found := _MAY_CHANGE.search("".join(token.text for token in self.tokens)):
            raise NodeError(
                f"With this database or driver, a query cannot hold '{found[0]}', even in quotes: "
                "it might change something. If it is part of a value, put that in a variable.",
                "query",
            )

    def statement(self, style: str | None) -> tuple[str, tuple[Any, ...] | dict[str, Any]]:
        """The text and the parameters in a driver's `paramstyle`, or without one, with NULLs."""
        # Drivers read % only if there are parameters.
        doubles = style in ("format", "pyformat") and any(one.variables for one in self.tokens)
        pieces, parameters, before = [], list[Any](), ""
        marks: dict[_Token, str] = {}
        for token in self.tokens:
            if not token.variables:
                pieces.append(token.text.replace("%", "%%") if doubles else token.text)
            else:
                # PostgreSQL must see that a variable in SELECT is the one in GROUP BY.
                if token not in marks or style in ("qmark", "format"):
                    first = len(parameters)
                    parameters += self._values_of(token)
                    places = range(first + 1, len(parameters) + 1)
                    marks[token] = ", ".join(_placeholder(style, place) for place in places)
                pieces.append(f"({marks[token]})" if before == "in" else f" {marks[token]} ")
            before = before if token.kind == "space" else token.text.lower()
        if style in ("named", "pyformat"):
            return "".join(pieces), {f"p{n}": value for n, value in enumerate(parameters, 1)}
        return "".join(pieces), tuple(parameters)

    def _values_of(self, token: _Token) -> list[Any]:
        if token.kind == "text":
            values = [self._plain(name, self.values[name]) for name in token.variables]
            if None in values:
                return [None]
            first, *rest = token.text.split(_MARK)
            return [first + "".join(as_text(v) + t for v, t in zip(values, rest, strict=True))]
        (name,) = token.variables
        value = self.values[name]
        items = value if isinstance(value, list | tuple) else [value]
        if not items and self.backend != "sqlite":
            raise NodeError(f"The list '{name}' is empty, which SQL has no way to say.", "query")
        return [self._plain(name, item) for item in items]

    def _plain(self, name: str, value: Any) -> Any:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        if isinstance(value, Mapping | list | tuple):
            raise NodeError(
                f"'{name}' must be a single value here. A list of them goes without quotes, as in "
                f"IN ${{{name}}}.",
                "query",
            )
        if isinstance(value, date) and self.backend == "sqlite":
            return str(value)
        return float(value) if isinstance(value, float) else value


def _placeholder(style: str | None, place: int) -> str:
    return {
        None: "NULL",
        "qmark": "?",
        "format": "%s",
        "pyformat": f"%(p{place})s",
        "named": f":p{place}",
        "numeric": f":{place}",
        "numeric_dollar": f"${place}",
    }[style]


def _tokens(sql: str, names: Iterator[str], backend: str) -> Iterator[_Token]:
    pattern = re.compile(
        _OWN_TOKENS.get(backend, "(?P<own>(?!))")
        + rf"|(?P<name>{_QUOTED_NAME})|(?P<space>\s+|--[^\r\n]*)|(?P<nested>/\*)"
        + rf"|(?P<text>'(?:[^']|'')*+')|(?P<word>\w[\w$]*)|(?P<variable>{_MARK})|(?P<other>.)",
        re.DOTALL,
    )
    position = 0
    while match := pattern.match(sql, position):
        kind = str(match.lastgroup)
        position = _end_of_comment(sql, position) if kind == "nested" else match.end()
        text = sql[match.start() : position]
        variables = tuple(next(names) for _ in range(text.count(_MARK)))
        if kind in ("space", "block", "nested"):
            yield _Token("space", text.replace(_MARK, ""))
        elif kind in ("own", "name") and variables:
            raise NodeError(
                f"'{variables[0]}' is sent as a value, so it cannot be part of a name, nor of a "
                "text in other than plain 'single quotes'.",
                "query",
            )
        elif kind == "other" and text in "'\"":
            line = sql.count("\n", 0, position) + 1
            raise NodeError(f"The quote {text} on line {line} is not closed. Close it.", "query")
        elif kind == "text" and variables:
            yield _Token(kind, text[1:-1].replace("''", "'"), variables)
        else:
            yield _Token(kind, text, variables)


def _end_of_comment(sql: str, start: int) -> int:
    depth = 0
    for match in re.compile(r"/\*|\*/").finditer(sql, start):
        depth += 1 if match[0] == "/*" else -1
        if not depth:
            return match.end()
    raise NodeError("A comment is not closed. End it with */.", "query")
