"""Keeping a model and its rows alike: raw rows get a Pipeline's model, and prepared ones do not."""

from collections.abc import Iterator
from typing import NamedTuple

from kernelflow.diagram.wires import Diagram, Socket, Wire
from kernelflow.errors import listing
from kernelflow.workflow.definition import Workflow
from kernelflow_gui.editing.chains import Chains
from kernelflow_gui.editing.replayers import (
    add_replayer,
    is_learner,
    is_plain_pipeline,
    model_of,
    takers_of,
    without_if_idle,
)
from kernelflow_gui.editing.wiring import connect


class Misfit(NamedTuple):
    """A link that brings a model without the steps that its rows need, or with them in vain."""

    wire: Wire
    lacks_pipeline: bool
    steps: list[str]

    def __str__(self) -> str:
        """What mending it does."""
        name, steps = self.wire.target.node, listing(self.steps)
        if self.lacks_pipeline:
            return f"'{name}' gets its model through a Pipeline, which brings along {steps}."
        return f"'{name}' gets its model without the Pipeline, as its rows have passed {steps}."


def new_misfits(before: Workflow, after: Workflow) -> list[Misfit]:
    """Those that were there before an edit are as the user wants them."""
    found = list(_misfits(after))
    old = {one.wire for one in _misfits(before)} if found else set()
    return [one for one in found if one.wire not in old]


def mend(workflow: Workflow, misfits: list[Misfit]) -> Workflow:
    for one in misfits:
        workflow = (_through_pipeline if one.lacks_pipeline else _past_pipeline)(workflow, one.wire)
    return workflow


def _misfits(workflow: Workflow) -> Iterator[Misfit]:
    diagram, chains = Diagram(workflow), Chains(workflow)
    for wire in diagram.wires:
        port, taker = diagram.port(wire.target), wire.target.node
        if port is None or not port.wants_pipeline:
            continue
        maker, rows = chains.origin(wire.source).node, chains.feeder(taker, "table")
        if not (steps := chains.preparation(maker)):
            continue
        if is_learner(chains.node_class(maker)):
            if chains.is_raw(rows, steps) if rows else "table" not in diagram.ports[taker].inputs:
                yield Misfit(wire, True, steps)
        elif (
            rows
            and chains.went_through(rows, steps)
            and is_plain_pipeline(diagram, wire.source.node)
        ):
            bundled = chains.feeder(maker, "model")
            if bundled and is_learner(chains.node_class(bundled.node)):
                yield Misfit(wire, False, steps)


def _through_pipeline(workflow: Workflow, wire: Wire) -> Workflow:
    diagram = Diagram(workflow)
    for _, taker in takers_of(workflow, wire.source):
        if is_plain_pipeline(diagram, taker.node):
            return connect(workflow, Wire(model_of(taker.node), wire.target))
    return add_replayer(workflow, "bundle", [wire.source], takers=[wire])


def _past_pipeline(workflow: Workflow, wire: Wire) -> Workflow:
    name = wire.source.node
    (bundled,) = Diagram(workflow).wires_into(Socket(name, "model", False))
    workflow = connect(workflow, Wire(bundled.source, wire.target))
    return without_if_idle(workflow, name)
