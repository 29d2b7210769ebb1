"""The edits that forms make, as pure functions of the workflow."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from kernelflow import edits
from kernelflow.errors import NodeError
from kernelflow.registry import node_class
from kernelflow.settings.description import describe_settings
from kernelflow.settings.editing import by_place, with_setting
from kernelflow.variables import bound_variable, escaped, substitute
from kernelflow.workflow import Workflow
from kernelflow.yaml_text.scalars import as_text
from kernelflow_gui.forms.field import SettingPath

Change = Callable[[Workflow], Workflow]


class Drag(NamedTuple):
    """One drag of a slider, whose changes make one step in the undo history."""

    number: int
    ended: bool


class Submit(Protocol):
    """Hands a change, and its name in the undo history, to the window."""

    def __call__(self, change: Change, text: str, drag: Drag | None = None, /) -> None: ...


def set_value(workflow: Workflow, node_id: str, path: SettingPath, value: Any) -> Workflow:
    """Set a setting; or, if it is bound to a variable, that variable."""
    entry = workflow.nodes[node_id]
    written: Any = entry.settings
    for depth, name in enumerate(path, 1):
        written = _at(written, (name,))
        variable = bound_variable(written)
        rebinds = depth == len(path) and (value is None or bound_variable(value) is not None)
        if variable is not None and variable in workflow.variables and not rebinds:
            # Edit it in place, as if it were written there, and then move it back.
            declared = describe_settings(node_class(entry.type))
            held = escaped(workflow.variables.get(variable))
            inline = with_setting(entry.settings, declared, path[:depth], held)
            changed = _at(with_setting(inline, declared, path, value), path[:depth])
            return set_variable(workflow, variable, _filled(changed, workflow))
    return edits.set_setting(workflow, node_id, path, value)


def bind(workflow: Workflow, node_id: str, path: SettingPath, variable: str) -> Workflow:
    return edits.set_setting(workflow, node_id, path, f"${{{variable}}}")


def set_variable(workflow: Workflow, name: str, value: Any) -> Workflow:
    return replace(workflow, variables={**workflow.variables, name: value})


def rename_variable(workflow: Workflow, old: str, new: str) -> Workflow:
    """Rename a variable, and every reference to it."""
    variables = {new if name == old else name: held for name, held in workflow.variables.items()}
    return _with_references_replaced(replace(workflow, variables=variables), old, f"${{{new}}}")


def remove_variable(workflow: Workflow, name: str) -> Workflow:
    """Remove a variable. The settings that used it keep its value."""
    variables = {other: held for other, held in workflow.variables.items() if other != name}
    value = escaped(workflow.variables.get(name))
    return _with_references_replaced(replace(workflow, variables=variables), name, value)


def users_of(workflow: Workflow, variable: str) -> list[str]:
    """The ids of the nodes whose settings refer to a variable."""
    nodes = workflow.nodes.items()
    return [name for name, node in nodes if _replaced(node.settings, variable, "") != node.settings]


def name_refusal(workflow: Workflow, name: str) -> str:
    """Why a new variable may not have this name, if it may not."""
    if name in workflow.variables:
        return f"There is a variable '{name}' already. Choose another name."
    return "" if re.fullmatch(r"[\w-]+", name) else "A name has only letters, digits, _ and -."


def _with_references_replaced(workflow: Workflow, variable: str, by: Any) -> Workflow:
    for node_id in users_of(workflow, variable):
        settings = _replaced(workflow.nodes[node_id].settings, variable, by)
        workflow = edits.change_node(workflow, node_id, settings=settings)
    return workflow


def _replaced(value: Any, variable: str, by: Any) -> Any:
    if isinstance(value, Mapping):
        return {
            str(_replaced(key, variable, by)): _replaced(item, variable, by)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_replaced(item, variable, by) for item in value]
    if not isinstance(value, str):
        return value
    if bound_variable(value) == variable:
        return by
    # An odd number of dollars makes a reference.
    reference = rf"(?<!\$)((?:\$\$)*)\$\{{{re.escape(variable)}\}}"
    return re.sub(reference, lambda match: match[1] + as_text(by), value)


def _at(settings: Any, path: SettingPath) -> Any:
    for name in path:
        named = by_place(settings) if isinstance(settings, list) else settings
        settings = named.get(name) if isinstance(named, Mapping) else None
    return settings


def _filled(value: Any, workflow: Workflow) -> Any:
    with suppress(NodeError):
        return substitute(value, workflow.variables)
    return value
