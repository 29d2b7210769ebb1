"""From a PMML document to an SVM."""

import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from kernelflow.extend import PredictiveModel
from kernelflow.extend.provisional import MAX_CLASSES, Label
from kernelflow_ml.arrays import Floats
from kernelflow_ml.svm import Multiclass
from kernelflow_ml.svm.classifier import sides_of
from kernelflow_nodes.exchange.foreign_models import Machine, ScaledSvm, build_svm
from kernelflow_nodes.exchange.pmml.fields import Line, Lines, PmmlError
from kernelflow_nodes.exchange.pmml.terms import KERNELS, NORMALIZED
from kernelflow_nodes.exchange.sizes import check_size

_NOT_MODELS = (
    "Header",
    "MiningBuildTask",
    "DataDictionary",
    "TransformationDictionary",
    "Extension",
)
_LABELS: dict[str | None, Callable[[str], Label]] = {
    "boolean": lambda text: text.lower() in ("true", "1"),
    **dict.fromkeys(("integer", "double", "float"), lambda text: _number(text)),
}


def read_svm(root: Element) -> PredictiveModel:
    """Raises `PmmlError` and, for a damaged document, what the broken part happens to raise."""
    if root.tag != "PMML":
        raise PmmlError("is XML, but not PMML")
    if (model := root.find("SupportVectorMachineModel")) is None:
        held = next((child.tag for child in root if child.tag not in _NOT_MODELS), None)
        raise PmmlError(f"holds {f'a {held}' if held else 'no model'}, and only SVMs can be read")
    fields = {field.attrib["name"]: field for field in root.iterfind("DataDictionary/DataField")}
    lines, target = _inputs(root, model), _target(model)
    if model.get("svmRepresentation") == "Coefficients":
        vectors, machines = _weighted_machines(model, len(lines))
    else:
        vectors, machines = _machines(root, model, len(lines))
    classes: list[Label] | None = None
    multiclass: Multiclass = "one_vs_one"
    if {"classification": True, "regression": False}[model.attrib["functionName"]]:
        label = _LABELS.get(fields[target].get("dataType") if target in fields else None, str)
        listed = fields[target].iterfind("Value") if target in fields else ()
        order = [label(value.attrib["value"]) for value in listed if "property" not in value.attrib]
        classes, multiclass, machines = _classifier(model, machines, label, order)
    else:
        machines = [_rescaled(model, machine) for machine in machines]
    names = [str(line.column) for line in lines]
    marked = [n for n in names if fields[n].find(f"Extension[@name='{NORMALIZED}']") is not None]
    svm = build_svm(
        names,
        target,
        _kernel(model),
        vectors,
        machines,
        classes,
        multiclass,
        normalized_features=marked,
    )
    scales, shifts = np.array([line[1:] for line in lines], float).T
    if not np.isfinite([scales, shifts]).all():
        raise PmmlError("scales a feature by a number that is not finite")
    is_scaled = (scales != 1).any() or shifts.any()
    return ScaledSvm(svm.spec, svm, scales, shifts) if is_scaled else svm


def _number(text: str) -> Label:
    """1.0 is the class 1, and a long integer keeps all its digits."""
    if not math.isfinite(number := float(text)):
        raise ValueError
    return int(Decimal(text)) if number.is_integer() and abs(number) < 2**63 else number


def _inputs(root: Element, model: Element) -> list[Line]:
    derived = {
        field.attrib["name"]: field
        for owner, path in ((root, "TransformationDictionary"), (model, "LocalTransformations"))
        for field in owner.iterfind(f"{path}/DerivedField")
    }
    listed = [
        one for one in model.iterfind("VectorDictionary/VectorFields/*") if one.tag != "Extension"
    ]
    if any(one.tag != "FieldRef" for one in listed):
        raise PmmlError("has categories among its features, and only numbers can be read")
    lines = [Lines(derived, one.attrib["field"]).line() for one in listed]
    if not lines or len({line.column for line in lines} - {None}) < len(lines):
        raise PmmlError("does not take each feature from a column of its own")
    for field in model.iterfind("MiningSchema/MiningField"):
        if "missingValueReplacement" in field.attrib or field.get("outliers", "asIs") != "asIs":
            raise PmmlError(
                f"replaces missing or extreme values of '{field.get('name')}' by itself"
            )
    return lines


def _target(model: Element) -> str:
    fields = model.iterfind("MiningSchema/MiningField")
    targets = (one for one in fields if one.get("usageType") in ("target", "predicted"))
    return next((one.attrib["name"] for one in targets), "target")


def _kernel(model: Element) -> dict[str, Any]:
    element = next((child for child in model if child.tag in KERNELS), None)
    if element is None:
        raise PmmlError("names none of PMML's four kernels")
    name, attributes = KERNELS[element.tag]
    return {"type": name, **{own: float(element.get(key, 1)) for own, key in attributes.items()}}


