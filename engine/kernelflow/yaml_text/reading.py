"""Text to plain values, each with its place in the text. No tag builds an object."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml

from kernelflow.yaml_text.scalars import read_scalar

MAX_DEPTH = 100
# Both count an alias as all that it stands for.
MAX_VALUES = 500_000
MAX_CHARACTERS = 10_000_000
_TOO_DEEP = f"Values are nested more than {MAX_DEPTH} deep. Flatten them."
_NO_BREAK = "This line has a no-break space, as web pages use. Type a plain space instead."
_TEXT_TAG = "tag:yaml.org,2002:str"


class YamlError(ValueError):
    """The text is not YAML that we read."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


@dataclass(slots=True)
class Located:
    """A value and the span of text that it came from."""

    value: Any
    start: int
    end: int
    line: int
    flow: bool = False
    # The entries of a mapping, or the items of a list under "0", "1", …
    children: dict[str, "Located"] = field(default_factory=dict)
    key: "Located | None" = None

    def line_of(self, *path: str) -> int:
        """The line of the deepest part of `path` that the text has."""
        if path and path[0] in self.children:
            return self.children[path[0]].line_of(*path[1:])
        return (self.key or self).line


def read_yaml(text: str) -> Any:
    """The plain value that `text` holds."""
    return locate_yaml(text).value


def locate_yaml(text: str) -> Located:
    """Like `read_yaml`, with the place of every part."""
    try:
        return _Reader(text).document()
    except yaml.MarkedYAMLError as error:
        raise _explained(error, text) from error
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise YamlError(
            "This line holds a control character. Delete it, or save as UTF-8.", line
        ) from error


def _explained(error: yaml.MarkedYAMLError, text: str) -> YamlError:
    if "nesting depth" in str(error.problem):  # Some builds of the parser notice it first.
        return YamlError(_TOO_DEEP, error.problem_mark.line + 1 if error.problem_mark else 1)
    # An unclosed bracket or quote is noticed lines later; the fault is where it opened.
    unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
    mark = error.context_mark if unclosed else error.problem_mark
    number = mark.line if mark else 0
    line = "".join(text.split("\n")[number : number + 1])
    if re.match(r" *\t", line):
        cure = "Indent with spaces, not tabs."
    elif line.startswith("```"):
        cure = "Remove the lines of backticks around the workflow."
    elif "\xa0" in text:
        number = text[: text.index("\xa0")].count("\n")
        cure = _NO_BREAK
    elif re.match(r"[^{\[,]*+.+[^'\"]\$\{", line):
        cure = "Inside { } or [ ], put a variable in quotes: '${name}'."
    elif "Unicode character escape" in str(error.problem):
        cure = "Write the character itself, in place of its code."
    elif "escape" in str(error.problem) or "hexdecimal" in str(error.problem):
        cure = "Put text with backslashes in 'single quotes'."
    else:
        cure = "Check the indentation, the colons, and that brackets and quotes are closed."
    return YamlError(f"This is not valid YAML: {error.problem}. {cure}", number + 1)


class _Anchored(NamedTuple):
    value: Any
    values: int
    characters: int
    depth: int


class _Reader:
    """Builds values from the parser's events, which keeps nesting and aliases within limits."""

    def __init__(self, text: str) -> None:
        self._events = yaml.parse(text, Loader=yaml.CBaseLoader)
        self._anchors: dict[str, _Anchored] = {}
        self._values = self._characters = self._deepest = 0

    def document(self) -> Located:
        root = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                found = self._value(event, depth=0)
                if root is not None and found.value is not None:
                    raise YamlError("A second document starts here. Remove '---'.", found.line)
                root = root or found
        return root or Located(None, 0, 0, 1)

    def _value(self, event: Any, depth: int) -> Located:
        start = event.start_mark
        found = Located(None, start.index, event.end_mark.index, start.line + 1)
        if isinstance(event, yaml.AliasEvent):
            found.value = self._alias(event.anchor, depth, found.line)
            return found
        if event.tag not in (None, _TEXT_TAG):
            raise YamlError(f"Tags such as '{event.tag}' are not read. Remove it.", found.line)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = depth
        self._grow(1, len(getattr(event, "value", "")), depth, found.line)
        if isinstance(event, yaml.ScalarEvent):
            found.value = event.value if event.style or event.tag else read_scalar(event.value)
        else:
            self._fill(found, event, depth)
        if event.anchor:
            size = (self._values - values, self._characters - characters, self._deepest - depth)
            self._anchors[event.anchor] = _Anchored(found.value, *size)
        self._deepest = max(self._deepest, deepest)
        return found

    def _alias(self, anchor: str | None, depth: int, line: int) -> Any:
        if anchor not in self._anchors:
            raise YamlError(f"'*{anchor}' has no '&{anchor}' before it. Quote it if text.", line)
        anchored = self._anchors[anchor]
        self._grow(anchored.values, anchored.characters, depth + anchored.depth, line)
        return anchored.value

    def _grow(self, values: int, characters: int, depth: int, line: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise YamlError(_TOO_DEEP, line)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise YamlError(
                f"With its aliases written out, this holds more than {MAX_VALUES:,} values or "
                f"{MAX_CHARACTERS:,} characters. Use fewer aliases, and keep data in a file.",
                line,
            )

    def _fill(self, found: Located, opening: Any, depth: int) -> None:
        is_mapping = isinstance(opening, yaml.MappingStartEvent)
        found.flow = bool(opening.flow_style)
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            if is_mapping:
                key = self._key(event, found)
                self._characters += len(key.value)
                child = found.children[key.value] = self._value(next(self._events), depth + 1)
                child.key = key
            else:
                child = found.children[str(len(found.children))] = self._value(event, depth + 1)
            found.end = child.end
        if found.flow and event.end_mark:
            found.end = event.end_mark.index
        values = {name: child.value for name, child in found.children.items()}
        found.value = _merged(values) if is_mapping else list(values.values())

    def _key(self, event: Any, mapping: Located) -> Located:
        start, end = event.start_mark, event.end_mark
        line = start.line + 1
        if not isinstance(event, yaml.ScalarEvent):
            raise YamlError("A key must be a plain name. Put it in quotes.", line)
        if event.value.startswith("\xa0") and not event.style:
            raise YamlError(_NO_BREAK, line)
        if event.value in mapping.children:
            first = mapping.line_of(event.value)
            raise YamlError(
                f"'{event.value}' is repeated; it is on line {first} too. Rename or remove one.",
                line,
            )
        return Located(event.value, start.index, end.index, line)


def _merged(entries: dict[str, Any]) -> dict[str, Any]:
    """Honour `<<: *defaults` and `<<: [*first, *second]`, where the first wins."""
    given = entries.get("<<")
    sources = given if isinstance(given, list) else [given]
    if not all(isinstance(source, dict) for source in sources):
        return entries
    entries.pop("<<")
    return {key: value for one in [*reversed(sources), entries] for key, value in one.items()}
