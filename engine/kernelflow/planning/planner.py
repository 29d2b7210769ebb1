"""Planning: check everything that can be checked, and key every result."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx

from kernelflow.cache import Cache
from kernelflow.errors import Problem, WorkflowError
from kernelflow.node import Node, Writer
from kernelflow.overrides import Overrides, sort_overrides
from kernelflow.planning.configuring import as_problem, configure, input_digests
from kernelflow.planning.plan import Plan, Step
from kernelflow.planning.resolving import resolve_node
from kernelflow.planning.wiring import Wiring, wire
from kernelflow.registry import package_version
from kernelflow.settings.hints import ReadsFile, WritesFile
from kernelflow.workflow import Workflow
from kernelflow.workflow_format import format_problems


def make_plan(
    workflow: Workflow, overrides: Mapping[str, Any] | None = None, cache: Cache | None = None
) -> Plan:
    """Plan a workflow, however faulty. Raises only for an override that names nothing.

    Results in `cache` supply the specs that are unknown until a node has run.
    """
    wiring = wire(workflow)
    problems: dict[str | None, list[Problem]] = defaultdict(list)
    for problem in [*format_problems(workflow), *wiring.problems]:
        problems[problem.node].append(problem)
    nodes = _resolve_all(workflow, wiring, sort_overrides(workflow, overrides or {}), problems)
    for problem in _file_clashes(workflow, nodes):
        problems[problem.node].append(problem)

    steps: dict[str, Step] = {}
    written_order = {node_id: index for index, node_id in enumerate(workflow.nodes)}
    for node_id in nx.lexicographical_topological_sort(wiring.graph, written_order.__getitem__):
        inputs = wiring.inputs[node_id]
        step = Step(
            id=node_id,
            type=workflow.nodes[node_id].type,
            node_class=wiring.classes.get(node_id),
            node=nodes.get(node_id),
            inputs=inputs,
            input_specs={
                port: steps[source.node].output_specs.get(source.port)
                for port, source in inputs.items()
            },
            problems=tuple(problems[node_id]),
        )
        step = _configured(workflow, step, steps)
        if cache is not None and (product := cache.get(step.key)):
            step = replace(step, output_specs=product.specs)
        steps[node_id] = step

    found = [*problems[None], *(problem for step in steps.values() for problem in step.problems)]
    found.sort(key=lambda problem: problem.line or 0)
    return Plan(workflow, steps, wiring.graph, tuple(found))


def _resolve_all(
    workflow: Workflow,
    wiring: Wiring,
    overrides: Overrides,
    problems: dict[str | None, list[Problem]],
) -> dict[str, Node]:
    nodes = {}
    for node_id, node_class in wiring.classes.items():
        entry = workflow.nodes[node_id]
        if entry.unread and not entry.settings:
            continue  # Most likely `settings` is misspelt, which has been reported.
        try:
            nodes[node_id] = resolve_node(workflow, node_id, node_class, overrides)
        except WorkflowError as error:
            problems[node_id].extend(error.problems)
    return nodes


def _configured(workflow: Workflow, step: Step, earlier: Mapping[str, Step]) -> Step:
    node = step.node
    if node is None or step.problems:
        return step
    try:
        step = replace(step, digests=input_digests(node))
        if all(step.input_specs.get(port) is not None for port in node.inputs):
            step = replace(step, output_specs=configure(node, step.input_specs))
    except Exception as error:
        return replace(step, problems=(as_problem(workflow, step.id, error),))
    upstream = {
        port: (earlier[source].key, output) for port, (source, output) in step.inputs.items()
    }
    if len(upstream) < len(node.inputs) or any(key is None for key, _ in upstream.values()):
        return step
    identity = [
        step.type,
        package_version(step.type),
        node.model_dump(),
        step.digests,
        sorted(upstream.items()),
    ]
    return replace(step, key=hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest())


def files_read(workflow: Workflow, nodes: Mapping[str, Node]) -> dict[Path, str]:
    """The files that a run must not overwrite unasked, each with a phrase that says why."""
    files = {workflow.path.resolve(): "is the workflow itself"} if workflow.path else {}
    for node_id, node in nodes.items():
        for path in node.paths(ReadsFile).values():
            files[path.resolve()] = f"is read by '{node_id}'"
    return files


def _file_clashes(workflow: Workflow, nodes: Mapping[str, Node]) -> Iterator[Problem]:
    writers = {node_id: node for node_id, node in nodes.items() if isinstance(node, Writer)}
    read = files_read(workflow, nodes) if writers else {}
    written: dict[Path, str] = {}
    for node_id, writer in writers.items():
        for name, path in writer.paths(WritesFile).items():
            file, at = path.resolve(), ("nodes", node_id, "settings", name)
            if file in read and not writer.overwrite_input:
                cure = "Write to another file, or set 'overwrite_input: true'."
                yield workflow.problem(f"{path.name} {read[file]}. {cure}", *at)
            elif (first := written.setdefault(file, node_id)) != node_id:
                message = f"{path.name} is written by '{first}' too. Choose another file."
                yield workflow.problem(message, *at)
