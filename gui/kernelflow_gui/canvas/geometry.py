"""The shapes of nodes, ports and links."""

from collections.abc import Sequence
from functools import cache
from itertools import cycle, pairwise

from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QPainterPath, QPolygonF

from kernelflow.diagram.grid import ABOVE, BELOW, HALF_WIDTH, PORT_REACH, TILE, port_offset
from kernelflow.diagram.routing import curve_handles
from kernelflow.diagram.wires import Ports
from kernelflow.node.ports import ANY_MODEL, Port
from kernelflow.workflow.definition import Point
from kernelflow_gui.editing.library import library

# Around a node's centre.
BOUNDS = QRectF(-HALF_WIDTH, -ABOVE, 2 * HALF_WIDTH, ABOVE + BELOW)
TILE_BOX = QRectF(-TILE / 2, -TILE / 2, TILE, TILE)
TITLE_BOX = QRectF(-HALF_WIDTH, -ABOVE, 2 * HALF_WIDTH, 18)
LARGE_TITLE_BOX = QRectF(-HALF_WIDTH, TILE / 2 + 5, 2 * HALF_WIDTH, 48)
LIGHT_BOX = QRectF(-19, TILE / 2 + 7, 38, 14)
CAPTION_BOX = QRectF(-HALF_WIDTH + 4, LIGHT_BOX.bottom() + 4, 2 * HALF_WIDTH - 8, 30)
GRIP_BOX = QRectF(-TILE / 2 - 8, -ABOVE, TILE + 16, ABOVE + LIGHT_BOX.bottom() + 2)
PORT_GRIP = 11

_SQUARE = [(-5, -5), (5, -5), (5, 5), (-5, 5)]
_HEXAGON = [(-6, 0), (-3, -5.2), (3, -5.2), (6, 0), (3, 5.2), (-3, 5.2)]
_PENTAGON = [(0, -6), (6, -1.6), (3.7, 5.4), (-3.7, 5.4), (-6, -1.6)]
_BOW_TIE = [(-5.5, -6), (0, -2), (5.5, -6), (5.5, 6), (0, 2), (-5.5, 6)]
_SPARE_CORNERS: Sequence[Sequence[Point]] = (_HEXAGON, _PENTAGON, _BOW_TIE)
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


@cache
def port_shape(port: Port | None) -> QPainterPath:
    """Around the origin. A port of unknown type is round."""
    shape = QPainterPath()
    if port is None:
        shape.addEllipse(QPointF(), 5, 5)
    else:
        # The usual types must not wait for the library, which loads after the first paint.
        title = port.type.title
        corners = _PORT_CORNERS.get(title) or _corners_by_type().get(title, _SQUARE)
        shape.addPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        shape.closeSubpath()
    return shape


@cache
def _corners_by_type() -> dict[str, Sequence[Point]]:
    """The other types of output share out the spare shapes."""
    titles = {port.type.title for node in library().values() for port in node.outputs.values()}
    others = sorted(titles - {*_PORT_CORNERS, ANY_MODEL.title})
    return dict(zip(others, cycle(_SPARE_CORNERS)))


def link_path(points: Sequence[Point]) -> QPainterPath:
    """A curve that passes each point level, heading right."""
    path = QPainterPath(QPointF(*points[0]))
    for start, end in pairwise(points):
        first, second = curve_handles(start, end)
        path.cubicTo(*first, *second, *end)
    return path
