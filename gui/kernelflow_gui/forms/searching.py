"""What a form needs to know of the searches in a workflow."""

from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from typing import Any

import networkx as nx

from kernelflow.errors import NodeError, listing
from kernelflow.planning.wiring import link_graph
from kernelflow.registry import node_class
from kernelflow.settings.description import Kind, Setting, describe_settings
from kernelflow.settings.hints import Advanced, Slider
from kernelflow.workflow.definition import Workflow
from kernelflow.workflow.renaming import RANGES, SEARCH_END, SEARCH_START
from kernelflow.workflow.variables import bound_variable, escaped
from kernelflow_gui.forms.field import Field


def variable_settings(workflow: Workflow, start: str, varied: Container[str]) -> dict[str, Any]:
    """The settings in a search's loop, and the variables, each with values worth trying."""
    found: dict[str, Any] = {}
    for node_id in _members(workflow, start):
        entry = workflow.nodes[node_id]
        with suppress(NodeError):
            declared = describe_settings(node_class(entry.type))
            found |= _offers(node_id, declared, entry.settings, varied)
    # What has a slider matters most.
    ordered = dict(
        sorted(found.items(), key=lambda one: (not isinstance(one[1], dict), one[0].count(".")))
    )
    return ordered | {name: [escaped(value)] for name, value in workflow.variables.items()}


def search_note(field: Field) -> str:
    """How a search, or another node's result, decides this setting."""
    workflow, name = field.group.workflow, ".".join((field.group.step.id, *field.path))
    source, _, metric = (bound_variable(field.written) or "").partition(".")
    if metric and source in workflow.nodes:
        if workflow.nodes[source].type == SEARCH_END and "." in metric:
            return f"The best value that '{source}' finds for\n{metric}."
        return f"The metric '{metric}' of '{source}', once that has run."
    searches = [
        node_id
        for node_id, entry in workflow.nodes.items()
        if entry.type == SEARCH_START
        and isinstance(ranges := entry.settings.get(RANGES), Mapping)
        and name in ranges
    ]
    return f"Each trial of {listing(searches)} sets this anew." if searches else ""


def _members(workflow: Workflow, start: str) -> list[str]:
    """The nodes after the start and, once the loop has an end, before that."""
    graph = link_graph(workflow)
    after = nx.descendants(graph, start)
    ends = [name for name in after if workflow.nodes[name].type == SEARCH_END]
    inside = after & {name for end in ends for name in nx.ancestors(graph, end)} if ends else after
    return [name for name in workflow.nodes if name in inside]


def _offers(
    prefix: str, declared: Mapping[str, Setting], written: Any, varied: Container[str]
) -> Iterator[tuple[str, Any]]:
    for name, setting in declared.items():
        path, value = f"{prefix}.{name}", written.get(name) if isinstance(written, dict) else None
        if any(f"{prefix}.{rival}" in varied for rival in setting.rivals):
            continue
        if slider := setting.hint(Slider):
            span: dict[str, Any] = {"from": slider.low, "to": slider.high}
            span |= {"scale": "log"} if slider.log else {}
            yield path, span | ({"integer": True} if setting.kind is Kind.INTEGER else {})
        elif setting.hint(Advanced):
            continue
        elif setting.kind is Kind.VARIANT:
            yield path, [setting.variant_name(value)]
            yield from _offers(path, setting.nested(value), value, varied)
        elif setting.kind is Kind.CHOICE:
            yield path, list(setting.choices)
        elif setting.kind is Kind.BOOLEAN:
            yield path, [False, True]
        elif setting.kind in (Kind.NUMBER, Kind.INTEGER):
            yield path, [next(one for one in (value, setting.default, 1) if one is not None)]
