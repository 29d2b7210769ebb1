"""Telling when scored rows helped to fit the model, or a step before it."""

from collections.abc import Iterable, Iterator, Mapping

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.errors import counted
from kernelflow.modelling.steps import ResamplingNode
from kernelflow.node.loops import LoopStart
from kernelflow.node.ports import TABLE
from kernelflow.planning.loops import Loop
from kernelflow.planning.plan import Plan, Step, learners_before
from kernelflow.running.results import NodeResult
from kernelflow.tables.table import Table


def with_origins(table: Table, key: str) -> Table:
    """Rows that come from no earlier table get origins of their own, drawn from their key."""
    if table.origins is not None:
        return table
    first = int(key[:15], 16)
    return table.with_origins(np.arange(first, first + len(table)))


def all_rows_seen(results: Iterable[NodeResult]) -> NDArray[np.int64]:
    seen = (result.product.rows_seen for result in results if result.product)
    return pd.unique(np.concatenate([rows for rows in seen if rows is not None]))


def leakage_warnings(
    plan: Plan, step: Step, scored: Table, results: Mapping[str, NodeResult]
) -> Iterator[str]:
    learners = plan.in_order(learners_before(step, plan.steps))
    shared = {name: _rows_shared(results[name], scored) for name in learners}
    if not any(shared.values()):
        return
    if step.chains:
        yield from (_outside_chain(name, count, scored) for name, count in shared.items() if count)
        return
    models, folds = _final_models(plan, learners), _cross_validations(plan, step)
    by_model = max((shared[name] for name in models), default=0)
    for name, count in shared.items():
        # Where the training rows are scored, that a normalizer saw them too is no second mistake.
        if count and (name in models or count > by_model):
            yield (
                f"Leakage: '{name}' saw {count:,} of the {counted(len(scored), 'scored row')} "
                "while it was fitted, so the score may be too good. "
                + (_cure_of_model(plan, step) if name in models else _cure(plan, name, folds))
            )


def _outside_chain(name: str, count: int, scored: Table) -> str:
    return (
        f"Leakage: '{name}' saw {count:,} of the {counted(len(scored), 'scored row')}, and is not "
        "fitted again in each fold, so the score may be too good. Make it a part of the chain: "
        "start before it, or if it is a Tuner, connect its model."
    )


def _rows_shared(learner: NodeResult, scored: Table) -> int:
    seen = learner.product.rows_seen if learner.product else None
    if seen is None or scored.origins is None:
        return 0
    return int(np.isin(scored.origins, seen).sum())


def _final_models(plan: Plan, learners: Iterable[str]) -> set[str]:
    """The learners proper, but not one that prepares rows for another, as a kernel PCA does."""
    models = {n for n in learners if plan.steps[n].chains or not _gives_tables(plan, n)[0]}
    return models.difference(*(learners_before(plan.steps[name], plan.steps) for name in models))


def _cross_validations(plan: Plan, scorer: Step) -> list[Loop]:
    """Those that the scored rows have come through."""
    before = nx.ancestors(plan.graph, scorer.id) | {scorer.id}
    return [plan.loops[n] for n in before if n in plan.loops and plan.flat.classes[n].scores_rows]


def _gives_tables(plan: Plan, node_id: str) -> list[bool]:
    return [port.type is TABLE for port in plan.flat.classes[node_id].outputs.values()]


def _cure_of_model(plan: Plan, scorer: Step) -> str:
    if scorer.id in plan.loops:
        return "Train on the X-Partitioner's train output, and predict its test output."
    return "Split the rows with a Partitioner: train on its train part, and predict its test part."


def _cure(plan: Plan, learner: str, cross_validations: Iterable[Loop]) -> str:
    if isinstance(plan.steps[learner].node, LoopStart):
        return (
            "Let the search train and score only on the train part of a Partitioner, and keep the "
            "test part for the final score."
        )
    folded = any(learner not in loop.members for loop in cross_validations)
    splitter = "X-Partitioner" if folded else "Partitioner"
    if isinstance(plan.steps[learner].node, ResamplingNode):
        return f"Move '{learner}' behind the {splitter}'s train output."
    reuse = "join its result" if all(_gives_tables(plan, learner)) else "apply its model"
    return f"Move '{learner}' behind the {splitter}'s train output, and {reuse} to the test output."
