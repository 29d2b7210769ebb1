"""From a node's settings as written to a validated node."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kernelflow.errors import NodeError, Problem, WorkflowError
from kernelflow.node import Node
from kernelflow.overrides import Overrides
from kernelflow.settings.description import Kind, Setting, describe_settings
from kernelflow.settings.editing import with_setting
from kernelflow.settings.messages import explain
from kernelflow.variables import leading_variable, substitute
from kernelflow.workflow import Workflow


def resolve_node(
    workflow: Workflow, node_id: str, node_class: type[Node], overrides: Overrides
) -> Node:
    """Fill in variables and overrides, validate, and resolve paths. Raises `WorkflowError`."""
    written = workflow.nodes[node_id].settings
    overridden = overrides.settings.get(node_id, {})
    declared = describe_settings(node_class)
    variables = {**workflow.variables, **overrides.variables}

    def problem(message: str, path: tuple[str, ...]) -> Problem:
        if any(path[: len(given)] == given for given in overridden):
            message += " (Set for this run, not in the file.)"
        return workflow.problem(message, "nodes", node_id, "settings", *path)

    problems = []

    def filled(value: Any, path: tuple[str, ...]) -> Any:
        try:
            return substitute(value, variables)
        except NodeError as error:
            problems.append(problem(str(error), path))

    settings = _overridden(
        {
            name: filled(value, (name,))
            for name, value in written.items()
            if (name,) not in overridden
        },
        declared,
        {path: filled(value, path) for path, value in overridden.items()},
    )
    if problems:
        raise WorkflowError(problems)
    try:
        node = node_class.model_validate(settings)
    except ValidationError as error:
        raise WorkflowError([problem(*fault) for fault in explain(node_class, error)]) from error

    def folder(name: str) -> Path:
        from_caller = (name,) in overridden or leading_variable(
            written.get(name)
        ) in overrides.variables
        return Path.cwd() if from_caller else workflow.folder

    paths: Mapping[str, Path] = {
        name: folder(name) / _portable(path)
        for name, setting in declared.items()
        if setting.kind is Kind.PATH and (path := getattr(node, name))
    }
    return node.model_copy(update=paths) if paths else node


def _overridden(
    settings: dict[str, Any],
    declared: Mapping[str, Setting],
    overrides: Mapping[tuple[str, ...], Any],
) -> dict[str, Any]:
    # An override displaces its rival in the file. The second pass puts back one that another
    # override displaced, and a misspelt name, for validation to refuse.
    for path, value in overrides.items():
        settings = with_setting(settings, declared, path, value)
    for path, value in overrides.items():
        settings = {path[0]: None} | with_setting(settings, {}, path, value)
    return settings


def _portable(path: Path) -> Path:
    """A workflow written on Windows finds `data\\iris.csv` everywhere."""
    text = str(path).replace("\\", "/")
    return Path(text).expanduser() if text.startswith("~/") else Path(text)
