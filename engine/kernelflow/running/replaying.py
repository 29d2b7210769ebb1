"""Fitting a model's chain again, on other rows or with other settings."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from kernelflow.caching.cache import Cache
from kernelflow.caching.product import Product
from kernelflow.errors import NodeError, WorkflowError
from kernelflow.modelling.node_step import NodeStep
from kernelflow.modelling.pipeline import Pipeline
from kernelflow.modelling.predictive import PredictiveModel
from kernelflow.modelling.replaying import Choice, Choices, Replay, Replayer, Study
from kernelflow.modelling.steps import FilteringNode, FittedStep, Mask, RowWiseNode
from kernelflow.node.base import Context, Node, Outputs
from kernelflow.node.loops import Round
from kernelflow.node.ports import Payload
from kernelflow.planning.chains import (
    chain_feeders,
    figures_used,
    learners_of,
    name_beside,
    replayed,
)
from kernelflow.planning.configuring import as_problem
from kernelflow.planning.flattening import scope_of
from kernelflow.planning.outputs import OutputId
from kernelflow.planning.overrides import Overrides
from kernelflow.planning.plan import Chain, Plan, Step
from kernelflow.planning.steps import content_key
from kernelflow.registry import package_of
from kernelflow.running.execution import Results, attempt, final_node, run_node, run_replayer
from kernelflow.running.results import NodeResult, State
from kernelflow.running.rounds import gist_of, outcomes_of, rounds_of, slimmed, unseen_warnings
from kernelflow.running.threads import Outcome, Spreader, on_threads
from kernelflow.tables.table import Table


@dataclass(frozen=True)
class PlannedStudy(Study):
    plan: Plan
    # The replayer's.
    step: Step
    results: Results
    cache: Cache
    spread: Spreader = on_threads
    lasting: bool = False
    # Inside another study, or in a trial: the overrides, and the keys of the `results`, where they
    # are not the plan's.
    overrides: Overrides | None = None
    keys: Mapping[str, str] = field(default_factory=dict)
    kept: Choices = field(default_factory=dict)

    @property
    def models(self) -> list[str]:
        return [chain.name for chain in self.step.chains]

    @property
    def rows(self) -> Table:
        rows = self._output(self.step.chains[0].start)
        assert isinstance(rows, Table)
        return rows

    @property
    def learners(self) -> dict[str, Node]:
        ends = learners_of(self.step, self.plan.steps)
        return {name: self.node(end) for name, end in ends.items()}

    @property
    def steps(self) -> dict[str, Node]:
        ends = learners_of(self.step, self.plan.steps).values()
        passed = self.plan.in_order(replayed(self.step, self.plan.steps).difference(ends))
        return {self._name(name): self.node(name) for name in passed}

    def fit(
        self,
        context: Context,
        model: str,
        rows: Mask | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> Pipeline:
        chain = self.chain(model)
        return self.varied(overrides)._on(rows)._fitted(context, chain)._pipeline(chain)

    def choices(self, context: Context, model: str) -> Choices:
        return {step: choice for step, choice, _ in self._descent(context, model)}

    def keeping(self, choices: Choices) -> "PlannedStudy":
        return replace(self, kept=choices)

    def chosen_learner(self) -> tuple[str, "PlannedStudy"]:
        """Once the replayer has run: its model's learner, and a study with the chosen values."""
        study, choice = self._chosen()
        model = choice.model
        for _, choice, inner in study._descent(Context(), model):
            study, model = inner, choice.model
        return study.chain(model).model.node, study

    def _chosen(self) -> tuple["PlannedStudy", Choice]:
        node = self.node(self.step.id)
        assert isinstance(node, Replayer)
        choice = node.choice(self.models, self.results[self.step.id].metrics)
        return self.varied(choice.overrides), choice

    def _descent(
        self, context: Context, model: str
    ) -> Iterator[tuple[str, Choice, "PlannedStudy"]]:
        """Each replayer that a chain ends in, its choice, and its study with that applied."""
        chain = self.chain(model)
        step = self.plan.steps[chain.model.node]
        if step.chains:
            inner, choice = replace(self._fitted(context.fresh(), chain), step=step)._chosen()
            yield step.id, choice, inner
            yield from inner._descent(context, choice.model)

    def _fitted(self, context: Context, chain: Chain) -> "PlannedStudy":
        """With the results of the chain's members on its rows."""
        study, seconds = replace(self, keys=self.chain_keys(chain)), 0.0
        for member, inputs in chain.members.items():
            # The learner takes nearly all of the time.
            own = context.fresh() if member == chain.model.node else context.at(0)
            own.progress(0.0)
            result = study._run(own, member, inputs)
            assert result.product is not None
            seconds += result.product.seconds
            told = set(map(gist_of, self.results[member].warnings))
            context.relay(member, (one for one in result.warnings if gist_of(one) not in told))
            study = replace(study, results={**study.results, member: result})
        context.record(seconds=seconds)
        return study

    def studied(self, context: Context, model: Pipeline, rows: Mask) -> tuple[Table, Table]:
        steps = [step.stamp for step in model.steps]
        target = model.model.spec.target.name, model.target_after
        key = content_key("studied", self._rows_key(rows), steps, model.names[:-1], target)
        with self.cache.making(key):
            if (product := self.cache.get(key)) is None:
                own = context.fresh()
                table, truth = model.studied(own, self.rows.take(rows))
                product = Product({"table": table, "truth": truth}, {}, tuple(own.warnings), 0.0)
                self.cache.put(key, product, lasting=False)
        context.warnings += product.warnings
        tables: Any = product.outputs
        return tables["table"], tables["truth"]

    def run(self, context: Context, replays: Sequence[Replay]) -> list[Round]:
        node, steps = self.node(self.step.id), self.plan.steps
        assert isinstance(node, Replayer)
        needed = slimmed(
            self.results,
            chain_feeders(self.step, steps),
            replayed(self.step, steps) | figures_used(self.step, steps),
        )
        job = ReplayJob(self.plan, self.step, needed, self.overrides, self.keys, node, replays)
        outcomes = outcomes_of(
            job,
            len(replays),
            context,
            self.cache,
            self.spread,
            tolerant=node.tolerates_failures,
            lasting=self.lasting,
        )
        failed = [position for position, outcome in outcomes.items() if isinstance(outcome, str)]
        if failed and not node.tolerates_failures:
            raise NodeError(f"In {replays[min(failed)].label}: {outcomes[min(failed)]}")
        context.warnings += unseen_warnings(replays, outcomes, context.warnings)
        return rounds_of(replays, outcomes)

    def chain(self, model: str) -> Chain:
        return self.step.chains[self.models.index(model)]

    def node(self, node_id: str) -> Node:
        try:
            return final_node(self.plan, self.plan.steps[node_id], self.results, self.overrides)
        except WorkflowError as error:
            raise NodeError(f"'{node_id}': {error.problems[0].message}") from error

    def varied(self, values: Mapping[str, Any] | None) -> "PlannedStudy":
        if not values:
            return self
        before, scope = self.overrides or self.plan.overrides, scope_of(self.step.id)
        return replace(self, overrides=before.extended(self.plan.flat, values, scope, filled=True))

    def chain_keys(self, chain: Chain) -> dict[str, str]:
        """With the key of each member that differs from the plan's, in its settings or its rows."""
        keys = dict(self.keys)
        for member, inputs in chain.members.items():
            step, node = self.plan.steps[member], self.node(member)
            changed = {port: keys.get(source.node) for port, source in inputs.items()}
            for inner in step.chains:
                inner_keys = replace(self, keys=keys).chain_keys(inner)
                changed[inner.name] = inner_keys.get(inner.model.node)
            if any(changed.values()) or node != final_node(self.plan, step, self.results):
                fed = {
                    port: (changed[port] or self.plan.steps[name].key, output)
                    for port, (name, output) in inputs.items()
                }
                # A replayer's result also depends on how its chains are written, as its key does.
                own = (step.key, changed) if step.chains else step.digests
                keys[member] = content_key(
                    step.type, package_of(step.type), node.model_dump(), fed, own
                )
        return keys

    def _on(self, rows: Mask | None) -> "PlannedStudy":
        if rows is None:
            return self
        name, port = self.step.chains[0].start
        start = self.results[name]
        assert start.product is not None
        part = replace(start.product, outputs={**start.outputs, port: self.rows.take(rows)})
        return replace(
            self,
            results={**self.results, name: replace(start, product=part)},
            keys={**self.keys, name: self._rows_key(rows)},
        )

    def _rows_key(self, rows: Mask) -> str:
        name, port = self.step.chains[0].start
        whole = self.keys.get(name) or self.plan.steps[name].key
        return content_key(whole, port, sha256(rows.tobytes()).hexdigest())

    def _run(self, context: Context, member: str, inputs: Mapping[str, OutputId]) -> NodeResult:
        if (key := self.keys.get(member)) is None:
            return self.results[member]
        step, node = replace(self.plan.steps[member], key=key), self.node(member)
        if choice := self.kept.get(member):
            model = replace(self, step=step).fit(context, choice.model, None, choice.overrides)
            seconds = float(context.metrics["seconds"] or 0)
            chosen = Product({"model": model}, {}, tuple(context.warnings), seconds)
            return NodeResult(step.type, State.EXECUTED, seconds, chosen)

        def work() -> Outputs:
            if step.chains:
                return run_replayer(node, context, replace(self, step=step, lasting=False))
            return run_node(
                node, context, {port: self._output(one) for port, one in inputs.items()}
            )

        with self.cache.making(key):
            if product := self.cache.get(key):
                return NodeResult(step.type, State.EXECUTED, 0.0, product)
            result = attempt(self.plan, step, context, work)
            if result.product is None:
                problem = result.problems[0]
                raise NodeError(f"'{member}': {problem.message}") from problem.cause
            self.cache.put(key, result.product, lasting=False)
            return result

    def _pipeline(self, chain: Chain) -> Pipeline:
        steps = {}
        for name in chain.steps:
            inputs = {port: self._output(source) for port, source in chain.members[name].items()}
            given = [*self.results[name].outputs.values(), *inputs.values()]
            if fitted := next((one for one in given if isinstance(one, FittedStep)), None):
                steps[self._name(name)] = fitted
            elif isinstance(node := self.node(name), RowWiseNode | FilteringNode):
                rows = inputs["table"]
                assert isinstance(rows, Table)
                steps[self._name(name)] = NodeStep.of(self.plan.steps[name].type, node, rows.schema)
        model = self._output(chain.model)
        assert isinstance(model, PredictiveModel)
        return Pipeline.of(self.rows, steps, self._name(chain.model.node), model)

    def _output(self, source: OutputId) -> Payload:
        return self.results[source.node].outputs[source.port]

    def _name(self, node_id: str) -> str:
        return name_beside(self.step.id, node_id)


