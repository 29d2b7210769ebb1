"""The shapes of nodes, ports and links."""

from collections.abc import Sequence
from itertools import pairwise

from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainterPath, QPolygonF

from kernelflow.ports import Port
from kernelflow.workflow import Point
from kernelflow_gui.diagram.grid import ABOVE, BELOW, HALF_WIDTH, PORT_REACH, TILE, port_offset
from kernelflow_gui.diagram.wires import Ports

# Around a node's centre.
BOUNDS = QRectF(-HALF_WIDTH, -ABOVE, 2 * HALF_WIDTH, ABOVE + BELOW)
TILE_BOX = QRectF(-TILE / 2, -TILE / 2, TILE, TILE)
TITLE_BOX = QRectF(-HALF_WIDTH, -ABOVE, 2 * HALF_WIDTH, 18)
LIGHT_BOX = QRectF(-19, TILE / 2 + 7, 38, 14)
CAPTION_BOX = QRectF(-HALF_WIDTH + 4, LIGHT_BOX.bottom() + 4, 2 * HALF_WIDTH - 8, 30)
GRIP_BOX = QRectF(-TILE / 2 - 8, -ABOVE, TILE + 16, ABOVE + LIGHT_BOX.bottom() + 2)
PORT_GRIP = 11

_SQUARE = [(-5, -5), (5, -5), (5, 5), (-5, 5)]
_HEXAGON = [(-6, 0), (-3, -5.2), (3, -5.2), (6, 0), (3, 5.2), (-3, 5.2)]
_PORT_CORNERS: dict[str, Sequence[Point]] = {
    "table": [(-4.5, -6), (6, 0), (-4.5, 6)],
    "learner's model": _SQUARE,
    "normalizer model": [(-6, 0), (0, -6), (6, 0), (0, 6)],
}


def as_point(point: QPointF) -> Point:
    return point.x(), point.y()


def port_centre(ports: Ports, name: str, is_output: bool) -> QPointF:
    names = list(ports.side(is_output))
    x = PORT_REACH if is_output else -PORT_REACH
    return QPointF(x, port_offset(names.index(name), len(names)))


def port_shape(port: Port | None) -> QPainterPath:
    """Around the origin. A port of unknown type is round."""
    shape = QPainterPath()
    if port is None:
        shape.addEllipse(QPointF(), 5, 5)
    else:
        corners = _PORT_CORNERS.get(port.type.title, _HEXAGON)
        shape.addPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        shape.closeSubpath()
    return shape


def link_path(points: Sequence[Point]) -> QPainterPath:
    """A curve that passes each point level, heading right."""
    path = QPainterPath(QPointF(*points[0]))
    for (x0, y0), (x1, y1) in pairwise(points):
        reach = max((x1 - x0) / 2, min(abs(y1 - y0) / 2, 40), min((x0 - x1) / 2 + 40, 160))
        reach = (x1 - x0) / 2 if y0 == y1 and x1 > x0 else reach
        path.cubicTo(x0 + reach, y0, x1 - reach, y1, x1, y1)
    return path