def _machines(root: Element, model: Element, width: int) -> tuple[Floats, list[Machine]]:
    """The vectors, and each machine as it is written."""
    instances = model.findall("VectorDictionary/VectorInstance")
    check_size(len(instances), width, "The model", "path")
    vectors = np.array([_vector(one, width) for one in instances]).reshape(-1, width)
    places = {one.attrib["id"]: place for place, one in enumerate(instances)}
    is_knimes = root.find("Header/Application[@name='KNIME']") is not None
    machines = []
    for element in model.iterfind("SupportVectorMachine"):
        ids = [one.attrib["vectorId"] for one in element.iterfind("SupportVectors/SupportVector")]
        values, bias = _coefficients(element)
        if is_knimes and (values >= 0).all() and (own := element.get("targetCategory")):
            # Unsigned coefficients leave it to a vector's id to say on which side it is.
            values *= [-1 if id_.rpartition("_")[0] == own else 1 for id_ in ids]
        used = np.array([places[id_] for id_ in ids], np.intp)
        machines.append(Machine(used, values.reshape(used.shape), bias))
    return vectors, machines


def _weighted_machines(model: Element, width: int) -> tuple[Floats, list[Machine]]:
    """A linear machine may give its weights instead. They are then its only vector."""
    if model.find("LinearKernelType") is None:
        raise PmmlError("gives weights, which only a linear kernel has")
    weights, biases = zip(*map(_coefficients, model.iterfind("SupportVectorMachine")), strict=True)
    machines = [Machine(np.array([place]), np.ones(1), bias) for place, bias in enumerate(biases)]
    return np.array(weights).reshape(len(machines), width), machines


def _coefficients(machine: Element) -> tuple[Floats, float]:
    """With the bias."""
    (listed,) = machine.iterfind("Coefficients")
    values = np.array([one.get("value", 0) for one in listed.iterfind("Coefficient")], float)
    return values, float(listed.get("absoluteValue", 0))


def _vector(instance: Element, width: int) -> Floats:
    if (dense := instance.find("Array")) is not None:
        return np.array((dense.text or "").split(), float).reshape(width)
    sparse = instance.findall("REAL-SparseArray")[0]
    vector = np.full(width, float(sparse.get("defaultValue", 0)))
    indices = np.array(sparse.findtext("Indices", "").split(), np.intp)
    if (indices < 1).any():
        raise ValueError("an index is below 1")
    values = np.array(sparse.findtext("REAL-Entries", "").split(), float)
    vector[indices - 1] = values.reshape(indices.shape)
    return vector


def _rescaled(model: Element, machine: Machine) -> Machine:
    target = model.find("Targets/Target")
    given: Mapping[str, str] = {} if target is None else target.attrib
    if given.keys() & {"min", "max", "castInteger"}:
        raise PmmlError("rounds or limits its predictions")
    return machine.times(
        float(given.get("rescaleFactor", 1)), float(given.get("rescaleConstant", 0))
    )


def _classifier(
    model: Element, machines: list[Machine], label: Callable[[str], Label], order: list[Label]
) -> tuple[list[Label], Multiclass, list[Machine]]:
    """Our machines are positive for their first class. PMML's are negative, unless `maxWins`."""
    sign = 1 if model.get("maxWins") in ("true", "1") else -1
    by_sides: dict[tuple[Label, Label | None], Machine] = {}
    for element, machine in zip(model.iterfind("SupportVectorMachine"), machines, strict=True):
        own, other = label(element.attrib["targetCategory"]), element.get("alternateTargetCategory")
        if other is None and len(machines) == 1:
            other = model.get("alternateBinaryTargetCategory") or _other_class(order, own)
        if other is None:
            by_sides[own, None] = machine.times(sign)
        else:
            threshold = float(element.get("threshold", model.get("threshold", 0)))
            by_sides[own, label(other)] = machine.times(sign, -sign * threshold)
            by_sides[label(other), own] = machine.times(-sign, sign * threshold)
    named = dict.fromkeys(own for own, _ in by_sides)
    by_pairs = all(other is not None for _, other in by_sides)
    # Where votes tie, the class that comes first wins.
    classes = [one for one in dict.fromkeys([*order, *named]) if one in named]
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise PmmlError(f"must have from 2 to {MAX_CLASSES:,} classes")
    if len(classes) == 2 and not by_pairs:
        return classes, "one_vs_rest", [_between(*(by_sides[one, None] for one in classes))]
    multiclass: Multiclass = "one_vs_one" if by_pairs else "one_vs_rest"
    wanted = sides_of(len(classes), multiclass)
    ordered = [
        by_sides[classes[own], None if other is None else classes[other]] for own, other in wanted
    ]
    return classes, multiclass, ordered


def _other_class(classes: list[Label], own: Label) -> str:
    (other,) = set(classes) - {own}
    return str(other)


def _between(first: Machine, second: Machine) -> Machine:
    """One machine that decides as two do, which each stand for their class against the other."""
    places, where = np.unique(np.concatenate([second.places, first.places]), return_inverse=True)
    values = np.bincount(where, np.concatenate([second.coefficients, -first.coefficients]))
    return Machine(places, values.astype(float), second.bias - first.bias).times(0.5)
