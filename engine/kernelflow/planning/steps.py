"""Working out steps in order: each node's settings, its outputs' specs and its result's key."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from kernelflow.caching.cache import Cache
from kernelflow.components.nodes import Component, ComponentInput
from kernelflow.errors import Problem, WorkflowError
from kernelflow.modelling.replaying import Replayer
from kernelflow.node.base import Node, Specs
from kernelflow.node.loops import LoopEnd, LoopStart
from kernelflow.node.placeholder import Placeholder
from kernelflow.node.script import Script
from kernelflow.planning.chains import FaultUpstreamError, find_chains, planned_learners, replayed
from kernelflow.planning.configuring import as_problem, configure, input_digests
from kernelflow.planning.loops import Loop
from kernelflow.planning.plan import Plan, Step, learners_before
from kernelflow.planning.resolving import Resolver
from kernelflow.registry import package_of
from kernelflow.settings.description import Kind, describe_settings
from kernelflow.workflow.definition import port_of
from kernelflow.workflow.variables import BoundText

# Whatever value these take from another node's metrics, the outputs' specs stay the same.
_HARMLESS = (Kind.NUMBER, Kind.INTEGER, Kind.VARIANT, Kind.OTHER)


def content_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


@dataclass
class StepMaker:
    """Adds to the steps of `plan`, or replaces some of them."""

    plan: Plan
    # The faults found beforehand, by node.
    problems: Mapping[str | None, Sequence[Problem]] = field(default_factory=dict)
    # Its results supply the specs that are unknown until a node has run.
    cache: Cache | None = None
    # An iteration does without specs: it runs at once, and running configures each node anyway.
    with_specs: bool = True

    def __post_init__(self) -> None:
        self._steps = dict(self.plan.steps)
        self._resolver = Resolver(self.plan.flat, self.plan.overrides)
        self._paired = {*self.plan.loops, *(loop.start for loop in self.plan.loops.values())}

    def make(self, node_ids: Sequence[str], *, only_keys: bool = False) -> dict[str, Step]:
        """With `only_keys`, the steps are there already, and just their inputs' keys are new."""
        wanted = set(node_ids)
        for node_id in node_ids:
            old = self._steps.get(node_id)
            self._steps[node_id] = self._keyed(old) if only_keys and old else self._step(node_id)
            loop = self.plan.loops.get(node_id)
            if loop and loop.start in wanted:
                self._close(loop)
            for settled in loop.members if loop else [node_id]:
                self._use_real_specs(settled)
        return self._steps

    def _step(self, node_id: str) -> Step:
        flat, inputs = self.plan.flat, self.plan.wiring.inputs[node_id]
        awaited = self._resolver.awaited(node_id)
        step = Step(
            id=node_id,
            type=flat.nodes[node_id].type,
            node_class=flat.classes.get(node_id),
            node=None,
            inputs=inputs,
            input_specs=self._specs(inputs),
            problems=tuple(self.problems.get(node_id, ())),
            awaits=frozenset(used.node for metrics in awaited.values() for used in metrics),
        )
        step = replace(
            step, last_learners=self._last_learners(step), branches_off=self._loops_left(step)
        )
        entry = flat.nodes[node_id]
        if step.node_class is None or (entry.unread and not entry.settings):
            return step  # An unknown type or a misspelt `settings` has been reported.
        try:
            step = replace(step, node=self._resolver.node(node_id))
        except WorkflowError as error:
            return replace(step, problems=(*step.problems, *error.problems))
        step = replace(step, held_by=self._holder(step))
        declared = describe_settings(step.node_class)
        step = self._configured(step, all(declared[name].kind in _HARMLESS for name in awaited))
        return self._keyed(step)

    def _keyed(self, step: Step) -> Step:
        awaited = self._resolver.awaited(step.id) if step.awaits else {}
        written = self._resolver.written(step.id)
        pending = [
            [[value for path, value in written.items() if path[0] == name], sorted(metrics)]
            for name, metrics in awaited.items()
        ]
        bound = [value.values for _, value in step.node or () if isinstance(value, BoundText)]
        key = self._key(step, [*pending, *map(repr, bound)])
        if key and self.plan.flat.classes[step.id].volatile:
            return self._as_read(step, key)
        return replace(step, key=key)

    def _as_read(self, step: Step, request: str) -> Step:
        reading = self.plan.readings.get(step.id)
        answer = reading.digest if reading and reading.request == request else ["unread", step.id]
        return replace(step, request=request, key=content_key(request, answer))

    def _holder(self, step: Step) -> str | None:
        if isinstance(step.node, Placeholder) and step.node.frozen is None:
            return step.id
        before = (self._steps[name].held_by for name in self.plan.graph.predecessors(step.id))
        return next(filter(None, before), None)

    def _specs(self, sources: Mapping[str, tuple[str, str]]) -> Specs:
        return {
            name: self._steps[node].output_specs.get(port) for name, (node, port) in sources.items()
        }

    def _configured(self, step: Step, settings_known: bool) -> Step:
        node = step.node
        assert node is not None
        if isinstance(node, Component):
            return replace(step, output_specs=self._specs(self.plan.wiring.sources[step.id]))
        try:
            step = replace(step, digests=input_digests(node))
            specs, others = step.input_specs, {}
            if isinstance(node, Replayer) and self._is_connected(step, node):
                step = self._with_chains(step)
                specs = {"table": step.input_specs["table"]}
                others = {"learners": planned_learners(step, self._steps)}
            known = all(spec is not None for spec in specs.values())
            if self.with_specs and settings_known and known and self._is_connected(step, node):
                step = replace(step, output_specs=configure(node, specs, **others))
        except FaultUpstreamError:
            return step
        except Exception as error:
            problem = as_problem(self.plan.flat, step.id, error)
            return replace(step, problems=(*step.problems, problem))
        return step

    def _with_chains(self, step: Step) -> Step:
        step = replace(step, chains=find_chains(self.plan, self._steps, step))
        members = replayed(step, self._steps)
        before = frozenset().union(*(self._steps[name].last_learners for name in members))
        return replace(
            step,
            input_specs={**step.input_specs, **self._specs({"table": step.chains[0].start})},
            # What it fits again has seen only the rows that it gives them.
            last_learners=(step.last_learners | before) - members,
        )

    @staticmethod
    def _is_connected(step: Step, node: Node) -> bool:
        if isinstance(node, ComponentInput) and "/" in step.id:
            return bool(step.inputs)
        linked = set(map(port_of, step.inputs))
        return all(name in linked or port.optional for name, port in node.inputs.items())

    def _key(self, step: Step, pending: object) -> str | None:
        node = step.node
        before = {name: self._steps[name].key for name in self.plan.graph.predecessors(step.id)}
        if (
            not node
            or step.problems
            or step.held_by
            or None in before.values()
            or not self._is_connected(step, node)
        ):
            return None
        if isinstance(node, LoopStart | LoopEnd) and step.id not in self._paired:
            return None
        if isinstance(node, Replayer) and not step.chains:
            return None
        sources = self.plan.wiring.sources[step.id]
        return content_key(
            step.type,
            package_of(step.type),
            node.model_dump(exclude={"show"} if isinstance(node, LoopStart) else None),
            step.digests,
            sorted((name, self._steps[node].key, port) for name, (node, port) in sources.items()),
            sorted(map(str, before.values())),
            pending,
            # Its warnings name them.
            sorted(learners_before(step, self._steps)) if node.scores_rows else None,
            # A search varies their settings as they are written, and its results name them.
            [
                (name, list(self._resolver.written(name).items()))
                for name in sorted(replayed(step, self._steps))
            ],
            [chain.name for chain in step.chains],
            # Its relative paths start there.
            self.plan.folder_of(step.id) if isinstance(node, Script) else None,
        )

    def _last_learners(self, step: Step) -> frozenset[str]:
        found: set[str] = set()
        sources = self.plan.wiring.sources[step.id].values()
        for name in {source.node for source in sources} | step.awaits & self._steps.keys():
            source = self._steps[name]
            if source.chains and name not in step.awaits and (name, "model") not in sources:
                found |= source.last_learners  # Its tables come from rows that were held out.
                continue
            if loop := self.plan.loops.get(name):
                # Each iteration was checked by itself. What remains is the choice among them.
                found |= learners_before(source, self._steps) - loop.members
                source = self._steps[loop.start]
            learns = source.node is not None and source.node.learns_from_rows
            if learns and (loop or not isinstance(source.node, LoopStart)):
                found.add(source.id)
            else:
                found |= source.last_learners
        return frozenset(found)

    def _loops_left(self, step: Step) -> frozenset[str]:
        feeders = {source.node for source in self.plan.wiring.sources[step.id].values()}
        # Whatever branches off a loop waits for its end.
        loops = filter(None, map(self.plan.loops.get, self.plan.graph.predecessors(step.id)))
        left = frozenset(
            loop.start
            for loop in loops
            if step.id not in loop.members and feeders & (loop.members - {loop.end})
        )
        left = left.union(*(self._steps[name].branches_off for name in feeders))
        return left - self.plan.loops[step.id].members if step.id in self.plan.loops else left

    def _close(self, loop: Loop) -> None:
        """Key a whole loop. The nodes inside stand for the iteration that is shown."""
        end, start = self._steps[loop.end], self._steps[loop.start].node
        key = end.key and content_key("loop", end.key, sorted(loop.members))
        self._steps[loop.end] = replace(end, key=key)
        shown = start.show if isinstance(start, LoopStart) else None
        for member in loop.members - {loop.end}:
            # Its own key tells which iteration an inner loop shows.
            inner = key and content_key(key, shown, member, self._steps[member].key)
            held_by = self._steps[member].held_by or end.held_by
            self._steps[member] = replace(self._steps[member], key=inner, held_by=held_by)

    def _use_real_specs(self, node_id: str) -> None:
        step = self._steps[node_id]
        if self.cache and (product := self.cache.fetch(step.key)):
            self._steps[node_id] = replace(step, output_specs=product.specs)
