"""Executing one step."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelflow.caching.product import Product
from kernelflow.components.nodes import Component
from kernelflow.errors import FileError, NodeError, WorkflowError
from kernelflow.modelling.replaying import Study
from kernelflow.node.base import Context, Metrics, Node, Outputs
from kernelflow.node.loops import LoopEnd, LoopStart
from kernelflow.node.ports import Payload
from kernelflow.node.script import NOT_ALLOWED, Script
from kernelflow.node.vector_notes import passed_over_vectors
from kernelflow.planning.chains import replayed
from kernelflow.planning.configuring import as_problem, configure, input_digests
from kernelflow.planning.flattening import scope_of
from kernelflow.planning.outputs import OutputId
from kernelflow.planning.overrides import Overrides
from kernelflow.planning.plan import Plan, Step
from kernelflow.planning.resolving import Resolver
from kernelflow.planning.steps import content_key
from kernelflow.running.leakage import all_rows_seen, leakage_warnings, with_origins
from kernelflow.running.results import NodeResult, State
from kernelflow.tables.array_table import lightened
from kernelflow.tables.frames import digest_of
from kernelflow.tables.table import Table

Results = Mapping[str, NodeResult]


def inputs_of(plan: Plan, step: Step, results: Results) -> dict[str, Payload]:
    sources = plan.wiring.sources[step.id]
    return {name: results[node].outputs[port] for name, (node, port) in sources.items()}


def final_node(
    plan: Plan, step: Step, results: Results, overrides: Overrides | None = None
) -> Node:
    """The step's node, with what only a run can tell filled in, and with other `overrides`."""
    assert step.node is not None
    if not (step.awaits or step.branches_off or overrides):
        return step.node
    overrides = overrides or plan.overrides
    for start in plan.in_order(step.branches_off):
        scope = scope_of(start)
        variables = plan.flat.scopes[scope].variables
        shown = {name: value for name, value in results[start].metrics.items() if name in variables}
        overrides = overrides.extended(plan.flat, shown, scope, filled=True)
    metrics = {name: results[name].metrics for name in step.awaits}
    return Resolver(plan.flat, overrides, metrics).node(step.id)


def run_node(
    node: Node, context: Context, inputs: Mapping[str, Payload], **others: object
) -> Outputs:
    if not isinstance(node, Component):
        # Some specs were unknown when the plan was made.
        configure(node, {port: payload.spec for port, payload in inputs.items()})
        context.warnings += passed_over_vectors(node, inputs)
    return node.execute(context, **inputs, **others)


def run_replayer(node: Node, context: Context, study: Study) -> Outputs:
    configure(node, {"table": study.rows.schema}, learners=study.learners)
    return node.execute(context, study=study)


def execute_step(
    plan: Plan, step: Step, results: Results, context: Context, study: Study | None = None
) -> NodeResult:
    """Run a node on the results before it. Whatever goes wrong becomes a failed result."""
    inputs = inputs_of(plan, step, results)
    table = study.rows if study else inputs.get("table")

    def work() -> Outputs:
        node = final_node(plan, step, results)
        if study:
            outputs = run_replayer(node, context, study)
        elif isinstance(node, Script):
            if node.code not in plan.allowed_code:
                raise NodeError(NOT_ALLOWED)
            outputs = run_node(node, context, inputs, folder=plan.folder_of(step.id))
        else:
            outputs = run_node(node, context, inputs, **_loop_arguments(plan, step, results))
        if input_digests(node) != step.digests:
            # The result would be stored under the key of the old content.
            raise FileError("The file changed during the run. Run again.")
        if node.scores_rows and isinstance(table, Table):
            context.warnings += leakage_warnings(plan, step, table, results)
        context.warnings += _branch_warnings(plan, step)
        context.warnings += _caveats(plan, step, results)
        return outputs

    assert step.node is not None
    sees_rows = step.node.learns_from_rows or step.node.scores_rows
    rows_seen = table.origins if sees_rows and isinstance(table, Table) else None
    if study:
        rows_seen = all_rows_seen(results[name] for name in replayed(step, plan.steps))
    return attempt(plan, step, context, work, rows_seen)


