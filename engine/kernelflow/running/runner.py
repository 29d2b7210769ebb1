"""Running a plan's steps, side by side where they do not depend on each other."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from kernelflow.cache import Cache
from kernelflow.errors import Cancelled
from kernelflow.node import Context, Node, Writer
from kernelflow.planning.plan import Plan, Step
from kernelflow.running.events import Finished, Listener, Progressed, Started
from kernelflow.running.execution import execute_step
from kernelflow.running.results import NodeResult, RunResult, State

POLL_SECONDS = 0.05
# How long a cancelled node gets to stop by itself, before the run ends without it.
GRACE_SECONDS = 0.4


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def run_plan(
    plan: Plan,
    targets: Iterable[str] | None = None,
    *,
    cache: Cache | None = None,
    cancel: threading.Event | None = None,
    listener: Listener = lambda _: None,
) -> RunResult:
    """Execute `targets`, or all nodes, and what they need. Set `cancel` to stop.

    A node with a problem fails, and those after it are skipped; the other branches run on.
    """
    run = _Run(plan, plan.needed_for(targets), cache or Cache(), cancel, listener)
    return run.to_the_end()


class _Run:
    def __init__(
        self,
        plan: Plan,
        needed: list[str],
        cache: Cache,
        cancel: threading.Event | None,
        listener: Listener,
    ) -> None:
        self._plan = plan
        self._cache = cache
        self._cancel = cancel or threading.Event()
        self._listener = listener
        self._unfinished_inputs = {node_id: plan.graph.in_degree(node_id) for node_id in needed}
        self._ready = deque(node_id for node_id in needed if not self._unfinished_inputs[node_id])
        self._running: dict[Future[NodeResult], Step] = {}
        self._results: dict[str, NodeResult] = {}
        self._failure_behind: dict[str, str] = {}
        self._cores = usable_cores()
        self._pool = ThreadPoolExecutor(max(2, self._cores), thread_name_prefix="kernelflow")

    def to_the_end(self) -> RunResult:
        try:
            while (self._ready or self._running) and not self._cancel.is_set():
                while self._ready:
                    self._begin(self._plan.steps[self._ready.popleft()])
                self._collect(wait(self._running, POLL_SECONDS, FIRST_COMPLETED).done)
            self._collect(wait(self._running, GRACE_SECONDS).done)
        except BaseException:  # Ctrl-C in a script: the workers must not carry on unseen.
            self._cancel.set()
            raise
        finally:
            self._pool.shutdown(wait=False, cancel_futures=True)
        for node_id in self._unfinished_inputs:
            if node_id not in self._results:
                self._finish(self._plan.steps[node_id], self._cancelled(self._plan.steps[node_id]))
        return RunResult({node_id: self._results[node_id] for node_id in self._unfinished_inputs})

    def _begin(self, step: Step) -> None:
        feeders = self._plan.graph.predecessors(step.id)
        failure = next(
            (self._failure_behind[f] for f in feeders if f in self._failure_behind), None
        )
        if step.problems:
            self._finish(step, NodeResult(step.type, State.FAILED, problems=step.problems))
        elif failure is not None or step.node is None:
            self._failure_behind[step.id] = str(failure)
            reason = f"Not run, because '{failure}' failed."
            self._finish(step, self._not_run(step, State.SKIPPED, reason))
        elif not isinstance(step.node, Writer) and (product := self._cache.get(step.key)):
            self._finish(step, NodeResult(step.type, State.EXECUTED, 0.0, product))
        else:
            self._running[self._pool.submit(self._execute, step, step.node)] = step

    def _execute(self, step: Step, node: Node) -> NodeResult:
        """Runs on a worker thread."""
        last_report = time.monotonic()

        def on_progress(fraction: float) -> None:
            nonlocal last_report
            if self._cancel.is_set():
                raise Cancelled
            if time.monotonic() - last_report >= POLL_SECONDS:
                last_report = time.monotonic()
                self._listener(Progressed(step, min(max(float(fraction), 0.0), 1.0)))

        inputs = {
            port: self._results[source.node].outputs[source.port]
            for port, source in step.inputs.items()
        }
        try:
            on_progress(0.0)
            self._listener(Started(step))
            context = Context(self._cores, on_progress)
            result = execute_step(self._plan.workflow, step, node, inputs, context)
        except Cancelled:
            return self._cancelled(step)
        if step.key and result.product:
            self._cache.put(step.key, result.product)
        return result

    def _collect(self, done: Iterable[Future[NodeResult]]) -> None:
        for future in done:
            self._finish(self._running.pop(future), future.result())

    def _finish(self, step: Step, result: NodeResult) -> None:
        self._results[step.id] = result
        if result.state is State.FAILED:
            self._failure_behind[step.id] = step.id
        self._listener(Finished(step, result))
        for successor in self._plan.graph.successors(step.id):
            if successor in self._unfinished_inputs and result.state is not State.CANCELLED:
                self._unfinished_inputs[successor] -= 1
                if not self._unfinished_inputs[successor]:
                    self._ready.append(successor)

    def _cancelled(self, step: Step) -> NodeResult:
        return self._not_run(step, State.CANCELLED, "The run was cancelled.")

    def _not_run(self, step: Step, state: State, reason: str) -> NodeResult:
        problem = self._plan.workflow.problem(reason, "nodes", step.id)
        return NodeResult(step.type, state, problems=(problem,))
