"""A workflow made ready to run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import networkx as nx

from kernelflow.errors import Problem, WorkflowError, suggest
from kernelflow.node import Node, Specs
from kernelflow.workflow import Link, Workflow

NodeClass = type[Node]


class OutputId(NamedTuple):
    node: str
    port: str


@dataclass(frozen=True)
class Step:
    """One node of a plan, as far as it could be worked out."""

    id: str
    type: str
    # None if the type is unknown.
    node_class: NodeClass | None
    # None if the settings are invalid, too.
    node: Node | None
    # The links that are sound, by input port.
    inputs: Mapping[str, OutputId]
    input_specs: Specs
    output_specs: Specs = field(default_factory=dict)
    # Names the result by all that it depends on. None if this node or one before it has a problem.
    key: str | None = None
    # The content hash of each file that it reads, by setting.
    digests: Mapping[str, str] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Plan:
    workflow: Workflow
    # Each step comes after those that feed it.
    steps: Mapping[str, Step]
    graph: "nx.DiGraph[str]"
    problems: tuple[Problem, ...]

    def needed_for(self, targets: Iterable[str] | None) -> list[str]:
        """These nodes and all before them, in running order. None stands for every node."""
        if targets is None:
            return list(self.steps)
        needed = set(targets)
        for node_id in reversed(list(self.steps)):
            if node_id in needed:
                needed.update(self.graph.predecessors(node_id))
        return [node_id for node_id in self.steps if node_id in needed]

    def require_valid(self, targets: Iterable[str] | None = None) -> None:
        """Raise `WorkflowError` if the part of the workflow that `targets` need is invalid."""
        needed = {None, *self.needed_for(targets)}
        problems = [problem for problem in self.problems if problem.node in needed]
        if any(problem.fatal for problem in problems):
            raise WorkflowError(problems)

    def step(self, node_id: str) -> Step:
        """The step of a node that a user named."""
        if node_id not in self.steps:
            message = f"There is no node '{node_id}'. {suggest(node_id, self.steps)}"
            raise WorkflowError([Problem(message, self.workflow.path)])
        return self.steps[node_id]

    def output(self, link: Link) -> OutputId:
        """The output that a user named as NODE or NODE.PORT."""
        step = self.step(link.node)
        if step.node_class is None:
            raise WorkflowError(step.problems)
        if reason := missing_output(link, step.node_class):
            raise WorkflowError([Problem(reason, self.workflow.path)])
        return resolve_output(link, step.node_class)


def missing_output(link: Link, source: type[Node]) -> str | None:
    """Why the link's node does not have the output that it names, if it does not."""
    if not source.outputs:
        return f"'{link.node}' is a {source.info.title}, which has no outputs."
    if link.port and link.port not in source.outputs:
        return f"'{link.node}' has no output '{link.port}'. {suggest(link.port, source.outputs)}"
    return None


def resolve_output(link: Link, source: type[Node]) -> OutputId:
    return OutputId(link.node, link.port or next(iter(source.outputs)))
