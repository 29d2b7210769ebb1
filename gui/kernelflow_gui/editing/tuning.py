"""Building a search around a cross-validation, for a learner that then takes the best values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx

from kernelflow.diagram.grid import ABOVE, BELOW, COLUMN, snapped
from kernelflow.diagram.layout import arrange, positions_of
from kernelflow.diagram.regions import MARGIN, regions_of
from kernelflow.diagram.wires import Diagram
from kernelflow.node.base import Node
from kernelflow.node.loops import LoopEnd, LoopStart
from kernelflow.node.ports import TABLE
from kernelflow.planning.plan import Step
from kernelflow.settings.description import describe_settings
from kernelflow.settings.tunables import tunables
from kernelflow.tables.table import ColumnType, Schema
from kernelflow.workflow import edits
from kernelflow.workflow.definition import Link, NodeEntry, Workflow
from kernelflow.workflow.renaming import RANGES, SEARCH_END, SEARCH_START, known_class
from kernelflow.workflow.variables import escape, reference
from kernelflow_gui.editing.library import library
from kernelflow_gui.editing.selection import Selection, move
from kernelflow_gui.editing.tunables import NUMBER_METRICS, predicts_numbers

# The X-Aggregator has these itself. For any other, a scorer follows it.
_POOLED_METRICS = ("accuracy", "rmse")
# These choose or order the rows to learn from. A fold's test rows must not pass them.
_FOR_TRAINING_ONLY = ("equal_size_sampling", "shuffle", "sorter")


@dataclass(frozen=True)
class Tuning:
    # By the name of the learner's setting: "kernel.gamma".
    ranges: Mapping[str, Any]
    metric: str
    folds: int = 5
    # How many combinations to draw, or None for the whole grid.
    trials: int | None = None
    # The classes whose shares every fold keeps.
    class_column: str | None = None


def is_learner(node: type[Node] | None) -> bool:
    model = node.outputs.get("model") if node and "table" in node.inputs else None
    predictor = known_class("predictor")
    return bool(model and predictor and model.type == predictor.inputs["model"].type)


def why_untunable(workflow: Workflow, node_id: str, step: Step | None) -> str | None:
    diagram = Diagram(workflow)
    found = diagram.classes[node_id]
    if found is None or not is_learner(found):
        return "Only a learner can be tuned. Select one, such as an SVM Learner."
    if "target" not in describe_settings(found):
        return f"A {found.info.title} has no target, so there is no score to tune it by."
    if step is None or step.node is None or step.problems:
        cause = step.problems[0].message if step and step.problems else "Try again in a moment."
        return f"'{node_id}' cannot be tuned until it is configured. {cause}"
    awaited = {flow.source for flow in diagram.flows if flow.target == node_id}
    for region in regions_of(diagram):
        is_search = RANGES in workflow.nodes[region.start].settings
        if is_search and (node_id in region.members or region.end in awaited):
            return f"'{node_id}' is being tuned already. Change the ranges of '{region.start}'."
    if not tunables(step.node):
        return f"A {found.info.title} has no numeric setting to tune."
    return None


def preparation(workflow: Workflow, node_id: str) -> tuple[Link, list[str]]:
    """The training rows before anything is fitted to them, and the nodes from there on."""
    chain: list[str] = []
    link = workflow.nodes[node_id].inputs["table"]
    while link.node not in chain and _passes_rows_on(workflow, link):
        chain.insert(0, link.node)
        link = workflow.nodes[link.node].inputs["table"]
    while chain and not _applier(workflow.nodes[chain[0]].type):
        del chain[0]
    return workflow.nodes[(*chain, node_id)[0]].inputs["table"], chain


def class_column(step: Step, rows: object) -> str | None:
    """The learner's classes, if they are a column of `rows`, the training rows' spec, already."""
    if step.node is None or predicts_numbers(step.node):
        return None
    seen = step.input_specs.get("table")
    texts = seen.names(ColumnType.TEXT) if isinstance(seen, Schema) else ()
    target: str | None = getattr(step.node, "target", None) or next(reversed(texts), None)
    return target if target and isinstance(rows, Schema) and target in rows else None


def tune(workflow: Workflow, node_id: str, tuning: Tuning) -> Workflow:
    """Add the search, and bind the learner's settings to its best values."""
    workflow = edits.place(workflow, positions_of(workflow))
    rows, chain = preparation(workflow, node_id)
    nodes: dict[str, NodeEntry] = {}

    def add(wanted: str, entry: NodeEntry, **inputs: Link) -> str:
        name = edits.free_id({*workflow.nodes, *nodes}, wanted)
        nodes[name] = replace(entry, inputs=inputs, position=None)
        return name

    grid = add("grid" if tuning.trials is None else "draws", NodeEntry(), table=rows)
    folds = add("folds", _partitioner(tuning), table=Link(grid))
    train, test = Link(folds, "train"), Link(folds, "test")
    for name in chain:
        entry = workflow.nodes[name]
        train = Link(add(f"{name}_fold", entry, table=train))
        if applier := _applier(entry.type):
            applying = _user_of(workflow, name, applier)
            model = Link(train.node, "model")
            test = Link(add(f"{name}_fold_test", applying, model=model, table=test))
            train = Link(train.node, "table")
        elif entry.type not in _FOR_TRAINING_ONLY:
            test = Link(add(f"{name}_fold_test", entry, table=test))
    learner = add(f"{node_id}_fold", workflow.nodes[node_id], table=train)
    predict = add("predict_fold", NodeEntry("predictor"), model=Link(learner), table=test)
    scores = Link(add("pool", NodeEntry("x_aggregator"), table=Link(predict)), "scores")
    if tuning.metric not in _POOLED_METRICS:
        scorer = NodeEntry("numeric_scorer" if tuning.metric in NUMBER_METRICS else "scorer")
        scores = Link(add("score_pool", scorer, table=Link(scores.node, "table")))
    end = NodeEntry(SEARCH_END, settings={"metric": tuning.metric})
    search = add("search", end, scores=scores)
    nodes[grid] = replace(_search_start(tuning, learner), inputs={"table": rows})

    for name in tuning.ranges:
        best = reference(f"{search}.{learner}.{name}")
        workflow = edits.set_setting(workflow, node_id, name.split("."), best)
    return _with_block(workflow, Workflow(nodes=nodes), rows.node, node_id)


