"""Checking node types and links, and putting the nodes in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import networkx as nx

from kernelflow.errors import NodeError, Problem, suggest
from kernelflow.node import Node
from kernelflow.planning.plan import OutputId, missing_output, resolve_output
from kernelflow.registry import node_class
from kernelflow.workflow import Link, Workflow

NODE_ID = re.compile(r"[^.=]+")


@dataclass
class Wiring:
    """The sound part of a workflow's structure, and what is wrong with the rest."""

    classes: dict[str, type[Node]]
    inputs: dict[str, dict[str, OutputId]]
    graph: "nx.DiGraph[str]"
    problems: list[Problem]


def wire(workflow: Workflow) -> Wiring:
    wiring = Wiring({}, {node_id: {} for node_id in workflow.nodes}, link_graph(workflow), [])
    for node_id in workflow.nodes:
        _find_class(workflow, node_id, wiring)
    for node_id in wiring.classes:
        wiring.problems.extend(_connect(workflow, node_id, wiring))
    wiring.problems.extend(_break_cycles(workflow, wiring))
    return wiring


def link_graph(workflow: Workflow) -> "nx.DiGraph[str]":
    """An edge for each link as written between two nodes that exist. It may have cycles."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(workflow.nodes)
    graph.add_edges_from(
        (link.node, node_id)
        for node_id, entry in workflow.nodes.items()
        for link in entry.inputs.values()
        if link.node in workflow.nodes
    )
    return graph


def mismatch(link: Link, source: type[Node], target: type[Node], port: str) -> str | None:
    """Why the output that `link` names cannot feed this input, if it cannot."""
    if reason := missing_output(link, source):
        return reason
    wanted = target.inputs[port].type
    given = source.outputs[resolve_output(link, source).port].type
    if wanted.accepts(given):
        return None
    fitting = [name for name, output in source.outputs.items() if wanted.accepts(output.type)]
    cure = (
        f"Did you mean '{link.node}.{fitting[0]}'?"
        if fitting
        else f"Connect a node that gives a {wanted.title}."
    )
    return f"Input '{port}' takes a {wanted.title}, but '{link}' gives a {given.title}. {cure}"


def _find_class(workflow: Workflow, node_id: str, wiring: Wiring) -> None:
    def report(message: str, *at: str) -> None:
        wiring.problems.append(workflow.problem(message, "nodes", node_id, *at))

    entry = workflow.nodes[node_id]
    if not NODE_ID.fullmatch(node_id):
        report("A node's id cannot be empty or contain '.' or '='. Rename it.")
    if entry.type:
        try:
            wiring.classes[node_id] = node_class(entry.type)
        except NodeError as error:
            report(str(error), "type")
    elif not entry.unread:
        report("The node has no 'type'. `kernelflow nodes` lists the types.")


def _connect(workflow: Workflow, node_id: str, wiring: Wiring) -> Iterator[Problem]:
    entry, target = workflow.nodes[node_id], wiring.classes[node_id]
    for port, link in entry.inputs.items():
        source = wiring.classes.get(link.node)
        reason: str | None = None
        if port not in target.inputs:
            hint = suggest(port, target.inputs) if target.inputs else "It takes none."
            reason = f"A {target.info.title} has no input '{port}'. {hint}"
        elif link.node not in workflow.nodes:
            others = [other for other in workflow.nodes if other != node_id]
            reason = f"There is no node '{link.node}'. {suggest(link.node, others)}"
        elif source and not (reason := mismatch(link, source, target, port)):
            wiring.inputs[node_id][port] = resolve_output(link, source)
        if reason:
            yield workflow.problem(reason, "nodes", node_id, "inputs", port)
    # A misspelt input or key has been reported already; the gap that it leaves is no second fault.
    if entry.inputs.keys() <= target.inputs.keys() and not entry.unread:
        for port, wanted in target.inputs.items():
            if port not in entry.inputs:
                message = f"Input '{port}' is not connected. Connect a {wanted.type.title} to it."
                yield workflow.problem(message, "nodes", node_id, "inputs")


def _break_cycles(workflow: Workflow, wiring: Wiring) -> Iterator[Problem]:
    """Report each cycle once, at the link that closes it, and leave that link out."""
    while not nx.is_directed_acyclic_graph(wiring.graph):
        cycle = [edge[0] for edge in nx.find_cycle(wiring.graph)]
        # People write nodes in running order, so the wrong link likely leads to the earliest.
        start = cycle.index(min(cycle, key=list(workflow.nodes).index))
        source, target = cycle[start - 1], cycle[start]
        wiring.graph.remove_edge(source, target)
        ports = [
            port for port, link in workflow.nodes[target].inputs.items() if link.node == source
        ]
        for port in ports:
            wiring.inputs[target].pop(port, None)
        route = " → ".join([*cycle[start:], *cycle[:start], target])
        message = f"These links form a cycle: {route}. Remove one of them."
        yield workflow.problem(message, "nodes", target, "inputs", ports[0])
