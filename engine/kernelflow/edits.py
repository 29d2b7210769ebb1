"""Edits as pure functions: each takes a workflow and returns the changed one."""

import re
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from kernelflow.components.loading import class_of
from kernelflow.errors import NodeError
from kernelflow.renaming import follow_ids
from kernelflow.settings.description import describe_settings
from kernelflow.settings.editing import with_setting
from kernelflow.workflow import Link, NodeEntry, Workflow


def free_id(taken: Container[str], wanted: str) -> str:
    """`wanted`, or else the first of `wanted_2`, `wanted_3`, … that is not taken."""
    if wanted not in taken:
        return wanted
    stem = re.sub(r"_\d+$", "", wanted)
    return next(name for number in count(2) if (name := f"{stem}_{number}") not in taken)


def put_node(workflow: Workflow, node_id: str, entry: NodeEntry) -> Workflow:
    """Add a node, or replace the one with this id."""
    return replace(workflow, nodes={**workflow.nodes, node_id: entry})


def change_node(workflow: Workflow, node_id: str, /, **fields: Any) -> Workflow:
    """Change a node's `position`, `label` or any other field of its entry."""
    return put_node(workflow, node_id, replace(workflow.nodes[node_id], **fields))


def remove_nodes(workflow: Workflow, node_ids: Iterable[str]) -> Workflow:
    """Remove nodes, and the links that leave them."""
    gone = set(node_ids)

    def unlinked(entry: NodeEntry) -> NodeEntry:
        kept = {port: link for port, link in entry.inputs.items() if link.node not in gone}
        return replace(entry, inputs=kept)

    nodes = {name: unlinked(entry) for name, entry in workflow.nodes.items() if name not in gone}
    return replace(workflow, nodes=nodes)


def rename_node(workflow: Workflow, old: str, new: str) -> Workflow:
    """Give a node another id, which must be free. Links, `${old.…}` and ranges follow."""
    workflow = follow_ids(workflow, {old: new})

    def relinked(entry: NodeEntry) -> NodeEntry:
        inputs = {
            port: link._replace(node=new) if link.node == old else link
            for port, link in entry.inputs.items()
        }
        return replace(entry, inputs=inputs)

    nodes = {new if name == old else name: relinked(node) for name, node in workflow.nodes.items()}
    return replace(workflow, nodes=nodes)


def set_setting(workflow: Workflow, node_id: str, path: Sequence[str], value: Any) -> Workflow:
    """Set a setting as it is to be written, or with None return it to its default."""
    entry = workflow.nodes[node_id]
    declared: Any = {}
    with suppress(NodeError):
        declared = describe_settings(class_of(workflow, node_id))
    settings = with_setting(entry.settings, declared, path, value)
    return change_node(workflow, node_id, settings=settings)


def connect(workflow: Workflow, link: Link, node_id: str, port: str) -> Workflow:
    """Feed an input from `link`, in place of whatever fed it."""
    return change_node(workflow, node_id, inputs={**workflow.nodes[node_id].inputs, port: link})


def disconnect(workflow: Workflow, node_id: str, port: str) -> Workflow:
    inputs = {name: link for name, link in workflow.nodes[node_id].inputs.items() if name != port}
    return change_node(workflow, node_id, inputs=inputs)
