"""Text to plain values, each with its place in the text. No tag builds an object."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from kernelflow.yaml_text.scalars import read_scalar

MAX_DEPTH = 100
MAX_VALUES = 1_000_000
_TEXT_TAG = "tag:yaml.org,2002:str"


class YamlError(ValueError):
    """The text is not YAML that we read."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


@dataclass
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
        raise YamlError("This line holds a control character. Delete it.", line) from error


def _explained(error: yaml.MarkedYAMLError, text: str) -> YamlError:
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
        cure = "This line has a no-break space, as web pages use. Type a plain space instead."
    elif re.search(r"[{\[,].*[^'\"]\$\{", line):
        cure = "Inside { } or [ ], put a variable in quotes: '${name}'."
    elif "escape" in str(error.problem) or "hexdecimal" in str(error.problem):
        cure = "Put text with backslashes in 'single quotes'."
    else:
        cure = "Check the indentation, the colons, and that brackets and quotes are closed."
    return YamlError(f"This is not valid YAML: {error.problem}. {cure}", number + 1)


class _Reader:
    """Builds values from the parser's events, which keeps nesting and aliases within limits."""

    def __init__(self, text: str) -> None:
        self._events = yaml.parse(text, Loader=yaml.CBaseLoader)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0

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
        count_before = self._count
        self._count += 1
        if depth > MAX_DEPTH:
            raise YamlError(f"Values are nested more than {MAX_DEPTH} deep.", found.line)
        if isinstance(event, yaml.AliasEvent):
            return replace(found, value=self._alias(event.anchor, found.line))
        if event.tag not in (None, _TEXT_TAG):
            raise YamlError(f"Tags such as '{event.tag}' are not read. Remove it.", found.line)
        if isinstance(event, yaml.ScalarEvent):
            found.value = event.value if event.style or event.tag else read_scalar(event.value)
        else:
            self._fill(found, event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (found.value, self._count - count_before)
        return found

    def _alias(self, anchor: str | None, line: int) -> Any:
        if anchor not in self._anchors:
            raise YamlError(f"'*{anchor}' has no '&{anchor}' before it. Quote it if text.", line)
        value, count = self._anchors[anchor]
        self._count += count
        if self._count > MAX_VALUES:
            raise YamlError(f"Aliases expand to more than {MAX_VALUES:,} values.", line)
        return value

    def _fill(self, found: Located, opening: Any, depth: int) -> None:
        is_mapping = isinstance(opening, yaml.MappingStartEvent)
        found.flow = bool(opening.flow_style)
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            if is_mapping:
                key = self._key(event, found)
                child = replace(self._value(next(self._events), depth + 1), key=key)
                found.children[key.value] = child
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
        if event.value in mapping.children:
            first = mapping.line_of(event.value)
            raise YamlError(
                f"'{event.value}' is repeated; it is on line {first} too. Rename or remove one.",
                line,
            )
        return Located(event.value, start.index, end.index, line)


def _merged(entries: dict[str, Any]) -> dict[str, Any]:
    """Honour `<<: *defaults`."""
    if isinstance(entries.get("<<"), dict):
        return {**entries.pop("<<"), **entries}
    return entries
