"""A PMML model's fields, as far as each is a straight line of one column or of one category."""

import math
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from xml.etree.ElementTree import Element

from kernelflow.extend.provisional import Label
from kernelflow_nodes.exchange.prepared_svm import Line

_MAX_STEPS = 200
_POINT = ("orig", "norm")


class PmmlError(Exception):
    """What a document does that we cannot follow, in words that follow the file's name."""


def value_in(field: Element | None, text: str) -> Label:
    """As the field's type has it. 1.0 is the class 1, and a long integer keeps its digits."""
    data_type = None if field is None else field.get("dataType")
    if data_type == "boolean":
        return text.lower() in ("true", "1")
    if data_type not in ("integer", "double", "float"):
        return text
    number = finite(text)
    return int(Decimal(text)) if number.is_integer() and abs(number) < 2**63 else number


def finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number


def operands(element: Element) -> list[Element]:
    return [child for child in element if child.tag not in ("Extension", "Decisions", "Value")]


class Lines:
    """Works out an expression from the columns and the derived fields, each by name.

    `name` is what to call it in an error.
    """

    def __init__(
        self, columns: Mapping[str, Element], derived: Mapping[str, Element], name: str
    ) -> None:
        self._columns, self._derived, self._name = columns, derived, name
        self._steps = 0

    def of_field(self, name: str) -> Line:
        if (field := self._derived.get(name)) is None:
            return Line(name)
        line = self.of(operands(field)[0])
        is_whole = line.category is not None and not (line.scale % 1 or line.shift % 1)
        if field.get("dataType") == "integer" and not is_whole:
            raise self._refusal("rounding")
        return line

    def of(self, expression: Element) -> Line:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise PmmlError(f"derives '{self._name}' in a circle, or in over {_MAX_STEPS} steps")
        if (line := self._line(expression)) is None:
            raise self._refusal(expression.get("function", expression.tag))
        for_missing = expression.get("mapMissingTo", expression.get("defaultValue"))
        if for_missing is None or line.if_missing is not None:
            return line
        return replace(line, if_missing=finite(for_missing))

    def _line(self, expression: Element) -> Line | None:
        parts = operands(expression)
        match expression.tag:
            case "FieldRef":
                return self.of_field(expression.attrib["field"])
            case "Constant" if not (expression.text or "").strip():
                raise PmmlError(f"lacks a number in the formula of '{self._name}'")
            case "Constant":
                return Line(None, 0.0, finite(expression.text or ""))
            case "NormContinuous" if expression.get("outliers", "asIs") == "asIs":
                if len(parts) == 2:
                    (x0, y0), (x1, y1) = ([finite(p.attrib[k]) for k in _POINT] for p in parts)
                    slope = (y1 - y0) / (x1 - x0)
                    return self.of_field(expression.attrib["field"]).times(slope, y0 - slope * x0)
            case "NormDiscrete" | "CategoricalPredictor":
                source = self.of_field(expression.get("field") or expression.attrib["name"])
                if source.column and source == Line(source.column):
                    category = value_in(self._columns[source.column], expression.attrib["value"])
                    scale = finite(expression.get("coefficient", "1"))
                    if_missing = None if expression.tag == "NormDiscrete" else 0.0
                    return Line(source.column, scale, 0.0, category, if_missing)
            case "Apply" if len(parts) == 2:
                return _applied(expression.attrib["function"], *map(self.of, parts))
        return None

    def _refusal(self, means: str) -> PmmlError:
        return PmmlError(
            f"derives '{self._name}' by {means}, and only scaling, shifting and a 0 or 1 for each "
            "category can be read"
        )


def _applied(function: str, left: Line, right: Line) -> Line | None:
    if right.column is None:
        by = right.shift
        steps = {"+": (1, by), "-": (1, -by), "*": (by, 0)}
        if function == "/":
            return left.times(1 / by)
        return left.times(*steps[function]) if function in steps else None
    if left.column is None:
        by = left.shift
        steps = {"+": (1, by), "-": (-1, by), "*": (by, 0)}
        return right.times(*steps[function]) if function in steps else None
    return None
