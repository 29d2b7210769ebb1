"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from kernelflow.errors import Problem, WorkflowError
from kernelflow.planning.plan import Plan
from kernelflow.planning.planner import make_plan
from kernelflow.settings.database_urls import without_password
from kernelflow.workflow_file import read_workflow
from kernelflow.yaml_text.patching import lost_comments
from kernelflow.yaml_text.reading import YamlError, read_yaml

WorkflowPath = Annotated[Path, typer.Argument(metavar="WORKFLOW", help="A workflow's YAML file.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Override a variable (penalty=10) or a setting (learn.kernel.sigma=2). "
        "The value is YAML. Repeatable.",
    ),
]
CacheFolder = Annotated[
    Path | None,
    typer.Option(
        "--cache",
        metavar="DIR",
        file_okay=False,
        help="Keep results in DIR, so that a rerun or an interrupted search resumes.",
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Send the iterations of loops to this Dask scheduler."),
]
AllowScripts = Annotated[
    bool,
    typer.Option(
        "--allow-scripts", help="Run the workflow's scripts. They can do all that you can."
    ),
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]
Debug = Annotated[bool, typer.Option("--debug", help="Show tracebacks.")]


def invalid_call(message: str) -> WorkflowError:
    return WorkflowError([Problem(message)])


def split_assignment(option: str, assignment: str, example: str) -> tuple[str, str]:
    name, equals, value = assignment.partition("=")
    if not equals or not name.strip():
        raise invalid_call(
            f"{option} takes something like {example}, not '{without_password(assignment)}'."
        )
    return name.strip(), value.strip()


def plan_for(path: Path, assignments: list[str] | None) -> Plan:
    overrides = assigned_values(assignments)
    return make_plan(read_workflow(path), overrides)


def assigned_values(assignments: list[str] | None) -> dict[str, Any]:
    overrides: dict[str, Any] = {}
    for assignment in assignments or ():
        name, text = split_assignment("--set", assignment, "learn.overlap_penalty=10")
        try:
            overrides[name] = _typed_value(text)
        except YamlError as error:
            raise invalid_call(f"--set {without_password(assignment)}: {error}") from error
    return overrides


def _typed_value(text: str) -> Any:
    # Alone, these are no YAML, but they are what a user types for a delimiter or a missing mark.
    if text in (",", "|", "-", "?", "'", '"'):
        return text
    if lost_comments(text, ""):
        raise YamlError("YAML would drop all from '#' on. Put the value in 'quotes' of its own.", 1)
    return read_yaml(text)
