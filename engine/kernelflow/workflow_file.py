"""Opening and saving workflow files."""

import errno
import json
from dataclasses import replace
from pathlib import Path

from kernelflow.decoding import decoded
from kernelflow.errors import Problem, WorkflowError, cause_and_cure
from kernelflow.files import replacing
from kernelflow.workflow.definition import Source, Workflow
from kernelflow.workflow.format import from_data, is_block, to_data, unreadable
from kernelflow.yaml_text.patching import patch_yaml, same
from kernelflow.yaml_text.reading import Located, YamlError, locate_yaml
from kernelflow.yaml_text.writing import write_yaml

MAX_BYTES = 10_000_000
KNIME_SUFFIXES = (".knwf", ".knime")


def read_workflow(path: Path) -> Workflow:
    """Open a file. Only what leaves nothing to show raises; the planner finds the other faults."""
    if path.suffix.lower() in KNIME_SUFFIXES:
        message = "This is a KNIME workflow. Convert it first, with `kernelflow import`."
        raise WorkflowError([Problem(message, path)])
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        _require_small(content, path)
        text = decoded(content)
    except OSError as error:
        message = f"Cannot open the workflow: {cause_and_cure(error)}"
        raise WorkflowError([Problem(message, path)]) from error
    except UnicodeError as error:
        message = "This is not a text file. A workflow is a YAML file."
        raise WorkflowError([Problem(message, path)]) from error
    return parse_workflow(text, path)


def parse_workflow(text: str, path: Path | None = None) -> Workflow:
    """Read YAML text as if it were the file at `path`."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        root = locate_yaml(text)
    except YamlError as error:
        raise WorkflowError([Problem(str(error), path, error.line)]) from error
    blank = Workflow(path=path, source=Source(text, root, newline))
    if problems := [blank.problem(message, *at) for message, at in unreadable(root.value)]:
        raise WorkflowError(problems)
    return replace(from_data(root.value), path=path, source=blank.source)


def workflow_text(workflow: Workflow) -> str:
    """What saving would write: the text that was opened, with only the edited lines changed."""
    data, source = to_data(workflow), workflow.source
    if source and same(to_data(from_data(source.root.value)), data):
        return source.text
    if workflow.path and workflow.path.suffix.lower() == ".json":
        # JSON has no infinity, but a setting reads the word as one.
        finite = json.loads(json.dumps(data), parse_constant=str)
        return json.dumps(finite, indent=2, ensure_ascii=False) + "\n"
    if source is None:
        return write_yaml(data, is_block)
    return patch_yaml(source.text, source.root, _with_blanks(data, source.root), is_block)


def write_workflow(workflow: Workflow, path: Path) -> None:
    """Save as UTF-8. A failure, which raises `OSError`, leaves the old file whole."""
    text = workflow_text(replace(workflow, path=path))
    content = text.replace("\n", workflow.source.newline if workflow.source else "\n").encode()
    try:
        _require_small(content, path)
        parse_workflow(text, path)
    except WorkflowError as error:
        reason = f"It could not be opened again. {error.problems[0].message}"
        raise OSError(errno.EFBIG, reason.removesuffix("."), str(path)) from error
    with replacing(path) as draft:
        draft.write_bytes(content)


def _require_small(content: bytes, path: Path) -> None:
    if len(content) > MAX_BYTES:
        message = (
            f"A workflow may have {MAX_BYTES // 10**6} MB, and this file has more. Keep data in a "
            "file of its own, and read that with a node."
        )
        raise WorkflowError([Problem(message, path)])


def _with_blanks(data: dict[str, object], root: Located) -> dict[str, object]:
    """Keep a node's `settings: {}` and the like, which mean nothing but are the user's lines."""
    nodes = data.get("nodes")
    if isinstance(nodes, dict):
        for node_id, old in (root.value.get("nodes") or {}).items():
            for key in ("label", "description", "inputs", "settings"):
                if node_id in nodes and old and old.get(key, True) in (None, "", {}):
                    nodes[node_id].setdefault(key, old[key])
    return data
