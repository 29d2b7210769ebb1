"""`${name}` in settings."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from kernelflow.errors import NodeError, suggest
from kernelflow.yaml_text.reading import MAX_DEPTH
from kernelflow.yaml_text.scalars import as_text

MAX_EXPANSION = 1_000_000
# An even number of dollars is the literal text, with half as many.
_REFERENCE = re.compile(r"(?<!\$)(\$++)\{([^{}]*+)\}")


class BoundText(str):
    """A text as it is written, and apart from it the values of its references."""

    values: Mapping[str, Any]

    def __new__(cls, text: str, values: Mapping[str, Any] | None = None) -> Self:
        bound = super().__new__(cls, text)
        bound.values = values or {}
        return bound

    def parts(self) -> list[str]:
        """Plain text and the name of a variable by turns, with text first and last."""
        parts, end = [""], 0
        for match in _REFERENCE.finditer(self):
            dollars, is_reference = divmod(len(match[1]), 2)
            parts[-1] += self[end : match.start()] + "$" * dollars
            if is_reference:
                parts += [match[2], ""]
            else:
                parts[-1] += f"{{{match[2]}}}"
            end = match.end()
        parts[-1] += self[end:]
        return parts


def bind(text: str, variables: Mapping[str, Any]) -> BoundText:
    return BoundText(text, {name: _look_up(name, variables) for name in _uses(text)})


def substitute(value: Any, variables: Mapping[str, Any]) -> Any:
    """Replace references, once. A text that is just one reference takes the variable's type."""
    uses = Counter(_uses(value))
    if sum(_size(_look_up(name, variables)) * uses[name] for name in uses) > MAX_EXPANSION:
        raise NodeError(
            f"The variables in this setting come to more than {MAX_EXPANSION:,} characters, or "
            f"nest more than {MAX_DEPTH} deep. Use fewer, and keep data in a file."
        )
    return _substituted(value, variables)


def _size(value: Any, depth: int = 0) -> float:
    """Roughly its length as text. Passed down through components, a value can multiply."""
    if depth > MAX_DEPTH:
        return math.inf
    if isinstance(value, Mapping):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        return 1 + sum(_size(item, depth + 1) for item in value)
    return 1 + len(str(value))


def _substituted(value: Any, variables: Mapping[str, Any]) -> Any:
    if isinstance(value, Mapping):
        return {
            _fill(str(key), variables): _substituted(item, variables) for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_substituted(item, variables) for item in value]
    if not isinstance(value, str):
        return value
    name = bound_variable(value)
    return _fill(value, variables) if name is None else _look_up(name, variables)


def reference(name: str) -> str:
    return f"${{{name}}}"


def rewrite(value: Any, written: Callable[[str], Any]) -> Any:
    """Put `written(name)` in place of each reference. All else stays as it is written."""

    def replacement(match: re.Match[str]) -> str:
        is_reference = len(match[1]) % 2
        return match[1][1:] + as_text(written(match[2])) if is_reference else match[0]

    if isinstance(value, Mapping):
        return {rewrite(key, written): rewrite(item, written) for key, item in value.items()}
    if isinstance(value, list):
        return [rewrite(item, written) for item in value]
    if not isinstance(value, str):
        return value
    name = bound_variable(value)
    return _REFERENCE.sub(replacement, value) if name is None else written(name)


def references(value: Any) -> set[str]:
    """The names that a value refers to, however deep inside."""
    return set(_uses(value))


def _uses(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _uses(item)
    elif isinstance(value, str):
        yield from (name for dollars, name in _REFERENCE.findall(value) if len(dollars) % 2)


def bound_variable(value: object) -> str | None:
    """The variable's name, if `value` is just `${name}`."""
    match = _REFERENCE.fullmatch(value) if isinstance(value, str) else None
    return match[2] if match and match[1] == "$" else None


def leading_variable(value: object) -> str | None:
    """The variable's name, if `value` starts with `${name}`."""
    match = _REFERENCE.match(value) if isinstance(value, str) else None
    return bound_variable(match[0]) if match else None


def escape(text: str) -> str:
    """What to write in a setting for it to mean exactly `text`."""
    return _REFERENCE.sub(lambda match: match[1] + match[0], text)


def escaped(value: Any) -> Any:
    """What to write in a setting for it to mean exactly `value`, whatever `${…}` that holds."""
    if isinstance(value, Mapping):
        return {escape(str(key)): escaped(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [escaped(item) for item in value]
    return escape(value) if isinstance(value, str) else value


def _fill(text: str, variables: Mapping[str, Any]) -> str:
    parts = BoundText(text).parts()
    parts[1::2] = (as_text(_look_up(name, variables)) for name in parts[1::2])
    return "".join(parts)


def _look_up(name: str, variables: Mapping[str, Any]) -> Any:
    if name not in variables:
        hint = suggest(name, variables) if variables else "Define it under 'variables'."
        raise NodeError(
            f"Unknown variable '{name}'. {hint} For the text itself, write $${{{name}}}."
        )
    return variables[name]
