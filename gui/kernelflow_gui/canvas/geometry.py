"""The shapes of nodes, ports and links."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainterPath, QPolygonF

from kernelflow.diagram.grid import ABOVE, BELOW, HALF_WIDTH, PORT_REACH, TILE, port_offset
from kernelflow.diagram.routing import curve_handles
from kernelflow.diagram.wires import Ports
from kernelflow.modelling.predictive import PredictiveSpec
from kernelflow.modelling.steps import StepSpec
from kernelflow.node.ports import TABLE, Port, PortType
from kernelflow.workflow.definition import Point

# Around a node's centre.
BOUNDS = QRectF(-HALF_WIDTH, -ABOVE, 2 * HALF_WIDTH, ABOVE + BELOW)
TILE_BOX = QRectF(-TILE / 2, -TILE / 2, TILE, TILE)
TITLE_BOX = QRectF(-HALF_WIDTH, -ABOVE, 2 * HALF_WIDTH, 18)
LARGE_TITLE_BOX = QRectF(-HALF_WIDTH, TILE / 2 + 5, 2 * HALF_WIDTH, 48)
LIGHT_BOX = QRectF(-19, TILE / 2 + 7, 38, 14)
CAPTION_BOX = QRectF(-HALF_WIDTH + 4, LIGHT_BOX.bottom() + 4, 2 * HALF_WIDTH - 8, 30)
GRIP_BOX = QRectF(-TILE / 2 - 8, -ABOVE, TILE + 16, ABOVE + LIGHT_BOX.bottom() + 2)
PORT_GRIP = 11

_TRIANGLE = [(-4.5, -6), (6, 0), (-4.5, 6)]
_SQUARE = [(-5, -5), (5, -5), (5, 5), (-5, 5)]
_DIAMOND = [(-6, 0), (0, -6), (6, 0), (0, 6)]


def as_point(point: QPointF) -> Point:
    return point.x(), point.y()


def port_centre(ports: Ports, name: str, is_output: bool) -> QPointF:
    names = list(ports.side(is_output))
    x = PORT_REACH if is_output else -PORT_REACH
    return QPointF(x, port_offset(names.index(name), len(names)))


@cache
def port_shape(port: Port | None) -> QPainterPath:
    """Around the origin. A port of unknown type is round, and one that takes a list is a stack."""
    shape = QPainterPath()
    if port is None:
        shape.addEllipse(QPointF(), 5, 5)
    elif port.many:
        for top in (-8.5, -2, 4.5):
            shape.addRect(-5, top - 0.5, 10, 4.6)
    else:
        shape.addPolygon(QPolygonF([QPointF(*corner) for corner in _corners(port.type)]))
        shape.closeSubpath()
    return shape


def _corners(kind: PortType) -> Sequence[Point]:
    if kind == TABLE:
        return _TRIANGLE
    only_prepares = issubclass(kind.spec, StepSpec) and not issubclass(kind.spec, PredictiveSpec)
    return _DIAMOND if only_prepares else _SQUARE


def link_path(points: Sequence[Point]) -> QPainterPath:
    """A curve that passes each point level, heading right."""
    path = QPainterPath(QPointF(*points[0]))
    for start, end in pairwise(points):
        first, second = curve_handles(start, end)
        path.cubicTo(*first, *second, *end)
    return path
