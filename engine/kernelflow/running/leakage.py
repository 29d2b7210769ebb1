"""Telling when scored rows helped to fit the model, or a step before it."""

from collections.abc import Iterator, Mapping

import networkx as nx
import numpy as np
import pandas as pd

from kernelflow.errors import counted
from kernelflow.loop_nodes import LoopStart
from kernelflow.planning.plan import Plan, Step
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
    for learner in [plan.steps[name] for name in plan.steps if name in step.learners]:
        product = results[learner.id].product
        if product and product.rows_seen is not None and scored.origins is not None:
            shared = int(pd.Index(scored.origins).isin(product.rows_seen).sum())
            if shared:
                yield (
                    f"Leakage: '{learner.id}' saw {shared:,} of the "
                    f"{counted(len(scored), 'scored row')} while it was fitted, so the score may "
                    f"be too good. {_cure(plan, learner, step)}"
                )


def _cure(plan: Plan, learner: Step, scorer: Step) -> str:
    assert learner.node is not None
    if isinstance(learner.node, LoopStart):
        return "Search on the train part of a Partitioner, and score its test part."
    if "table" not in learner.node.outputs:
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
        f"Move '{learner.id}' behind the {splitter}'s train output, and give its model to a "
        f"{learner.node.info.title} (Apply) on the test output."
    )
