"""Laying a workflow and its components out flat: `learn` inside `tune` becomes `tune/learn`."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from kernelflow.components.loading import class_of, component_class, component_file, inner_workflow
from kernelflow.components.nodes import VALUE, Component, ComponentInput
from kernelflow.errors import NodeError, Problem
from kernelflow.node.base import Node
from kernelflow.node.placeholder import Placeholder
from kernelflow.registry import node_class
from kernelflow.workflow.definition import Link, NodeEntry, Workflow
from kernelflow.workflow.format import MAX_NODES, format_problems

NODE_ID = re.compile(r"[^./=]+")
TOP = ""
MAX_NESTING = 20


class _TooManyNodesError(Exception):
    pass


def scope_of(node_id: str) -> str:
    """The id of the component that a node is in, or `TOP`."""
    return node_id.rpartition("/")[0]


def flat_id(scope: str, name: str) -> str:
    return f"{scope}/{name}" if scope else name


@dataclass
class FlatWorkflow:
    # The workflow of each component by its id, and the outermost under `TOP`.
    scopes: dict[str, Workflow]
    nodes: dict[str, NodeEntry] = field(default_factory=dict)
    # Only of the nodes whose type is known.
    classes: dict[str, type[Node]] = field(default_factory=dict)
    component_files: set[Path] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    # Of the scopes that have been opened, and so ahead of `nodes`.
    node_count: int = 0

    def is_placeholder(self, node_id: str) -> bool:
        return issubclass(self.classes.get(node_id, Node), Placeholder)

    def problem(self, message: str, node_id: str, *at: str) -> Problem:
        """A problem of a node, placed in the file that the node is written in."""
        scope, _, name = node_id.rpartition("/")
        return replace(self.scopes[scope].problem(message, "nodes", name, *at), node=node_id)


def flatten(workflow: Workflow) -> FlatWorkflow:
    flat = FlatWorkflow({TOP: workflow}, node_count=len(workflow.nodes))
    _add_scope(flat, TOP, (workflow.path.resolve(),) if workflow.path else ())
    return flat


def _add_scope(flat: FlatWorkflow, scope: str, open_files: tuple[Path, ...]) -> None:
    workflow = flat.scopes[scope]
    for problem in format_problems(workflow):
        owner = flat_id(scope, problem.node) if problem.node else scope or None
        flat.problems.append(replace(problem, node=owner))
    for name, entry in workflow.nodes.items():
        if not NODE_ID.fullmatch(name):
            message = "A node's id cannot be empty or contain '.', '/' or '='. Rename it."
            flat.problems.append(
                replace(workflow.problem(message, "nodes", name), node=scope or None)
            )
            continue
        node_id = flat_id(scope, name)
        links = {
            port: link._replace(node=flat_id(scope, link.node))
            for port, link in entry.inputs.items()
        }
        flat.nodes[node_id] = replace(entry, inputs=links) if scope else entry
        try:
            _add_class(flat, node_id, open_files)
        except NodeError as error:
            at = "type" if entry.workflow is None else "workflow"
            flat.problems.append(flat.problem(str(error), node_id, at))


def _add_class(flat: FlatWorkflow, node_id: str, open_files: tuple[Path, ...]) -> None:
    entry = flat.nodes[node_id]
    scope, _, name = node_id.rpartition("/")
    if not entry.type:
        if entry.unread:
            return  # Most likely `type` is misspelt, which has been reported.
        raise NodeError("The node has no 'type'. `kernelflow nodes` lists the types.")
    found = node_class(entry.type)
    if found is Component:
        _add_component(flat, node_id, open_files)
        return
    if entry.workflow is not None:
        raise NodeError("Only a node with 'type: component' can have a 'workflow'.")
    flat.classes[node_id] = class_of(flat.scopes[scope], name)
    if found is Placeholder and entry.settings.get("frozen"):
        flat.nodes[node_id] = replace(entry, inputs={})  # Frozen data waits for nothing.
    if found is ComponentInput and scope and (outer := flat.nodes[scope].inputs.get(name)):
        flat.nodes[node_id] = replace(entry, inputs={VALUE: Link(*outer)})


def _add_component(flat: FlatWorkflow, node_id: str, open_files: tuple[Path, ...]) -> None:
    scope, _, name = node_id.rpartition("/")
    if file := component_file(flat.scopes[scope], name):
        flat.component_files.add(file)
        if file.resolve() in open_files:
            raise NodeError(f"{file.name} would include itself. Remove this node.")
        open_files = (*open_files, file.resolve())
    if node_id.count("/") >= MAX_NESTING:
        raise NodeError(f"Components are nested more than {MAX_NESTING} deep. Expand some.")
    inner = inner_workflow(flat.scopes[scope], name)
    try:
        flat.node_count += len(inner.nodes)
        if flat.node_count > MAX_NODES:
            raise _TooManyNodesError
        flat.classes[node_id] = component_class(inner)
        flat.scopes[node_id] = inner
        _add_scope(flat, node_id, open_files)
    except _TooManyNodesError:
        if scope != TOP:
            raise
        _remove_inside(flat, node_id)
        message = (
            f"With this component there are more than {MAX_NODES:,} nodes. Split the workflow."
        )
        raise NodeError(message) from None


def _remove_inside(flat: FlatWorkflow, component: str) -> None:
    """Take back what was laid out of a component, and leave it as a node of unknown type."""

    def outside(node_id: str | None) -> bool:
        return not f"{node_id}/".startswith(f"{component}/")

    flat.scopes = {name: inner for name, inner in flat.scopes.items() if outside(name)}
    flat.classes = {name: found for name, found in flat.classes.items() if outside(name)}
    flat.nodes = {name: node for name, node in flat.nodes.items() if outside(scope_of(name))}
    flat.problems = [problem for problem in flat.problems if outside(problem.node)]
