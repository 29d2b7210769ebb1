"""Telling when scored rows helped to fit the model, or a step before it."""

from collections.abc import Iterator, Mapping

import networkx as nx
import numpy as np
import pandas as pd

from kernelflow.errors import counted
from kernelflow.loop_nodes import LoopStart
from kernelflow.planning.plan import Plan, Step
from kernelflow.ports import TABLE
from kernelflow.running.results import NodeResult
from kernelflow.table import Table


def with_origins(table: Table, key: str) -> Table:
    """Rows that come from no earlier table get origins of their own, drawn from their key."""
    if table.origins is not None:
        return table
    first = int(key[:15], 16)
    return Table(table.to_pandas(), table.schema, np.arange(first, first + len(table)))


def leakage_warnings(
    plan: Plan, step: Step, scored: Table, results: Mapping[str, NodeResult]
) -> Iterator[str]:
    shared = {
        name: _rows_shared(results[name], scored) for name in plan.steps if name in step.learners
    }
    by_model = max((count for name, count in shared.items() if _is_model(plan, name)), default=0)
    for name, count in shared.items():
        # Where the training rows are scored, that a normalizer saw them too is no second mistake.
        if count and (_is_model(plan, name) or count > by_model):
            yield (
                f"Leakage: '{name}' saw {count:,} of the {counted(len(scored), 'scored row')} "
                "while it was fitted, so the score may be too good. "
                + _cure(plan, plan.steps[name], step)
            )


def _rows_shared(learner: NodeResult, scored: Table) -> int:
    seen = learner.product.rows_seen if learner.product else None
    if seen is None or scored.origins is None:
        return 0
    return int(pd.Index(scored.origins).isin(seen).sum())


def _is_model(plan: Plan, node_id: str) -> bool:
    """Whether the node is a learner proper, and not a step that prepares rows for one."""
    return next(iter(plan.flat.classes[node_id].outputs.values())).type is not TABLE


def _cure(plan: Plan, learner: Step, scorer: Step) -> str:
    assert learner.node is not None
    if isinstance(learner.node, LoopStart):
        return "Search on the train part of a Partitioner, and score its test part."
    if _is_model(plan, learner.id):
        return (
            "Split the rows with a Partitioner: train on its train part, and predict its test part."
        )
    before = nx.ancestors(plan.graph, scorer.id) | {scorer.id}
    folded = any(
        end in before and learner.id not in loop.members and plan.flat.classes[end].scores_rows
        for end, loop in plan.loops.items()
    )
    splitter = "X-Partitioner" if folded else "Partitioner"
    return (
        f"Move '{learner.id}' behind the {splitter}'s train output, and apply its model to the "
        "test output."
    )
