"""Which of a learner's settings are worth a search, and over what ranges."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from kernelflow.node.base import Node
from kernelflow.settings.description import Kind, Setting, describe_settings
from kernelflow.settings.hints import Advanced, ColumnOf, ShowWhen
from kernelflow.tables.table import ColumnType

# Penalty, gamma and degree span the middle 90% of the best values that Probst, Boulesteix and
# Bischl found over many data sets (JMLR, 2019).
_KNOWN: dict[str, dict[str, Any]] = {
    "overlap_penalty": {"from": 0.002, "to": 920.582, "steps": 7, "scale": "log"},
    "rbf.gamma": {"from": 0.003, "to": 18.195, "steps": 6, "scale": "log"},
    "polynomial.power": {"from": 2, "to": 4, "steps": 3, "integer": True},
    "nu": {"from": 0.05, "to": 0.65, "steps": 5},
}
_NO_BETTER_OR_WORSE = ("seed", "tolerance", "memory_mb")
CLASS_METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "cohens_kappa": "Cohen's kappa",
}
NUMBER_METRICS = {"rmse": "Root mean squared error", "mae": "Mean absolute error", "r2": "R²"}


class Tunable(NamedTuple):
    # As for `--set`, without the node: "kernel.gamma".
    name: str
    title: str
    range: Mapping[str, Any]
    suggested: bool


def predicts_numbers(learner: Node) -> bool:
    columns = describe_settings(type(learner))["target"].hint(ColumnOf)
    return columns is not None and columns.types == (ColumnType.NUMBER,)


def tunables(learner: Node) -> list[Tunable]:
    """The learner's own numeric settings, and then its kernel's."""
    found = _of_group(learner, "", "")
    for name, setting in describe_settings(type(learner)).items():
        if setting.kind is Kind.VARIANT and (variant := getattr(learner, name)):
            found += _of_group(variant, f"{name}.", f"{variant.type}.")
    return found


def _of_group(group: BaseModel, path: str, family: str) -> list[Tunable]:
    """Those with a known range are suggested or, failing any, the first."""
    found = []
    for setting in _numeric(group, family):
        known = _KNOWN.get(family + setting.name)
        if span := known or _around(setting, getattr(group, setting.name)):
            title = f"Kernel {setting.title.lower()}" if path == "kernel." else setting.title
            found.append(Tunable(path + setting.name, title, span, known is not None))
    if found and not any(one.suggested for one in found):
        found[0] = found[0]._replace(suggested=True)
    return found


def _numeric(group: BaseModel, family: str) -> Iterator[Setting]:
    given = {name for name in group.model_fields_set if getattr(group, name) is not None}
    for name, setting in describe_settings(type(group)).items():
        when = setting.hint(ShowWhen)
        unused = (
            getattr(group, name) is None
            or given.intersection(setting.rivals)
            or (when and getattr(group, when.setting) not in when.values)
            or (setting.hint(Advanced) and name not in given)
        )
        if family == "rbf." and name in ("sigma", "gamma"):
            unused = name == "sigma"  # Both say the same, and the known range is gamma's.
        is_number = setting.kind in (Kind.NUMBER, Kind.INTEGER)
        if is_number and not unused and name not in _NO_BETTER_OR_WORSE:
            yield setting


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