def _passes_rows_on(workflow: Workflow, link: Link) -> bool:
    entry = workflow.nodes.get(link.node)
    found = known_class(entry.type) if entry else None
    if entry is None or found is None or issubclass(found, LoopStart | LoopEnd):
        return False
    port = link.port or next(iter(found.outputs), "")
    return port == "table" and [*found.inputs] == [*entry.inputs] == ["table"]


def _applier(type_name: str) -> str | None:
    """The type of node that applies this one's model to other rows."""
    found = known_class(type_name)
    model = found.outputs.get("model") if found else None
    fitting = [
        name
        for name, node in library().items()
        if model
        and {port: one.type for port, one in node.inputs.items()}
        == {"model": model.type, "table": TABLE}
    ]
    return min(fitting, key=lambda name: not name.endswith("_apply"), default=None)


def _user_of(workflow: Workflow, fitted: str, applier: str) -> NodeEntry:
    """The node that applies the model already, for its settings, or else a new one."""
    users = (
        entry
        for entry in workflow.nodes.values()
        if entry.type == applier and entry.inputs.get("model") == (fitted, "model")
    )
    return next(users, NodeEntry(applier))


def _partitioner(tuning: Tuning) -> NodeEntry:
    settings: dict[str, Any] = {"folds": tuning.folds}
    if tuning.class_column:
        settings |= {"sampling": "stratified", "column": escape(tuning.class_column)}
    return NodeEntry("x_partitioner", settings=settings)


def _search_start(tuning: Tuning, learner: str) -> NodeEntry:
    ranges = {f"{learner}.{name}": dict(values) for name, values in tuning.ranges.items()}
    drawing = {} if tuning.trials is None else {"strategy": "random", "trials": tuning.trials}
    return NodeEntry(SEARCH_START, settings={RANGES: ranges, **drawing})


def _with_block(workflow: Workflow, block: Workflow, source: str, learner: str) -> Workflow:
    """The block goes above all that is there, and the learner moves on to beyond its end."""
    at = positions_of(workflow)
    tops = [y - ABOVE for _, y in at.values()] + [one.position[1] for one in workflow.annotations]
    arranged = arrange(block)
    height = max(y for _, y in arranged.values()) + BELOW + 2 * MARGIN
    corner = snapped((at[source][0] + COLUMN, min(tops) - height))
    block = move(edits.place(block, arranged), Selection.everything(block), corner)
    shift = max(positions_of(block).values())[0] + COLUMN - at[learner][0]
    after = Selection.of(learner, *nx.descendants(Diagram(workflow).graph(), learner))
    workflow = move(workflow, after, (max(shift, 0), 0))
    nodes: dict[str, NodeEntry] = {}
    for name, entry in workflow.nodes.items():  # The file reads in running order.
        nodes |= {**block.nodes, name: entry} if name == learner else {name: entry}
    return replace(workflow, nodes=nodes)
