"""A PMML model's derived fields, as far as each is a straight line of one column."""

from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

_MAX_STEPS = 200


class PmmlError(Exception):
    """What a document does that we cannot follow, in words that follow the file's name."""


class Line(NamedTuple):
    """`scale * column + shift`. A constant has no column."""

    column: str | None
    scale: float = 1.0
    shift: float = 0.0

    def times(self, factor: float, plus: float = 0.0) -> "Line":
        return Line(self.column, factor * self.scale, factor * self.shift + plus)


class Lines:
    """Works out one field from the derived fields, by name."""

    def __init__(self, derived: Mapping[str, Element], name: str) -> None:
        self._derived = derived
        self._name = name
        self._steps = 0

    def line(self) -> Line:
        return self._of_field(self._name)

    def _of_field(self, name: str) -> Line:
        return self._of(_operands(self._derived[name])[0]) if name in self._derived else Line(name)

    def _of(self, expression: Element) -> Line:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise PmmlError(f"derives '{self._name}' in a circle, or in over {_MAX_STEPS} steps")
        match expression.tag:
            case "FieldRef":
                return self._of_field(expression.attrib["field"])
            case "Constant":
                return Line(None, 0.0, float(expression.text or ""))
            case "NormContinuous" if expression.get("outliers", "asIs") == "asIs":
                points = [
                    [float(p.attrib[key]) for key in ("orig", "norm")]
                    for p in _operands(expression)
                ]
                if len(points) == 2:
                    (x0, y0), (x1, y1) = points
                    slope = (y1 - y0) / (x1 - x0)
                    return self._of_field(expression.attrib["field"]).times(slope, y0 - slope * x0)
            case "Apply" if len(operands := _operands(expression)) == 2:
                if line := _applied(expression.attrib["function"], *map(self._of, operands)):
                    return line
        raise PmmlError(
            f"derives '{self._name}' by {expression.get('function', expression.tag)}, and only "
            "scaling and shifting can be read"
        )


def _operands(element: Element) -> list[Element]:
    return [child for child in element if child.tag != "Extension"]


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
