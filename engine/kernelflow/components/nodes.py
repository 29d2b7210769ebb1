"""The node that stands for a component, and the two that mark its ports inside."""

from typing import Any

from kernelflow.errors import NodeError
from kernelflow.node.base import Context, Node, NodeInfo, Outputs, Specs
from kernelflow.node.ports import ANYTHING, Payload, Port, Spec

# The one port of the nodes at a component's boundary.
VALUE = "value"


class Component(Node):
    """Uses another workflow as one node.

    The node's key `workflow` holds that workflow, or the path of its file. The variables of that
    workflow are this node's settings, and its Component Input and Component Output nodes are this
    node's ports, under their ids.
    """

    info = NodeInfo(
        "Component", "Components", "package-variant-closed", ("metanode", "group", "subworkflow")
    )

    @property
    def learns_from_rows(self) -> bool:
        return False  # The nodes inside answer for themselves.

    def execute(self, context: Context, /, **results: Any) -> Outputs:
        """The nodes inside are steps of their own. This one only hands on their results."""
        return results


class ComponentInput(Node):
    """Inside a component, stands for one of its inputs.

    The node's id is the name of the port.
    """

    info = NodeInfo("Component Input", "Components", "import", ("port", "metanode"))
    outputs = {VALUE: Port(ANYTHING, "Whatever is connected to the component from outside.")}

    def configure(self, value: Spec | None = None) -> Specs:
        if value is None:
            raise NodeError(
                "This workflow is a component, and gets its input from the one that uses it. "
                "Add it to another workflow with 'type: component' and 'workflow: ITS_FILE'."
            )
        return {VALUE: value}

    def execute(self, context: Context, value: Payload) -> Outputs:
        return {VALUE: value}


class ComponentOutput(Node):
    """Inside a component, stands for one of its outputs.

    The node's id is the name of the port.
    """

    info = NodeInfo("Component Output", "Components", "export", ("port", "metanode"))
    inputs = {VALUE: Port(ANYTHING, "What the component gives to the outside.")}

    def execute(self, context: Context, value: Payload) -> Outputs:
        return {}
