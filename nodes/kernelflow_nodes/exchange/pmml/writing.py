"""An SVM as a PMML document.

By PMML's default the lowest value wins, so that each machine is the negative of ours. That is
also how KNIME writes and reads it.
"""

import re
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from kernelflow.extend import NodeError, unique_name
from kernelflow_ml.svm.classifier import sides_of
from kernelflow_nodes.exchange.foreign_models import Machine
from kernelflow_nodes.exchange.pmml.terms import KERNELS, NORMALIZED
from kernelflow_nodes.learn.svm.svm_classifier import SvmClassifier
from kernelflow_nodes.learn.svm.svm_model import SvmModel
from kernelflow_nodes.prepare.normalization import Scaling

_DATA_TYPES = {str: "string", int: "integer", float: "double", bool: "boolean"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def pmml_text(svm: SvmModel, scalings: Mapping[str, Scaling]) -> bytes:
    """With `scalings`, the document takes and gives raw values of those columns."""
    root = Element("PMML", version="4.2", xmlns="http://www.dmg.org/PMML-4_2")
    _add(_add(root, "Header"), "Application", name="Kernelflow", version=version("kernelflow"))
    _describe_fields(root, svm, scalings)
    model = _add(root, "SupportVectorMachineModel", functionName="regression")
    if isinstance(svm, SvmClassifier):
        by_pairs = len(svm.classes) == 2 or svm.multiclass == "one_vs_one"
        model.set("functionName", "classification")
        model.set("classificationMethod", "OneAgainstOne" if by_pairs else "OneAgainstAll")
    schema = _add(model, "MiningSchema")
    for name in svm.spec.features:
        _add(schema, "MiningField", name=name)
    _add(schema, "MiningField", name=svm.spec.target.name, usageType="target")
    fields = _transform(model, svm, scalings)
    _describe_kernel(model, svm)
    ids = _list_vectors(model, svm, fields)
    for machine, sides in _machines(svm, scalings.get(svm.spec.target.name)):
        _describe_machine(_add(model, "SupportVectorMachine", **sides), machine, ids)
    indent(root)
    text: bytes = tostring(root, "utf-8", xml_declaration=True)
    return text + b"\n"


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    texts = {name: _text(value) for name, value in attributes.items()}
    if odd := next(filter(_NOT_IN_XML.search, texts.values()), None):
        raise NodeError(f"XML cannot hold the control character in {odd!r}. Remove it in the data.")
    return SubElement(parent, tag, texts)


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _describe_fields(root: Element, svm: SvmModel, scalings: Mapping[str, Scaling]) -> None:
    spec = svm.spec
    fields = _add(root, "DataDictionary", numberOfFields=len(spec.features) + 1)
    normalized = set(spec.normalized_features)
    for name in spec.features:
        field = _add(fields, "DataField", name=name, optype="continuous", dataType="double")
        if name in normalized and name not in scalings:
            _add(field, "Extension", name=NORMALIZED)
    target = _add(
        fields, "DataField", name=spec.target.name, optype="continuous", dataType="double"
    )
    if isinstance(svm, SvmClassifier):
        kinds = {type(label) for label in svm.classes}
        target.set("optype", "categorical")
        target.set("dataType", _DATA_TYPES[kinds.pop() if len(kinds) == 1 else float])
        for label in svm.classes:
            _add(target, "Value", value=label)


def _transform(model: Element, svm: SvmModel, scalings: Mapping[str, Scaling]) -> list[str]:
    """Returns the fields that the kernel takes."""
    fields = list(svm.spec.features)
    if scalings.keys().isdisjoint(fields):
        return fields
    derived, taken = _add(model, "LocalTransformations"), {*fields, svm.spec.target.name}
    for place, name in enumerate(svm.spec.features):
        if scaling := scalings.get(name):
            fields[place] = unique_name(f"{name} (normalized)", taken)
            field = _add(
                derived, "DerivedField", name=fields[place], optype="continuous", dataType="double"
            )
            line = _add(field, "NormContinuous", field=name, outliers="asIs")
            has_range = scaling.minimum < scaling.maximum
            for x in (scaling.minimum, scaling.maximum) if has_range else (0.0, 1.0):
                _add(line, "LinearNorm", orig=x, norm=scaling.scale * x + scaling.shift)
    return fields


def _describe_kernel(model: Element, svm: SvmModel) -> None:
    settings = svm.basis.kernel
    known = {ours: (tag, attributes) for tag, (ours, attributes) in KERNELS.items()}
    if (name := settings.model_dump()["type"]) not in known:
        raise NodeError(
            "PMML has only the linear, polynomial, RBF and hypertangent kernels, and this model's "
            f"is {name}. Train it with one of those, or save it with a Model Writer."
        )
    kernel, vectors, _ = svm.basis.bind()
    if not np.array_equal(vectors, svm.basis.rows.values) or svm.spec.text_features:
        raise NodeError(
            "This model's kernel takes only some of its features, which PMML cannot express. "
            "Choose them in the learner's 'features' instead."
        )
    tag, attributes = known[name]
    _add(model, tag, **{key: float(getattr(kernel, own)) for own, key in attributes.items()})


def _list_vectors(model: Element, svm: SvmModel, fields: list[str]) -> list[str]:
    """Returns their ids."""
    dictionary = _add(model, "VectorDictionary", numberOfVectors=len(svm.row_ids))
    listed = _add(dictionary, "VectorFields", numberOfFields=len(fields))
    for name in fields:
        _add(listed, "FieldRef", field=name)
    ids = [f"Row{row_id}" for row_id in svm.row_ids]
    # KNIME's predictor takes a vector's class from its id.
    for place, label in _classes_of_vectors(svm).items():
        ids[place] = f"{label}_{ids[place]}"
    for vector_id, vector in zip(ids, svm.basis.rows.values.tolist(), strict=True):
        instance = _add(dictionary, "VectorInstance", id=vector_id)
        array = _add(instance, "REAL-SparseArray", n=len(vector))
        _add(array, "Indices").text = " ".join(map(str, range(1, len(vector) + 1)))
        _add(array, "REAL-Entries").text = " ".join(map(repr, vector))
    return ids


def _classes_of_vectors(svm: SvmModel) -> dict[int, str]:
    found = {}
    if isinstance(svm, SvmClassifier):
        for number, sides in enumerate(sides_of(len(svm.classes), svm.multiclass)):
            for place, value in zip(*svm.coefficients.row(number), strict=True):
                if (code := sides[int(value < 0)]) is not None:
                    found[int(place)] = _text(svm.classes[code])
    return found


def _machines(svm: SvmModel, target: Scaling | None) -> Iterable[tuple[Machine, dict[str, object]]]:
    """Each with the attributes that name its classes."""
    own = [Machine(*svm.coefficients.row(n), float(bias)) for n, bias in enumerate(svm.biases)]
    if not isinstance(svm, SvmClassifier):
        is_scaled = target and svm.spec.target.normalized
        scale, shift = (target.scale, target.shift) if target and is_scaled else (1.0, 0.0)
        yield own[0].times(1 / scale, -shift / scale), {}
        return
    for machine, (positive, negative) in zip(
        own, sides_of(len(svm.classes), svm.multiclass), strict=True
    ):
        sides: dict[str, object] = {"targetCategory": svm.classes[positive]}
        if negative is not None:
            sides["alternateTargetCategory"] = svm.classes[negative]
        yield machine.times(-1), sides


def _describe_machine(element: Element, machine: Machine, ids: list[str]) -> None:
    count = len(machine.places)
    vectors = _add(element, "SupportVectors", numberOfSupportVectors=count)
    values = _add(element, "Coefficients", numberOfCoefficients=count, absoluteValue=machine.bias)
    for place, value in zip(machine.places, machine.coefficients.tolist(), strict=True):
        _add(vectors, "SupportVector", vectorId=ids[place])
        _add(values, "Coefficient", value=value)
