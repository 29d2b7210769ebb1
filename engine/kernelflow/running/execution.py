"""Executing one step."""

import time
from collections.abc import Mapping

import numpy as np

from kernelflow.cache import Product
from kernelflow.errors import FileError
from kernelflow.node import Context, Node
from kernelflow.planning.configuring import as_problem, configure, input_digests
from kernelflow.planning.plan import Step
from kernelflow.ports import Payload
from kernelflow.running.results import NodeResult, State
from kernelflow.workflow import Workflow


def execute_step(
    workflow: Workflow, step: Step, node: Node, inputs: Mapping[str, Payload], context: Context
) -> NodeResult:
    """Run a node on its inputs. Whatever goes wrong becomes a failed result."""
    started = time.perf_counter()
    try:
        # Some specs were unknown when the plan was made.
        configure(node, {port: payload.spec for port, payload in inputs.items()})
        outputs = node.execute(context, **inputs)
        _check_outputs(node, outputs)
        if input_digests(node) != step.digests:
            # The result would be stored under the key of the old content.
            raise FileError("The file changed during the run. Run again.")
    except Exception as error:
        return NodeResult(
            step.type,
            State.FAILED,
            time.perf_counter() - started,
            problems=(as_problem(workflow, step.id, error),),
            early_warnings=tuple(context.warnings),
        )
    seconds = time.perf_counter() - started
    metrics = {
        name: figure.item() if isinstance(figure, np.generic) else figure
        for name, figure in context.metrics.items()
    }
    product = Product(outputs, metrics, tuple(context.warnings), seconds)
    return NodeResult(step.type, State.EXECUTED, seconds, product)


def _check_outputs(node: Node, outputs: Mapping[str, Payload]) -> None:
    for name, port in node.outputs.items():
        if not isinstance(getattr(outputs.get(name), "spec", None), port.type.spec):
            raise TypeError(f"execute() must return a {port.type.title} under '{name}'")
