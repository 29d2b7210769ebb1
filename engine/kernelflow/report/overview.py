"""What the report opens with: the data, the models, how they compare, and the one chosen."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from kernelflow.caching.cache import Cache
from kernelflow.errors import counted, listing
from kernelflow.modelling.learner import Learner
from kernelflow.modelling.pipeline import Pipeline
from kernelflow.modelling.predictive import PredictiveModel
from kernelflow.modelling.replaying import Replayer
from kernelflow.node.base import Node
from kernelflow.planning.chains import replayed
from kernelflow.planning.plan import Plan
from kernelflow.report.sections import Section, short_path, shown_settings
from kernelflow.running.replaying import PlannedStudy
from kernelflow.settings.hints import ReadsFile, WritesFile
from kernelflow.tables.cells import cell_text
from kernelflow.tables.table import Table

# With more classes than this, only their number is given.
_MOST_CLASSES = 6

Facts = dict[str, str]


@dataclass(frozen=True)
class ChosenModel:
    # The learner's section.
    learner: Section
    # The id of the node that gives the model.
    source: str
    # How it came about, and what it is.
    facts: Facts
    settings: list[tuple[str, str, bool]]


@dataclass(frozen=True)
class Overview:
    data: list[tuple[str, str]]
    # What each is, by its node's id.
    models: Facts
    comparisons: list[Section]
    chosen: list[ChosenModel]


def overview_of(plan: Plan, sections: Mapping[str, Section]) -> Overview:
    """A node inside a loop shows only one iteration, and so gives no verdict."""
    ran = {name: one for name, one in sections.items() if one.result.product}
    looped = {name for loop in plan.loops.values() for name in loop.members}
    learners = [one for one in sections.values() if _is(one, Learner)]
    replayers = [one for one in sections.values() if _is(one, Replayer)]
    superseded = {name for one in replayers for name in replayed(one.step, plan.steps)} | looped
    # Among several learners that nothing compares, none is the chosen one.
    last = replayers or (learners if len(learners) == 1 else [])
    finals = [one for one in last if one.step.id not in superseded and _model(one)]
    learners, replayers = ([one for one in some if _model(one)] for some in (learners, replayers))
    return Overview(
        [*_sources(plan, ran.values()), *dict(_targets(sections, finals or learners)).items()],
        dict(_models(learners, replayers)),
        [one for one in replayers if _purpose(one) == "compare" and one.step.id not in looped],
        [_chosen(plan, sections, one) for one in finals],
    )


def _is(section: Section, kind: type) -> bool:
    return issubclass(section.step.node_class or Node, kind)


def _model(section: Section) -> PredictiveModel | None:
    outputs = section.result.outputs.values() if section.result.product else ()
    return next((one for one in outputs if isinstance(one, PredictiveModel)), None)


def _purpose(section: Section) -> str | None:
    return section.step.node.purpose if isinstance(section.step.node, Replayer) else None


def _sources(plan: Plan, sections: Iterable[Section]) -> Iterator[tuple[str, str]]:
    for section in sections:
        step, table = section.step, section.result.outputs.get("table")
        if step.node and not step.node.inputs and not step.inputs and isinstance(table, Table):
            files = step.node.paths(ReadsFile).values()
            size = f"{counted(len(table), 'row')} of {counted(len(table.schema.columns), 'column')}"
            gaps = int(table.gaps(table.schema.names()).sum())
            yield (
                ", ".join(short_path(one, plan.workflow.folder) for one in files) or step.id,
                size + (f"; {counted(gaps, 'row')} with missing cells" if gaps else ""),
            )


def _targets(sections: Mapping[str, Section], models: list[Section]) -> Iterator[tuple[str, str]]:
    for section in models:
        model, source = _model(section), section.step.inputs.get("table")
        if section.step.chains:
            source = section.step.chains[0].start
        if model and source and model.spec.supervised:
            rows, spec = sections[source.node].result.outputs[source.port], model.spec
            assert isinstance(rows, Table)
            about = f"computed from {listing(spec.target_from)}"
            if spec.target.name in rows.schema:
                about = _spread(rows, spec.target.name, spec.classifies)
            yield (
                f"To predict: {spec.target.name}",
                f"{about}, in {counted(len(rows), 'training row')}",
            )


def _spread(rows: Table, target: str, classifies: bool) -> str:
    cells = rows.column(target).dropna()
    if not classifies:
        return f"from {cells.min():.4g} to {cells.max():.4g}, with a mean of {cells.mean():.4g}"
    counts = cells.value_counts()
    if len(counts) > _MOST_CLASSES:
        return f"{len(counts):,} classes, of {counts.min():,} to {counted(counts.max(), 'row')}"
    return ", ".join(
        f"{count:,} {cell_text(label)} ({count / len(cells):.1%})"
        for label, count in counts.items()
    )


def _models(learners: list[Section], replayers: list[Section]) -> Iterator[tuple[str, str]]:
    for section in learners:
        yield section.step.id, _named(section, section.title)
    for section in replayers:
        if _purpose(section) not in ("compare", "bundle"):
            given = listing(chain.name for chain in section.step.chains)
            yield section.step.id, _named(section, f"{section.title} on {given}")


def _named(section: Section, what: str) -> str:
    return f"{section.label} ({what})" if section.label else what


def _chosen(plan: Plan, sections: Mapping[str, Section], section: Section) -> ChosenModel:
    model, name = _model(section), section.step.id
    assert model is not None
    study = PlannedStudy(
        plan, section.step, {n: one.result for n, one in sections.items()}, Cache()
    )
    learner = name
    if section.step.chains:
        learner, study = study.chosen_learner()
    facts = dict(model.describe().facts)
    if isinstance(model, Pipeline) and model.steps:
        steps = zip(model.names, model.steps, strict=False)
        facts = {"Steps": " → ".join(f"{step.title} ({name})" for name, step in steps)} | facts
    if section.summary and _purpose(section) is None:  # What a threshold makes of it, say.
        facts |= section.summary.facts
    saved = [
        short_path(path, plan.workflow.folder)
        for one in sections.values()
        if one.step.node and one.result.product and (name, "model") in one.step.inputs.values()
        for path in one.step.node.paths(WritesFile).values()
    ]
    if saved:
        facts["Saved as"] = ", ".join(saved)
    # What the learner's own run settled is not true of a fit with tuned values.
    metrics = (
        {} if isinstance(model, Pipeline) and model.tuned else sections[learner].result.metrics
    )
    settings = list(shown_settings(study.node(learner), plan.workflow.folder, metrics))
    return ChosenModel(sections[learner], name, facts, settings)
