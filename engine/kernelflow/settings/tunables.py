"""Which of a node's settings are worth a search, and over what ranges."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from kernelflow.settings.description import Kind, Setting, describe_settings
from kernelflow.settings.hints import Advanced, Automatic, ShowWhen, Tunable

_NO_BETTER_OR_WORSE = ("seed", "tolerance", "memory_mb")


class Suggestion(NamedTuple):
    # As for `--set`, without the node: "kernel.gamma".
    name: str
    title: str
    # As a search's `ranges` has it.
    range: Mapping[str, Any]
    # Whether a search that names no settings takes it.
    by_default: bool


def tunables(node: BaseModel) -> list[Suggestion]:
    """The node's own numeric settings, and then its kernel's."""
    found = _of_group(node, None)
    for name, setting in describe_settings(type(node)).items():
        if setting.kind is Kind.VARIANT and (variant := getattr(node, name)):
            found += _of_group(variant, setting)
    return found


def suggested_ranges(learners: Mapping[str, BaseModel]) -> dict[str, Any]:
    """The `ranges` of a search that names none, for these learners by their ids."""
    return {
        f"{name}.{one.name}": one.range
        for name, learner in learners.items()
        for one in tunables(learner)
        if one.by_default
    }


def _of_group(group: BaseModel, owner: Setting | None) -> list[Suggestion]:
    """Those with a declared range are taken by default or, failing any, the first."""
    found = []
    for setting in _in_use(group):
        declared = _declared(setting)
        if span := declared or _around(setting, getattr(group, setting.name)):
            name = f"{owner.name}.{setting.name}" if owner else setting.name
            title = f"{owner.title} {setting.title.lower()}" if owner else setting.title
            found.append(Suggestion(name, title, span, declared is not None))
    if found and not any(one.by_default for one in found):
        found[0] = found[0]._replace(by_default=True)
    return found


def _in_use(group: BaseModel) -> Iterator[Setting]:
    settings = describe_settings(type(group))
    given = {name for name in group.model_fields_set if getattr(group, name) is not None}
    # A range that is declared for an automatic setting, as for gamma, also stands for its rival's.
    standing_in = {
        name for name, one in settings.items() if one.hint(Tunable) and one.hint(Automatic)
    }
    for name, setting in settings.items():
        when = setting.hint(ShowWhen)
        unused = (
            getattr(group, name) is None
            or (given | standing_in).intersection(setting.rivals)
            or (when and getattr(group, when.setting) not in when.values)
            or (setting.hint(Advanced) and name not in given)
            or name in _NO_BETTER_OR_WORSE
        )
        if name in standing_in or (setting.kind in (Kind.NUMBER, Kind.INTEGER) and not unused):
            yield setting


def _declared(setting: Setting) -> dict[str, Any] | None:
    if (hint := setting.hint(Tunable)) is None:
        return None
    scale = {"scale": "log"} if hint.log else {}
    whole = {"integer": True} if setting.kind is Kind.INTEGER else {}
    return {"from": hint.low, "to": hint.high, "steps": hint.steps, **scale, **whole}


def _around(setting: Setting, value: float) -> dict[str, Any] | None:
    """A range about the present value, within what the setting allows."""
    limits = {
        kind: limit
        for hint in setting.hints
        for kind in ("ge", "le", "lt")
        if (limit := getattr(hint, kind, None)) is not None
    }
    most = min(limits.get("le", float("inf")), 0.99 * limits.get("lt", float("inf")))
    low: float
    high: float
    if setting.kind is Kind.INTEGER:
        low, high = max(limits.get("ge", 1), value // 4), int(min(max(2 * value, 4), most))
        span = {"from": low, "to": high, "steps": min(5, high - low + 1), "integer": True}
    elif value > 0:
        low, high = max(value / 100, limits.get("ge", 0)), min(value * 100, most)
        span = {"from": float(f"{low:.6g}"), "to": float(f"{high:.6g}"), "steps": 5, "scale": "log"}
    else:
        low, high = max(value - 1, limits.get("ge", value - 1)), min(value + 1, most)
        span = {"from": low, "to": high, "steps": 5}
    return span if low < high else None
