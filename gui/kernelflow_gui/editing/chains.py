"""What a model's training rows went through, and whether other rows did too.

It goes by the links alone, so that it also knows of nodes that are not configured yet.
"""

from collections import Counter

import networkx as nx

from kernelflow.components.nodes import VALUE, ComponentInput
from kernelflow.diagram.wires import Socket
from kernelflow.modelling.replaying import Replayer
from kernelflow.modelling.steps import ApplyingNode, RowWiseNode
from kernelflow.node.base import Node
from kernelflow.planning.chains import fits_a_step, rows_port
from kernelflow.planning.flattening import flatten
from kernelflow.planning.outputs import OutputId
from kernelflow.planning.wiring import wire
from kernelflow.workflow.definition import Workflow, port_of


class Chains:
    """It looks through components, and names a node inside one `component/node`."""

    def __init__(self, workflow: Workflow) -> None:
        self._flat = flatten(workflow)
        self._wiring = wire(self._flat, {})

    def node_class(self, node_id: str) -> type[Node]:
        return self._flat.classes.get(node_id, Node)

    def origin(self, output: Socket | OutputId) -> OutputId:
        """Where it is made, which may be on the other side of a component's boundary."""
        is_port = self.node_class(output.node) is ComponentInput
        if is_port or output.node in self._flat.scopes:
            sources = self._wiring.sources[output.node]
            if source := sources.get(VALUE if is_port else output.port):
                return self.origin(source)
        return OutputId(output.node, output.port)

    def feeder(self, node_id: str, port: str) -> OutputId | None:
        """Of several on one port, the first."""
        links = self._wiring.inputs.get(node_id, {}).items()
        return next((self.origin(one) for name, one in links if port_of(name) == port), None)

    def way_back(self, rows: OutputId | None) -> list[OutputId]:
        """These rows, the same before each step that they passed, and last their start."""
        way = []
        while rows:
            way.append(rows)
            is_step = rows.port == rows_port(self.node_class(rows.node))
            rows = self.feeder(rows.node, "table") if is_step else None
        return way

    def learner(self, node_id: str) -> str:
        """The node itself or, for a Pipeline and its like, the one that it fits again."""
        found = self.node_class(node_id)
        model = issubclass(found, Replayer) and self.feeder(node_id, next(iter(found.inputs)))
        return self.learner(model.node) if model else node_id

    def training_way(self, node_id: str) -> list[OutputId]:
        return self.way_back(self.feeder(self.learner(node_id), "table"))

    def members(self, node_id: str) -> list[str]:
        """The steps before a learner, in order, and then that."""
        return [*(one.node for one in self.training_way(node_id)[-2::-1]), self.learner(node_id)]

    def preparation(self, node_id: str) -> list[str]:
        """Those of the steps that change cells, and so are needed for other rows too."""
        return [one for one in self.members(node_id)[:-1] if self._effect(one)]

    def went_through(self, rows: OutputId, steps: list[str]) -> bool:
        """Whether the rows passed each of these steps, or one that does just the same."""
        return Counter(map(self._effect, steps)) <= Counter(map(self._effect, self._passed(rows)))

    def is_raw(self, rows: OutputId, steps: list[str]) -> bool:
        """Whether the rows passed no step of the kind of these, nor any that was fitted."""
        kinds = set(map(self.node_class, steps))
        passed = (self.node_class(one) for one in self._passed(rows))
        is_other = (issubclass(one, RowWiseNode) and one not in kinds for one in passed)
        return all(is_other) and self.before(rows.node).isdisjoint(steps)

    def before(self, node_id: str) -> set[str]:
        """The node, and all that lead to it."""
        graph = self._wiring.graph
        return {node_id, *(nx.ancestors(graph, node_id) if node_id in graph else ())}

    def _passed(self, rows: OutputId) -> list[str]:
        return [one.node for one in self.way_back(rows)[:-1] if self._effect(one.node)]

    def _effect(self, step: str) -> str | None:
        """The id of the node whose fit it applies or, if it needs no fit, how it is set."""
        found, entry = self.node_class(step), self._flat.nodes[step]
        if issubclass(found, ApplyingNode):
            model = self.feeder(step, "model")
            return model.node if model else step
        if issubclass(found, RowWiseNode):
            return f"{entry.type} {sorted(entry.settings.items())}"
        return step if fits_a_step(found) else None
