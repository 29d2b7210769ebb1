"""Adding a Tuner, whose model then takes the place of its learner's."""

from collections.abc import Mapping
from typing import Any

import networkx as nx

from kernelflow.diagram.wires import Diagram, Socket, Wire
from kernelflow.planning.outputs import OutputId
from kernelflow.workflow.definition import Workflow
from kernelflow_gui.editing.chains import Chains
from kernelflow_gui.editing.replayers import (
    add_replayer,
    is_plain_pipeline,
    model_of,
    purpose_of,
    takers_of,
)
from kernelflow_gui.editing.wiring import connect


def tune(
    workflow: Workflow, learner: str, settings: Mapping[str, Any], *, hand_over: bool = True
) -> Workflow:
    moved = heirs(workflow, learner) if hand_over else {}
    for wire, raw in moved.items():
        if raw:
            workflow = connect(workflow, Wire(raw, Socket(wire.target.node, "table", False)))
    return add_replayer(workflow, "tune", [model_of(learner)], settings, list(moved))


def heirs(workflow: Workflow, learner: str) -> dict[Wire, Socket | None]:
    """The links that can carry the tuned model instead.

    That prepares rows by itself, so each comes with the raw rows that its node then needs, if any.
    """
    diagram, chains = Diagram(workflow), Chains(workflow)
    steps = chains.preparation(learner)
    found: dict[Wire, Socket | None] = {}
    for wire in takers_of(workflow, model_of(learner)):
        port, taker = diagram.port(wire.target), wire.target.node
        rows = chains.feeder(taker, "table")
        if is_plain_pipeline(diagram, taker):
            later = takers_of(workflow, model_of(taker))
            found |= {
                one: None for one in later if not purpose_of(diagram.classes[one.target.node])
            }
        elif port and port.wants_pipeline:
            if rows is None or not steps or chains.is_raw(rows, steps):
                found[wire] = None
            elif chains.went_through(rows, steps) and not _is_undone(diagram, taker, steps):
                raw = next(
                    (one for one in chains.way_back(rows) if chains.is_raw(one, steps)), None
                )
                if raw and raw.node in workflow.nodes and _only_prepares(chains, rows, raw, steps):
                    found[wire] = Socket(*raw, True)
    return found


def _only_prepares(chains: Chains, rows: OutputId, raw: OutputId, steps: list[str]) -> bool:
    """Whether nothing else, such as a filter, lies between the raw rows and the prepared ones."""
    return chains.way_back(rows).index(raw) == len(steps)


def _is_undone(diagram: Diagram, taker: str, steps: list[str]) -> bool:
    """Whether a later node, such as a Denormalizer, counts on predictions in prepared units."""
    later = nx.descendants(diagram.graph(), taker)
    return any(source.node in steps and target.node in later for source, target in diagram.wires)
