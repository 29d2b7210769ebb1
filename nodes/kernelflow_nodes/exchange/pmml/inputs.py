"""How a PMML model gets from a row to its features."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, Self
from xml.etree.ElementTree import Element

import numpy as np

from kernelflow.extend import ColumnType, PredictiveModel, unique_name
from kernelflow.extend.provisional import Label
from kernelflow_nodes.exchange.foreign_models import ScaledSvm
from kernelflow_nodes.exchange.pmml.fields import Lines, PmmlError, finite, operands, value_in
from kernelflow_nodes.exchange.prepared_svm import InputRules, Interval, Line, PreparedSvm
from kernelflow_nodes.learn.svm.svm_model import SvmModel

_TYPES = {"string": ColumnType.TEXT, "boolean": ColumnType.BOOLEAN}
_CLOSURES: dict[str, Literal["both", "left", "right", "neither"]] = {
    "closedClosed": "both",
    "closedOpen": "left",
    "openClosed": "right",
    "openOpen": "neither",
}


@dataclass(frozen=True)
class Inputs:
    # By the names of the features.
    lines: dict[str, Line]
    rules: tuple[InputRules, ...]

    @classmethod
    def of(cls, root: Element, models: Sequence[Element], columns: Mapping[str, Element]) -> Self:
        """`models` ends with the SVM, and starts with the model around it, if there is one."""
        derived = {
            field.attrib["name"]: field
            for field in (
                *root.iterfind("TransformationDictionary/DerivedField"),
                *(
                    f
                    for model in models
                    for f in model.iterfind("LocalTransformations/DerivedField")
                ),
            )
        }
        lines: dict[str, Line] = {}
        for one in operands(models[-1].findall("VectorDictionary/VectorFields")[0]):
            name = one.get("field") or f"{one.attrib['name']}={one.attrib['value']}"
            lines[unique_name(name, lines)] = Lines(columns, derived, name).of(one)
        if not lines or any(line.column is None for line in lines.values()):
            raise PmmlError("does not take each feature from a column")
        numbers = [(line.scale, line.shift, line.if_missing or 0) for line in lines.values()]
        if not np.isfinite(numbers).all():
            raise PmmlError("scales a feature by a number that is not finite")
        treatments = _treatments(models, derived)
        as_numbers = {line.column for line in lines.values() if line.category is None}
        rules = tuple(
            _rules(columns[name], treatments.get(name, {}), name in as_numbers)
            for name in dict.fromkeys(str(line.column) for line in lines.values())
        )
        return cls(lines, rules)

    @property
    def only_scale(self) -> bool:
        """Whether each feature is a column of its own, at most scaled and shifted."""
        return (
            len(self.lines) == len(self.rules)
            and all(line.only_scales for line in self.lines.values())
            and all(rule == InputRules(rule.column, ColumnType.NUMBER) for rule in self.rules)
        )

    @property
    def features(self) -> list[str]:
        return [rule.column for rule in self.rules] if self.only_scale else list(self.lines)

    def before(self, svm: SvmModel) -> PredictiveModel:
        """The simplest model that takes raw rows."""
        lines = tuple(self.lines.values())
        if not self.only_scale:
            return PreparedSvm(svm, self.rules, lines)
        scales, shifts = np.array([(line.scale, line.shift) for line in lines], float).T
        is_scaled = (scales != 1).any() or shifts.any()
        return ScaledSvm(svm.spec, svm, scales, shifts) if is_scaled else svm


def _treatments(
    models: Sequence[Element], derived: Mapping[str, Element]
) -> dict[str, dict[str, str]]:
    """The attributes of each MiningField, on which the models must agree."""
    found: dict[str, dict[str, str]] = {}
    for field in (one for model in models for one in model.iterfind("MiningSchema/MiningField")):
        name, own = field.attrib["name"], field.attrib
        before = found.get(name, {})
        found[name] = before | own
        changes = "missingValueReplacement" in own or own.get("outliers", "asIs") != "asIs"
        if found[name] != own | before or (changes and name in derived):
            raise PmmlError(f"treats the odd values of '{name}' in two stages")
    return found


def _rules(field: Element, treatment: Mapping[str, str], is_number: bool) -> InputRules:
    kind = _TYPES.get(field.get("dataType", ""), ColumnType.NUMBER)
    kind = ColumnType.NUMBER if is_number else kind

    def value(text: str) -> Label:
        return finite(text) if kind is ColumnType.NUMBER else value_in(field, text)

    def listed(role: str) -> tuple[Label, ...]:
        found = []
        for one in field.iterfind("Value"):
            if one.get("property", "valid") == role:
                with suppress(ValueError):  # A word such as NA, which no column of numbers holds.
                    found.append(value(one.attrib["value"]))
        return tuple(found)

    replacement = treatment.get("missingValueReplacement")
    rules = InputRules(
        field.attrib["name"],
        kind,
        mean_missing=listed("missing"),
        missing_is_refused=treatment.get("missingValueTreatment") == "returnInvalid",
        for_missing=None if replacement is None else value(replacement),
    )
    if (outliers := treatment.get("outliers", "asIs")) != "asIs":
        clips = {"asExtremeValues": True, "asMissingValues": False}[outliers]
        rules = replace(rules, usual=_interval(treatment, "lowValue", "highValue"), clips=clips)
    valid, invalid = listed("valid"), listed("invalid")
    intervals = [
        _interval(e.attrib, "leftMargin", "rightMargin") for e in field.iterfind("Interval")
    ]
    action = treatment.get("invalidValueTreatment", "returnInvalid")
    if action == "asIs" and "invalidValueReplacement" in treatment:
        action = "asValue"  # Which PMML has only since 4.4.
    if action == "asIs" or not (valid or invalid or intervals):
        return rules
    return replace(
        rules,
        valid=valid,
        intervals=tuple(intervals),
        invalid=invalid,
        invalid_is_refused={"returnInvalid": True, "asMissing": False, "asValue": False}[action],
        for_invalid=value(treatment["invalidValueReplacement"]) if action == "asValue" else None,
    )


def _interval(attributes: Mapping[str, str], *ends: str) -> Interval:
    low, high = (float(attributes.get(end, "inf")) for end in ends)
    closure = _CLOSURES[attributes.get("closure", "closedClosed")]
    return Interval(low if np.isfinite(low) else None, high if np.isfinite(high) else None, closure)
