"""Values given for one run: `penalty` is a variable, and `learn.kernel.sigma` a setting."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kernelflow.errors import Problem, WorkflowError, suggest
from kernelflow.workflow import Workflow


@dataclass(frozen=True)
class Overrides:
    variables: Mapping[str, Any] = field(default_factory=dict)
    # By node id, then by the path of the setting.
    settings: Mapping[str, Mapping[tuple[str, ...], Any]] = field(default_factory=dict)


def sort_overrides(workflow: Workflow, given: Mapping[str, Any]) -> Overrides:
    """Tell variables from settings. Raises `WorkflowError` for a name that is neither."""
    variables: dict[str, Any] = {}
    settings: dict[str, dict[tuple[str, ...], Any]] = {}
    problems = []
    for name, value in given.items():
        node_id, *path = name.split(".")
        if name in workflow.variables:
            variables[name] = value
        elif path and node_id in workflow.nodes:
            settings.setdefault(node_id, {})[tuple(path)] = value
        else:
            problems.append(Problem(f"Cannot set '{name}': {_why(workflow, name)}", workflow.path))
    if problems:
        raise WorkflowError(problems)
    return Overrides(variables, settings)


def _why(workflow: Workflow, name: str) -> str:
    node_id, dot, _ = name.partition(".")
    if dot:
        return f"there is no node '{node_id}'. {suggest(node_id, workflow.nodes)}"
    hint = f" {suggest(name, workflow.variables)}" if workflow.variables else ""
    return f"there is no such variable.{hint} For a setting, write NODE.SETTING."
