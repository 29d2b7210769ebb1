"""Checking links, and finding out which node must run before which."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import networkx as nx

from kernelflow.components.loading import boundary
from kernelflow.components.nodes import VALUE, ComponentInput, ComponentOutput
from kernelflow.errors import Problem, suggest
from kernelflow.node.base import Node
from kernelflow.planning.flattening import TOP, FlatWorkflow, flat_id, scope_of
from kernelflow.planning.outputs import OutputId, missing_output, resolve_output
from kernelflow.workflow.definition import Link, Workflow, port_of

# Finding a similar id takes a look at every node.
_MAX_HINTS = 20


@dataclass
class Wiring:
    """The sound part of a workflow's links, and what is wrong with the rest."""

    # By node, then by input port.
    inputs: dict[str, dict[str, OutputId]]
    # What each node is executed on: its inputs, or for a component the results from inside.
    sources: dict[str, dict[str, OutputId]]
    graph: "nx.DiGraph[str]"
    problems: list[Problem]


def wire(flat: FlatWorkflow, awaited: Mapping[str, set[str]]) -> Wiring:
    """`awaited` names, for each node, those whose metrics its settings use."""
    graph = link_graph(Workflow(nodes=flat.nodes))
    graph.add_edges_from((source, node_id) for node_id in awaited for source in awaited[node_id])
    graph.add_edges_from((node_id, scope_of(node_id)) for node_id in flat.nodes if "/" in node_id)
    wiring = Wiring({node_id: {} for node_id in flat.nodes}, {}, graph, [])
    hints: dict[str, str] = {}
    for node_id, node_class in flat.classes.items():
        scope, _, name = node_id.rpartition("/")
        if node_class is not ComponentInput or scope == TOP:
            wiring.problems.extend(_connect(flat, node_id, wiring, hints))
        elif name in wiring.inputs[scope]:  # Any fault of this link is the component's.
            wiring.inputs[node_id][VALUE] = wiring.inputs[scope][name]
    wiring.problems.extend(_break_cycles(flat, wiring))
    _bypass_skipped_components(flat, wiring)
    wiring.sources = wiring.inputs | {
        scope: _results(flat, scope, wiring) for scope in flat.scopes if scope
    }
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


def _connect(
    flat: FlatWorkflow, node_id: str, wiring: Wiring, hints: dict[str, str]
) -> Iterator[Problem]:
    """`hints` holds what has been suggested for each unknown node so far."""
    scope, _, name = node_id.rpartition("/")
    siblings, target = flat.scopes[scope].nodes, flat.classes[node_id]
    entry = siblings[name]
    for linked, flat_link in flat.nodes[node_id].inputs.items():
        link, port = entry.inputs[linked], port_of(linked)
        source = flat.classes.get(flat_id(scope, link.node))
        reason: str | None = None
        if port not in target.inputs:
            hint = suggest(port, target.inputs) if target.inputs else "It takes none."
            reason = f"A {target.info.title} has no input '{port}'. {hint}"
        elif linked != port and not target.inputs[port].many:
            reason = f"Input '{port}' takes one link, not a list. Write '{port}: {link}'."
        elif link.node not in siblings:
            unknown = flat_id(scope, link.node)
            if unknown not in hints and len(hints) < _MAX_HINTS:
                hints[unknown] = suggest(link.node, (other for other in siblings if other != name))
            reason = (
                f"There is no node '{link.node}'. {hints.get(unknown, 'Name one that exists.')}"
            )
        elif source and not (reason := mismatch(link, source, target, port)):
            wiring.inputs[node_id][linked] = resolve_output(flat_link, source)
        if reason:
            yield flat.problem(reason, node_id, "inputs", port)
    yield from _unconnected(flat, node_id)


def _unconnected(flat: FlatWorkflow, node_id: str) -> Iterator[Problem]:
    entry, ports = flat.nodes[node_id], flat.classes[node_id].inputs
    connected = set(map(port_of, entry.inputs))
    # A misspelt input or key has been reported already; the gap that it leaves is no second fault.
    if connected <= ports.keys() and not entry.unread:
        for port, wanted in ports.items():
            if port not in connected and not wanted.optional:
                message = f"Input '{port}' is not connected. Connect a {wanted.type.title} to it."
                yield flat.problem(message, node_id, "inputs")


def _results(flat: FlatWorkflow, component: str, wiring: Wiring) -> dict[str, OutputId]:
    ports = boundary(flat.scopes[component], ComponentOutput)
    fed = {port: wiring.inputs.get(flat_id(component, port), {}) for port in ports}
    return {port: inputs[VALUE] for port, inputs in fed.items() if inputs}


def _bypass_skipped_components(flat: FlatWorkflow, wiring: Wiring) -> None:
    """A placeholder keeps its component from finishing, but must not hold up all its outputs."""
    placeholders = list(filter(flat.is_placeholder, flat.nodes))
    after = {name for layer in nx.bfs_layers(wiring.graph, placeholders) for name in layer}
    results = {scope: _results(flat, scope, wiring) for scope in after & flat.scopes.keys()}
    for node_id, inputs in wiring.inputs.items():
        for port, source in inputs.items():
            while inner := results.get(source.node, {}).get(source.port):
                wiring.graph.remove_edges_from([(source.node, node_id)])
                wiring.graph.add_edge(inner.node, node_id)
                inputs[port] = source = inner


def _break_cycles(flat: FlatWorkflow, wiring: Wiring) -> Iterator[Problem]:
    """Report each cycle once, at the link that closes it, and leave that link out."""
    reported, places = set(), {node_id: place for place, node_id in enumerate(flat.nodes)}
    for cycle in _cycles(wiring.graph, places):
        # People write nodes in running order, so the wrong link likely leads to the earliest.
        linked = [name for place, name in enumerate(cycle) if scope_of(cycle[place - 1]) != name]
        start = cycle.index(min(linked, key=places.__getitem__))
        source, target = cycle[start - 1], cycle[start]
        wiring.graph.remove_edge(source, target)
        ports = [port for port, link in flat.nodes[target].inputs.items() if link.node == source]
        for port in ports:
            wiring.inputs[target].pop(port, None)
        route = " → ".join([*cycle[start:], *cycle[:start], target])
        at = ("inputs", port_of(ports[0])) if ports else ("settings",)
        # One link leads both to a component and to the input node inside it.
        is_input = flat.classes.get(target) is ComponentInput
        if (link := (source, scope_of(target) if is_input else target)) not in reported:
            reported.add(link)
            yield flat.problem(f"These nodes form a cycle: {route}. Remove one link.", target, *at)


def _cycles(graph: "nx.DiGraph[str]", places: Mapping[str, int]) -> Iterator[list[str]]:
    """One cycle after another, for as long as the caller, who breaks each, leaves any."""
    parts = [graph]
    while parts:
        for knot in list(nx.strongly_connected_components(parts.pop())):
            first = min(knot, key=places.__getitem__)
            if len(knot) > 1 or graph.has_edge(first, first):
                parts.append(graph.subgraph(knot))
                yield [edge[0] for edge in nx.find_cycle(parts[-1], first)]