def _loop_arguments(plan: Plan, step: Step, results: Results) -> dict[str, Any]:
    if isinstance(step.node, LoopStart):
        return {"iteration": step.iteration}
    if isinstance(step.node, LoopEnd) and step.node.judges:
        return {"metrics": _metrics_behind(plan, step.inputs[step.node.judges], results)}
    return {}


def _metrics_behind(plan: Plan, source: OutputId, results: Results) -> Metrics:
    """The metrics of the node that made an output, which may be inside a component."""
    while source.node in plan.flat.scopes:
        inner = plan.wiring.sources[source.node][source.port]
        if inner.node not in results:
            break
        source = inner
    return results[source.node].metrics


def attempt(
    plan: Plan,
    step: Step,
    context: Context,
    work: Callable[[], Outputs],
    rows_seen: NDArray[np.int64] | None = None,
) -> NodeResult:
    """The result of `work`, done for `step`."""
    started = time.perf_counter()
    try:
        outputs = _checked(step, work())
    except Exception as error:
        return failure(plan, step, context, error, time.perf_counter() - started)
    seconds = time.perf_counter() - started
    metrics = {
        name: figure.item() if isinstance(figure, np.generic) else figure
        for name, figure in context.metrics.items()
    }
    printed = "".join(context.printed)
    product = Product(outputs, metrics, tuple(context.warnings), seconds, rows_seen, printed)
    if step.request:
        digests = {port: digest_of(one) for port, one in outputs.items() if isinstance(one, Table)}
        product = replace(product, digest=content_key(digests, metrics, product.warnings))
    return NodeResult(step.type, State.EXECUTED, seconds, product)


def failure(
    plan: Plan, step: Step, context: Context, error: Exception, seconds: float = 0.0
) -> NodeResult:
    if isinstance(error, WorkflowError):
        problems = error.problems
    else:
        problems = (as_problem(plan.flat, step.id, error),)
    warnings, printed = tuple(context.warnings), "".join(context.printed)
    return NodeResult(step.type, State.FAILED, seconds, None, problems, warnings, None, printed)


def _checked(step: Step, outputs: Outputs) -> Outputs:
    assert step.node is not None
    checked = {}
    for name, port in step.node.outputs.items():
        payload = (outputs or {}).get(name)
        if payload is None or not isinstance(getattr(payload, "spec", None), port.type.spec):
            raise TypeError(f"execute() must return a {port.type.title} under '{name}'")
        if isinstance(payload, Table):
            payload.require_plain_labels()
            payload = with_origins(lightened(payload), content_key(step.request or step.key, name))
        checked[name] = payload
    return checked


def _branch_warnings(plan: Plan, step: Step) -> list[str]:
    feeders = {source.node for source in step.inputs.values()}
    # Whatever branches off a loop waits for its end.
    for loop in filter(None, map(plan.loops.get, plan.graph.predecessors(step.id))):
        start = plan.steps[loop.start].node
        constant = (
            {loop.start} if isinstance(start, LoopStart) and start.constant_outputs else set()
        )
        if step.id not in loop.members and feeders & (loop.members - constant - {loop.end}):
            return [
                f"This node branches off the loop that begins at '{loop.start}', and so gets only "
                f"the iteration that is shown. For all of them, connect it to '{loop.end}'."
            ]
    return []


def _caveats(plan: Plan, step: Step, results: Results) -> Iterator[str]:
    for name, port in step.inputs.values():
        source = plan.steps[name].node
        caveat = source and source.outputs[port].caveat
        if caveat and (words := caveat(results[name].metrics)):
            yield f"'{name}' {words}"
