"""The canvas's colours, fonts and glyphs."""

from functools import cache

import qtawesome
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen, QTransform

from kernelflow.diagram import colors
from kernelflow.node import Node
from kernelflow_gui.theme import Theme
from kernelflow_gui.theme.icons import FALLBACK


def note_color(name: str) -> QColor:
    return QColor(colors.note_color(name))


def faded(color: QColor | str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result


def pen(color: QColor | str, width: float = 1.0) -> QPen:
    return QPen(QColor(color), width, cap=Qt.PenCapStyle.RoundCap, join=Qt.PenJoinStyle.RoundJoin)


@cache
def font(pixels: int, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    """Unhinted, so that text keeps its width at every zoom."""
    result = QFont()
    result.setPixelSize(pixels)
    result.setWeight(weight)
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return result


def fill_rounded(painter: QPainter, box: QRectF, radius: float, color: QColor | str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    painter.drawRoundedRect(box, radius, radius)


def paint_glyph(painter: QPainter, name: str, centre: QPointF, size: float, color: str) -> None:
    painter.fillPath(_glyph(name, size).translated(centre), QColor(color))


def paint_tile(painter: QPainter, box: QRectF, node: type[Node] | None) -> None:
    """A node's face, on the canvas and in lists."""
    color = colors.category_color(node.info.category if node else None)
    fill_rounded(painter, box, box.width() * 0.21, color)
    size = box.width() * 0.45 + 6
    paint_glyph(painter, node.info.icon if node else "help", box.center(), size, "#ffffff")


def model_color(theme: Theme) -> str:
    """Of the ports and links that carry a model."""
    return "#a996ff" if theme.dark else "#6d55e0"


@cache
def _glyph(name: str, size: float) -> QPainterPath:
    """An icon as an outline around the origin: sharp at any zoom, and an SVG needs no font."""
    try:
        character = qtawesome.charmap(f"mdi6.{name.removeprefix('mdi6.')}")
    except KeyError:
        character = qtawesome.charmap(f"mdi6.{FALLBACK}")
    outline = QPainterPath()
    outline.addText(0, 0, qtawesome.font("mdi6", 240), character)
    outline.translate(-outline.boundingRect().center())
    return QTransform.fromScale(size / 240, size / 240).map(outline)
