"""What the report says of each node."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kernelflow.errors import NodeError
from kernelflow.modelling.pipeline import Pipeline
from kernelflow.node.base import Metrics, Node
from kernelflow.node.ports import RESULT_PORTS, Model, Summary
from kernelflow.planning.plan import Plan, Step
from kernelflow.planning.tuned import TunedSetting, tuned_settings
from kernelflow.running.execution import final_node
from kernelflow.running.results import NodeResult
from kernelflow.running.scenes import scene_of
from kernelflow.settings.database_urls import split_file
from kernelflow.settings.description import describe_settings
from kernelflow.settings.hints import Automatic, DatabaseUrl, ShowWhen
from kernelflow.tables.cells import cell_text
from kernelflow.tables.table import Table
from kernelflow.views.view import Scene, View, render_view
from kernelflow.yaml_text.writing import write_inline


@dataclass
class Section:
    """All that the page says of one node."""

    step: Step
    title: str
    label: str | None
    description: str
    result: NodeResult
    # Each with its value, and whether that is the default.
    settings: list[tuple[str, str, bool]] = field(default_factory=list)
    tuned: list[TunedSetting] = field(default_factory=list)
    summary: Summary | None = None
    tables: dict[str, Table] = field(default_factory=dict)
    # Each with its description, as an address that holds the picture.
    plots: list[tuple[str, str]] = field(default_factory=list)
    # Why a plot is missing.
    faults: list[str] = field(default_factory=list)
    models: list[Summary] = field(default_factory=list)


def section_of(plan: Plan, step: Step, results: Mapping[str, NodeResult]) -> Section:
    entry, result = plan.flat.nodes[step.id], results[step.id]
    title = step.node_class.info.title if step.node_class else step.type
    about = "\n".join(filter(None, (entry.label, entry.description)))
    section = Section(step, title, entry.label, about, result)
    if step.node is None:
        return section
    node = final_node(plan, step, results) if result.product else step.node
    section.settings = list(shown_settings(node, plan.workflow.folder, result.metrics))
    section.tuned = list(tuned_settings(plan, step.id, lambda name: results[name].metrics))
    if result.product is None:
        return section
    section.summary = node.summarize(result.outputs, result.metrics)
    for port, payload in result.outputs.items():
        if isinstance(payload, Model):
            section.models.append(model := payload.describe())
            if isinstance(payload, Pipeline):
                section.tables["Steps of the model"] = model.tables["Steps"]
        elif port in RESULT_PORTS:  # A report is for passing on, so the rows stay out of it.
            section.tables[port.capitalize()] = payload
    for view in node.views.values():
        _add_plot(section, view, scene_of(plan, step.id, results))
    return section


def _add_plot(section: Section, view: View, scene: Scene) -> None:
    try:
        drawing = base64.b64encode(render_view(view, scene, ".svg")).decode()
        section.plots.append((view.description, f"data:image/svg+xml;base64,{drawing}"))
    except NodeError as error:
        section.faults.append(str(error))


def shown_settings(node: Node, folder: Path, metrics: Metrics) -> Iterator[tuple[str, str, bool]]:
    values: dict[str, Any] = node.model_dump()
    for name, setting in describe_settings(type(node)).items():
        when, automatic = setting.hint(ShowWhen), setting.hint(Automatic)
        displaced = any(rival in node.model_fields_set for rival in setting.rivals)
        if displaced or (when and values[when.setting] not in when.values):
            continue
        value, by_default = values[name], name not in node.model_fields_set
        if automatic and by_default:
            # A node records what it chose under the setting's name.
            chosen = f"{cell_text(metrics[name])} ({automatic.meaning})" if name in metrics else ""
            yield name, chosen or automatic.meaning, True
        elif isinstance(value, Path):
            yield name, short_path(value, folder), False
        elif setting.hint(DatabaseUrl):
            head, file = split_file(value)
            yield name, head + (file and short_path(Path(file), folder)), False
        elif value is not None:
            given = _without_blanks(value) if setting.variants else value
            is_plain = isinstance(value, str) and value.strip()
            yield name, value if is_plain else write_inline(given), by_default


def _without_blanks(value: Any) -> Any:
    """A kernel, and each of its parts, without the settings that are left to the data."""
    if isinstance(value, dict):
        return {name: _without_blanks(one) for name, one in value.items() if one is not None}
    return list(map(_without_blanks, value)) if isinstance(value, list | tuple) else value


def short_path(path: Path, folder: Path) -> str:
    """A path as the workflow sees it, which also keeps the user's home folder off the page."""
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name
