"""What a PMML model does with its machine's value: the elements Targets and Output."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from kernelflow_nodes.exchange.foreign_models import Machine
from kernelflow_nodes.exchange.pmml.fields import Lines, PmmlError, finite, operands
from kernelflow_nodes.exchange.prepared_svm import Line

_COMPARISONS = ("lessThan", "lessOrEqual", "greaterThan", "greaterOrEqual")
_VALUE = "\0"  # The machine's value, as a column that no document can name.


def formulas(models: Sequence[Element]) -> list[Element]:
    """The output fields that work something out, where the others only report a result."""
    return [field for field in _fields(models) if operands(field)]


def compares(field: Element) -> bool:
    return operands(field)[0].get("function") in _COMPARISONS


def require_no_formulas(model: Element) -> None:
    for field in formulas([model]):
        raise PmmlError(f"works out '{field.get('name')}' from the class, which cannot be read")


def in_target_units(model: Element, machine: Machine) -> Machine:
    """A regressor predicts the output that no other is worked out from."""
    machine, worked_out = _rescaled(model, machine), formulas([model])
    used = {one.get("field") for field in worked_out for one in field.iter()}
    lines = {
        _lines([model], field).of_field(field.attrib["name"])
        for field in worked_out
        if field.attrib["name"] not in used and field.get("isFinalResult") not in ("false", "0")
    }
    # An output that only passes an input on, or a constant, is no prediction.
    active = model.iterfind("MiningSchema/MiningField")
    inputs = {one.get("name") for one in active if one.get("usageType", "active") == "active"}
    line, *others = [one for one in lines if one.column not in {None, *inputs}] or [Line(_VALUE)]
    if others or line.column != _VALUE or not line.only_scales:
        raise PmmlError("does not make clear which of its outputs is the prediction")
    return machine.times(line.scale, line.shift)


def negative_for_outliers(models: Sequence[Element], machine: Machine) -> Machine:
    """A one-class model may compare its value with another threshold than 0."""
    if (machine.coefficients < 0).any() or any(m.find("Targets") is not None for m in models):
        raise PmmlError("finds outliers otherwise than a one-class SVM does")
    thresholds = set()
    for field in filter(compares, formulas(models)):
        left, right = map(_lines(models, field).of, operands(operands(field)[0]))
        if {left.column, right.column} != {_VALUE, None}:
            raise PmmlError(f"does not decide '{field.get('name')}' by a fixed threshold")
        thresholds.add((right.shift - left.shift) / (left.scale - right.scale))
    if len(thresholds) > 1:
        raise PmmlError("has several thresholds for outliers")
    return machine.times(1, -thresholds.pop()) if thresholds else machine


def _fields(models: Sequence[Element]) -> list[Element]:
    return [field for model in models for field in model.iterfind("Output/OutputField")]


def _lines(models: Sequence[Element], field: Element) -> Lines:
    """In which an output without a formula stands for the machine's value."""
    value = Element("DerivedField")
    value.append(Element("FieldRef", field=_VALUE))
    derived = {}
    for one in _fields(models):
        if operands(one):
            derived[one.attrib["name"]] = one
        elif one.get("feature", "predictedValue") in ("predictedValue", "transformedValue"):
            derived[one.attrib["name"]] = value
    return Lines({}, derived, field.attrib["name"])


def _rescaled(model: Element, machine: Machine) -> Machine:
    if (target := model.find("Targets/Target")) is None:
        return machine
    if target.attrib.keys() & {"min", "max", "castInteger"}:
        raise PmmlError("rounds or limits its predictions")
    factor, constant = target.get("rescaleFactor", "1"), target.get("rescaleConstant", "0")
    return machine.times(finite(factor), finite(constant))
