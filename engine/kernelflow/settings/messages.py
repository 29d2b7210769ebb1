"""Pydantic's complaints in a user's words."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from kernelflow.errors import suggest
from kernelflow.settings.description import Kind, Setting, describe_settings
from kernelflow.yaml_text.writing import write_inline

_EXPECTED = {
    "greater_than": "more than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than": "less than {lt:g}",
    "less_than_equal": "at most {le:g}",
    "finite_number": "a finite number",
    "literal_error": "{expected}",
    "float": "a number",
    "int": "a whole number",
    "bool": "true or false",
    "string_type": "text",
    "path": "a path",
    "too_short": "a list of at least {min_length}",
    "tuple": "a list, like [a, b]",
    "dict": "'name: value' pairs",
    "model": "'name: value' pairs",
}


def explain(
    owner: type[BaseModel], error: ValidationError
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """A message for each fault, with the path of the setting at fault."""
    faults = error.errors()
    # A misspelt required setting is one mistake, not two.
    misspelt = any(fault["type"] == "extra_forbidden" for fault in faults)
    for fault in faults:
        # Pydantic does not count a list's faulty items, and then finds it too short as well.
        echo = fault["type"] == "too_short" and len(fault["input"]) >= fault["ctx"]["min_length"]
        if not (echo or (misspelt and fault["type"] == "missing")):
            path, siblings, setting = _follow(owner, fault["loc"])
            if fault["type"] == "refusal":
                yield fault["msg"], (*path, fault["ctx"]["at"])
            else:
                yield _message(fault, ".".join(path), siblings, setting), path


def _follow(
    owner: type[BaseModel], location: tuple[int | str, ...]
) -> tuple[tuple[str, ...], Mapping[str, Setting], Setting | None]:
    """Pydantic's location without the variants' names, and the setting that it ends in."""
    path: list[str] = []
    siblings = describe_settings(owner)
    setting = None
    for part in map(str, location):
        if setting and setting.kind is Kind.VARIANTS:
            path.append(part)
            setting = setting.item(part)
        elif setting and part in setting.variants:
            siblings, setting = describe_settings(setting.variants[part]), None
        else:
            path.append(part)
            setting = setting or siblings.get(part)
    return tuple(path), siblings, setting


def _message(
    fault: ErrorDetails, name: str, siblings: Mapping[str, Setting], setting: Setting | None
) -> str:
    kind, context = fault["type"], fault.get("ctx", {})
    if kind == "extra_forbidden":
        hint = suggest(fault["loc"][-1], siblings) if siblings else "Remove it."
        return f"Unknown setting '{name}'. {hint}"
    if kind == "missing":
        return f"Set '{name}'. {setting.description if setting else ''}".strip()
    if setting and setting.kind is Kind.VARIANT and kind == "union_tag_invalid":
        if not context["tag"]:
            return f"Give '{name}' a type. {suggest('', setting.choices)}"
        return f"Unknown {name} '{context['tag']}'. {suggest(context['tag'], setting.choices)}"
    if setting and setting.kind is Kind.CHOICE:
        hint = suggest(fault["input"], setting.choices)
        return f"'{name}' cannot be {_shown(fault['input'])}. {hint}"
    if kind == "value_error":
        return str(context["error"])
    if expected := _EXPECTED.get(kind) or _EXPECTED.get(kind.partition("_")[0]):
        wanted = expected.format(**context)
        return f"'{name}' must be {wanted}, not {_shown(fault['input'])}.{_spelling(fault)}"
    return f"'{name}': {fault['msg']}."


def _spelling(fault: ErrorDetails) -> str:
    typed = str(fault["input"])
    if fault["type"] not in ("float_parsing", "int_parsing") or not re.match(r"[-+]?\d", typed):
        return ""
    return " Write it like 1234.5: with a decimal point, and no other mark."


def _shown(value: Any) -> str:
    if isinstance(value, str):
        return f"'{value}'"
    return write_inline(value) if type(value) in (bool, list, dict) else str(value)
