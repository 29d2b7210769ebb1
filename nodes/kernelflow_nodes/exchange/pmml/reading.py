"""From a PMML document to an SVM."""

from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from kernelflow.extend import PredictiveModel
from kernelflow.extend.provisional import MAX_CLASSES, Label
from kernelflow_ml.arrays import Floats
from kernelflow_ml.svm import Multiclass
from kernelflow_ml.svm.classifier import sides_of
from kernelflow_nodes.exchange.foreign_models import Machine, build_svm
from kernelflow_nodes.exchange.pmml import outputs
from kernelflow_nodes.exchange.pmml.fields import PmmlError, value_in
from kernelflow_nodes.exchange.pmml.inputs import Inputs
from kernelflow_nodes.exchange.pmml.terms import KERNELS, NORMALIZED
from kernelflow_nodes.files.sizes import check_size

_SVM = "SupportVectorMachineModel"
_NOT_MODELS = (
    "Header",
    "MiningBuildTask",
    "DataDictionary",
    "TransformationDictionary",
    "Extension",
)


def read_svm(root: Element) -> PredictiveModel:
    """Raises `PmmlError` and, for a damaged document, what the broken part happens to raise."""
    models = _models(root)
    model, target = models[-1], _target(models[-1])
    columns = {field.attrib["name"]: field for field in root.iterfind("DataDictionary/DataField")}
    inputs = Inputs.of(root, models, columns)
    if model.get("svmRepresentation") == "Coefficients":
        vectors, machines = _weighted_machines(model, len(inputs.lines))
    else:
        vectors, machines = _machines(root, model, len(inputs.lines))
    marked = [
        name
        for name in inputs.features
        if name in columns and columns[name].find(f"Extension[@name='{NORMALIZED}']") is not None
    ]
    parts = inputs.features, target or "target", _kernel(model), vectors
    build = partial(build_svm, *parts, normalized_features=marked)
    if {"classification": True, "regression": False}[model.attrib["functionName"]]:
        outputs.require_no_formulas(model)
        classes, multiclass, machines = _classifier(model, machines, columns.get(target or ""))
        return inputs.before(build(machines, classes, multiclass))
    (machine,) = machines
    if len(models) > 1 or _is_one_class(model, machine):
        return inputs.before(
            build([outputs.negative_for_outliers(models, machine)], one_class=True)
        )
    return inputs.before(build([outputs.in_target_units(model, machine)]))


def _models(root: Element) -> list[Element]:
    """The SVM, after the anomaly detection model around it if there is one."""
    if root.tag != "PMML":
        raise PmmlError("is XML, but not PMML")
    held = [child for child in root if child.tag not in _NOT_MODELS]
    for model in held:
        if model.get("isScorable") in ("false", "0"):
            continue
        if model.tag == _SVM:
            return [model]
        if model.get("algorithmType") == "ocsvm" and (inner := model.find(_SVM)) is not None:
            return [model, inner]
    if root.find(_SVM) is not None:
        raise PmmlError("says that its model is not fit to predict with")
    raise PmmlError(
        f"holds {f'a {held[0].tag}' if held else 'no model'}, and only SVMs can be read"
    )


def _target(model: Element) -> str | None:
    fields = model.iterfind("MiningSchema/MiningField")
    targets = (one for one in fields if one.get("usageType") in ("target", "predicted"))
    return next((one.attrib["name"] for one in targets), None)


def _is_one_class(model: Element, machine: Machine) -> bool:
    """PMML calls it a regression. But a regression's coefficients sum to 0, and it has a target."""
    if model.get("svmRepresentation") == "Coefficients" or not machine.coefficients.size:
        return False
    decides = any(map(outputs.compares, outputs.formulas([model])))
    return bool((machine.coefficients > 0).all()) and (decides or not _target(model))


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
    # Early exporters call them Entries.
    entries = sparse.findtext("REAL-Entries") or sparse.findtext("Entries", "")
    values = np.array(entries.split(), float)
    if sparse.find("Indices") is None and len(values):
        return values.reshape(width)
    indices = np.array(sparse.findtext("Indices", "").split(), np.intp)
    if (indices < 1).any():
        raise ValueError("an index is below 1")
    vector[indices - 1] = values.reshape(indices.shape)
    return vector


def _classifier(
    model: Element, machines: list[Machine], target: Element | None
) -> tuple[list[Label], Multiclass, list[Machine]]:
    """Our machines are positive for their first class. PMML's are negative, unless `maxWins`."""
    label, listed = partial(value_in, target), () if target is None else target.iterfind("Value")
    order = [
        label(one.attrib["value"]) for one in listed if one.get("property", "valid") == "valid"
    ]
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
