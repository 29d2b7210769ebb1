"""Keeping a model and its rows alike: raw rows get a Pipeline's model, and prepared ones do not."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import networkx as nx

from kernelflow.diagram.wires import Diagram, Socket, Wire
from kernelflow.editing.edits import Change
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
    cure: Change
    # For the Undo menu, and in full.
    title: str
    message: str


def new_misfits(before: Workflow, after: Workflow) -> list[Misfit]:
    """Those that were there before an edit are as the user wants them."""
    found = list(_misfits(after))
    old = {one.wire for one in _misfits(before)} if found else set()
    return [one for one in found if one.wire not in old]


def mend(workflow: Workflow, misfits: list[Misfit]) -> Workflow:
    for one in misfits:
        workflow = one.cure(workflow)
    return workflow


def raw_rows(diagram: Diagram, chains: Chains, taker: str, steps: list[str]) -> Wire | None:
    """The link that gives a node its rows as they were before `steps`, if that loses nothing.

    It would if a filter lies between, or if a Denormalizer counts on prepared predictions.
    """
    way = chains.way_back(chains.feeder(taker, "table"))
    later = nx.descendants(diagram.graph(), taker)
    if len(way) <= len(steps) or not chains.went_through(way[0], steps):
        return None
    if any(source.node in steps and target.node in later for source, target in diagram.wires):
        return None
    raw = way[len(steps)]
    is_usable = raw.node in diagram.classes and chains.is_raw(raw, steps)
    return Wire(Socket(*raw, True), Socket(taker, "table", False)) if is_usable else None


def _misfits(workflow: Workflow) -> Iterator[Misfit]:
    diagram, chains = Diagram(workflow), Chains(workflow)
    for wire in diagram.wires:
        port = diagram.port(wire.target)
        if port and port.wants_pipeline and (found := _misfit(diagram, chains, wire)):
            yield found


def _misfit(diagram: Diagram, chains: Chains, wire: Wire) -> Misfit | None:
    maker, taker = chains.origin(wire.source).node, wire.target.node
    steps, rows = chains.preparation(maker), chains.feeder(taker, "table")
    if not steps:
        return None
    if is_learner(chains.node_class(maker)):
        if not (chains.is_raw(rows, steps) if rows else "table" not in diagram.ports[taker].inputs):
            return None
        told = f"'{taker}' gets its model through a Pipeline, which brings along {listing(steps)}."
        return Misfit(wire, partial(_through_pipeline, wire=wire), "Add Pipeline", told)
    if not rows or not chains.went_through(rows, steps) or chains.feeder(maker, "table"):
        return None
    bundled = (
        chains.feeder(maker, "model") if is_plain_pipeline(diagram, wire.source.node) else None
    )
    if bundled and is_learner(chains.node_class(bundled.node)):
        told = f"'{taker}' gets its model without the Pipeline, as its rows are prepared already."
        return Misfit(wire, partial(_past_pipeline, wire=wire), "Bypass Pipeline", told)
    if raw := raw_rows(diagram, chains, taker, steps):
        told = f"'{taker}' gets the rows of '{raw.source.node}', as its model prepares them itself."
        return Misfit(wire, partial(connect, wire=raw), "Connect raw rows", told)
    return None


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
