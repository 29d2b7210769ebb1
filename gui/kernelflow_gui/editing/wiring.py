"""Linking nodes, and wiring a new node in where the choice is obvious."""

from collections.abc import Iterable, Sequence

import networkx as nx

from kernelflow.diagram.grid import COLUMN, TILE
from kernelflow.diagram.wires import Diagram, Socket, Wire
from kernelflow.node.base import Node
from kernelflow.node.ports import TABLE, Port
from kernelflow.planning.wiring import link_graph, mismatch
from kernelflow.workflow import edits
from kernelflow.workflow.definition import Link, Point, Workflow


def fits(output: Port | None, wanted: Port | None) -> bool:
    return output is not None and wanted is not None and wanted.type.accepts(output.type)


def connect(workflow: Workflow, wire: Wire) -> Workflow:
    """Written as people write it: a node's only output goes unnamed."""
    source, target = wire
    diagram = Diagram(workflow)
    if wire in diagram.wires:
        return workflow
    is_only = len(diagram.ports[source.node].outputs) == 1
    link = Link(source.node, None if is_only else source.port)
    return edits.connect(workflow, link, target.node, target.port)


def refusals(workflow: Workflow, start: Socket) -> dict[Socket, str | None]:
    """For every port of the workflow, why a link from `start` may not end there, or None."""
    diagram, graph = Diagram(workflow), link_graph(workflow)
    circular = (nx.ancestors if start.is_output else nx.descendants)(graph, start.node)

    def refusal(end: Socket) -> str | None:
        if end.is_output == start.is_output:
            side = "outputs" if end.is_output else "inputs"
            return f"Both are {side}. A link joins an output to an input."
        if end.node == start.node or end.node in circular:
            return "This would form a cycle: a node cannot feed itself or one before it."
        source, target = wire = Wire.between(start, end)
        giver, taker = diagram.classes[source.node], diagram.classes[target.node]
        if giver is None or taker is None or None in map(diagram.port, wire):
            return "This port is unknown, so what fits it is unknown too."
        return mismatch(Link(source.node, source.port), giver, taker, target.port)

    return {
        end: refusal(end)
        for name in workflow.nodes
        for is_output in (False, True)
        for end in diagram.sockets(name, is_output)
    }


def can_attach(diagram: Diagram, node: type[Node], sockets: Iterable[Socket]) -> bool:
    """Whether a node of this class could be linked to any of these ports."""
    return any(
        any(fits(port, diagram.port(socket)) for port in node.outputs.values())
        if not socket.is_output
        else any(fits(diagram.port(socket), port) for port in node.inputs.values())
        for socket in sockets
    )


def can_insert(diagram: Diagram, node: type[Node], wire: Wire) -> bool:
    return all(can_attach(diagram, node, [end]) for end in wire)


def attach(workflow: Workflow, node_id: str, offered: Sequence[Socket]) -> Workflow:
    """Link a new node to the best of the `offered` ports, and fill its other inputs if obvious."""
    diagram = Diagram(workflow)
    used = {wire.source for wire in diagram.wires}
    takes_several = len(diagram.ports[node_id].inputs) > 1
    if len(offered) > 1 and takes_several:
        offered = [socket for socket in offered if not _is_by_product(diagram, socket)]
    wires = [
        wire
        for socket in offered
        for own in diagram.sockets(node_id, not socket.is_output)
        if fits(*map(diagram.port, wire := Wire.between(socket, own)))
    ]

    def preference(wire: Wire) -> tuple[bool, bool]:
        return _is_table(diagram, wire.source), wire.source in used

    if wires:
        workflow = connect(workflow, min(wires, key=preference))
    return _fill_inputs(workflow, node_id) if takes_several else workflow


def insert(workflow: Workflow, node_id: str, wire: Wire) -> Workflow:
    """Put a node into a link, moving what follows to the right if there is no room."""
    workflow = attach(attach(workflow, node_id, [wire.source]), node_id, [wire.target])
    at = {name: entry.position or (0, 0) for name, entry in workflow.nodes.items()}
    source, (x, y), target = at[wire.source.node], at[node_id], at[wire.target.node]
    moved: dict[str, Point] = {node_id: (x := max(x, source[0] + COLUMN), y)}
    if source[1] == target[1] and abs(y - source[1]) < TILE:
        moved[node_id] = (x, source[1])
    if (shift := x + COLUMN - target[0]) > 0:
        for name in nx.descendants(link_graph(workflow), node_id):
            moved[name] = (at[name][0] + shift, at[name][1])
    return edits.place(workflow, moved)


def _fill_inputs(workflow: Workflow, node_id: str) -> Workflow:
    # Models first, because they tell which tables are the training data.
    diagram = Diagram(workflow)
    for target in sorted(diagram.sockets(node_id, False), key=lambda s: _is_table(diagram, s)):
        if target.port not in workflow.nodes[node_id].inputs:
            sources = _likely_sources(workflow, target)
            if len(sources) == 1:
                workflow = connect(workflow, Wire(sources[0], target))
    return workflow


def _likely_sources(workflow: Workflow, target: Socket) -> list[Socket]:
    """The fitting outputs that feed nothing yet; failing those, for a model, all that fit."""
    diagram = Diagram(workflow)
    used = {wire.source for wire in diagram.wires}
    fitting = [socket for socket, reason in refusals(workflow, target).items() if reason is None]
    unused = [socket for socket in fitting if socket not in used]
    if not _is_table(diagram, target):
        return unused or fitting
    graph = link_graph(workflow)
    feeders = set(graph.predecessors(target.node))
    downstream = feeders.union(*(nx.descendants(graph, feeder) for feeder in feeders))
    related = nx.node_connected_component(graph.to_undirected(as_view=True), target.node)
    tables = [s for s in unused if s.node not in downstream and not _is_by_product(diagram, s)]
    return [socket for socket in tables if socket.node in related] or tables


def _is_table(diagram: Diagram, socket: Socket) -> bool:
    port = diagram.port(socket)
    return port is not None and port.type == TABLE


def _is_by_product(diagram: Diagram, output: Socket) -> bool:
    """A learner's table, such as its support vectors, is there to be looked at."""
    first = diagram.sockets(output.node, True)[0]
    return _is_table(diagram, output) and not _is_table(diagram, first)