@dataclass(frozen=True)
class ReplayJob:
    """All that it takes to run any iteration of a replayer, here or on another machine."""

    plan: Plan
    step: Step
    results: Results
    overrides: Overrides | None
    keys: Mapping[str, str]
    node: Replayer
    replays: Sequence[Replay]

    def key(self, position: int) -> str | None:
        replay, study = self.replays[position], self._study(Cache())
        chain = study.chain(replay.model)
        try:
            keys = study.varied(replay.overrides).chain_keys(chain)
        except NodeError:
            return None  # A value that a node refuses, as the iteration will find.
        model = keys.get(chain.model.node) or self.plan.steps[chain.model.node].key
        start = keys.get(chain.start.node) or self.plan.steps[chain.start.node].key
        own = self.step.type, package_of(self.step.type), replay.identity
        # Its warnings name the members.
        return content_key("replay", *own, model, start, chain.start.port, list(chain.members))

    def outcome(self, position: int, context: Context, cache: Cache) -> Outcome:
        started, replay = time.perf_counter(), self.replays[position]
        try:
            study = self._study(cache).varied(replay.overrides)
            outputs = self.node.replay(context, study, replay)
        except Exception as error:
            return as_problem(self.plan.flat, self.step.id, error).message
        seconds = time.perf_counter() - started
        return Product(outputs, context.metrics, tuple(context.warnings), seconds)

    def _study(self, cache: Cache) -> PlannedStudy:
        return PlannedStudy(
            self.plan, self.step, self.results, cache, overrides=self.overrides, keys=self.keys
        )
