"""Making and removing links, and saying why one cannot be made."""

import networkx as nx

from kernelflow.diagram.wires import Diagram, Socket, Wire
from kernelflow.editing import edits
from kernelflow.planning.wiring import link_graph, mismatch
from kernelflow.workflow.definition import Link, Workflow


def connect(workflow: Workflow, wire: Wire, instead_of: Wire | None = None) -> Workflow:
    """An input that takes a list gains the link, or has it in the place of `instead_of`.

    Written as people write it: a node's only output goes unnamed, and in a list its first.
    """
    source, target = wire
    diagram = Diagram(workflow)
    old = instead_of if instead_of != wire else None
    if wire not in diagram.wires:
        many = diagram.takes_many(target)
        is_obvious = len(diagram.ports[source.node].outputs) == 1 or (
            many and diagram.index(source) == 0
        )
        link = Link(source.node, None if is_obvious else source.port)
        if old and old.target == target and (slot := diagram.slot_of(old)):
            return edits.connect(workflow, link, target.node, slot)
        workflow = (edits.add_link if many else edits.connect)(
            workflow, link, target.node, target.port
        )
    return disconnect(workflow, old) if old else workflow


def disconnect(workflow: Workflow, wire: Wire) -> Workflow:
    slot = Diagram(workflow).slot_of(wire)
    return edits.disconnect(workflow, wire.target.node, slot) if slot else workflow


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
