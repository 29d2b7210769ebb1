"""Naming a node's output."""

from typing import NamedTuple

from kernelflow.errors import suggest
from kernelflow.node.base import Node
from kernelflow.workflow.definition import Link


class OutputId(NamedTuple):
    node: str
    port: str


def missing_output(link: Link, source: type[Node]) -> str | None:
    """Why the link's node does not have the output that it names, if it does not."""
    if not source.outputs:
        return f"'{link.node}' is a {source.info.title}, which has no outputs."
    if link.port and link.port not in source.outputs:
        return f"'{link.node}' has no output '{link.port}'. {suggest(link.port, source.outputs)}"
    return None


def resolve_output(link: Link, source: type[Node]) -> OutputId:
    return OutputId(link.node, link.port or next(iter(source.outputs)))
