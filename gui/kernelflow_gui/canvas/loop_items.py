"""A loop's shaded region with its heading, and the thin link of a flow variable."""

from dataclasses import dataclass
from enum import Enum

from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath
from PyQt6.QtWidgets import QGraphicsPathItem

from kernelflow.diagram.colors import FLOW_COLOR, LOOP_COLOR
from kernelflow.diagram.regions import Box
from kernelflow.workflow.definition import Point
from kernelflow_gui.canvas import geometry, style
from kernelflow_gui.canvas.items import LABEL_LAYER, LINK_LAYER, REGION_LAYER, PaintedItem
from kernelflow_gui.theme import Theme, current_theme

HEIGHT = 26
PADDING = 10
TEXT_PIXELS = 13
# A loop without an end has room for its heading, and shows that more is to come.
OPEN_WIDTH = 380


class Control(Enum):
    """A part of a heading. The value is its tooltip."""

    TITLE = "Click to select the loop's nodes, or drag to move them"
    PREVIOUS = "Show the previous iteration"
    NEXT = "Show the next iteration"
    SHOWN = "The iteration whose outputs the nodes inside show"
    PROGRESS = "How far the whole loop is"
    CANCEL = "Cancel the loop"
    FINISH = "Add the loop's end after its last node"


_GLYPHS = {Control.PREVIOUS: "chevron-left", Control.NEXT: "chevron-right", Control.CANCEL: "stop"}


@dataclass(frozen=True)
class HeadingLook:
    title: str = ""
    # At most one of these is given.
    shown: str = ""
    progress: float | None = None
    missing_end: str = ""

    def parts(self) -> list[tuple[Control, str]]:
        title = (Control.TITLE, self.title)
        if self.missing_end:
            return [title, (Control.FINISH, f"End it with {self.missing_end}")]
        if self.progress is not None:
            return [title, (Control.PROGRESS, f"{self.progress:.0%}"), (Control.CANCEL, "")]
        # The arrows come before the text, so that they stay under the pointer as it changes.
        stepper = [(Control.PREVIOUS, ""), (Control.NEXT, ""), (Control.SHOWN, self.shown)]
        return [title, *stepper] if self.shown else [title]


class Heading(PaintedItem):
    def __init__(self) -> None:
        super().__init__(QRectF(), LABEL_LAYER)
        self.look = HeadingLook()
        self.controls: dict[Control, QRectF] = {}

    def show_look(self, look: HeadingLook) -> None:
        if look == self.look:
            return
        self.look, self.controls, left = look, {}, 1.0
        for control, text in look.parts():
            width = QFontMetricsF(_font(control)).horizontalAdvance(text) + 2 * PADDING
            width = 120 if control is Control.PROGRESS else width if text else HEIGHT
            self.controls[control] = QRectF(left, 1, width, HEIGHT)
            left += width + 3
        self.setRect(0, 0, left, HEIGHT + 2)
        self.update()

    def control_at(self, point: QPointF) -> Control | None:
        inside = point - self.pos()
        return next((one for one, box in self.controls.items() if box.contains(inside)), None)

    def draw(self, painter: QPainter, theme: Theme, zoom: float) -> None:
        for control, text in self.look.parts():
            box = self.controls[control]
            if control not in (Control.TITLE, Control.SHOWN):
                painter.setPen(style.pen(theme.strong_border))
                painter.setBrush(QColor(theme.raised))
                painter.drawRoundedRect(box, 7, 7)
            if control is Control.PROGRESS and self.look.progress:
                done = QRectF(box.x(), box.y(), max(box.width() * self.look.progress, 14), HEIGHT)
                style.fill_rounded(painter, done, 7, style.faded(theme.accent, 0.35))
            if control in _GLYPHS:
                style.paint_glyph(painter, _GLYPHS[control], box.center(), 20, theme.text)
            colors = {Control.TITLE: style.loop_text_color(theme), Control.FINISH: theme.accent}
            painter.setPen(QColor(colors.get(control, theme.text)))
            painter.setFont(_font(control))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


class RegionItem(QGraphicsPathItem):
    """Its outline is dashed while the loop has no end."""

    def __init__(self, has_end: bool) -> None:
        super().__init__()
        self.heading = Heading()
        self.box: Box | None = None
        self._least_width = 0 if has_end else OPEN_WIDTH
        self.setZValue(REGION_LAYER)
        pen = style.pen(style.faded(LOOP_COLOR, 0.55), 1.2)
        if not has_end:
            pen.setDashPattern([4, 4])
        self.setPen(pen)
        self.restyle()

    def restyle(self) -> None:
        self.setBrush(style.faded(LOOP_COLOR, 0.07 if current_theme().dark else 0.06))

    def cover(self, box: Box) -> None:
        box = box._replace(right=max(box.right, box.left + self._least_width))
        if box != self.box:
            self.box, outline = box, QPainterPath()
            outline.addRoundedRect(QRectF(QPointF(*box[:2]), QPointF(*box[2:])), 14, 14)
            self.setPath(outline)
            self.heading.setPos(box.left + 4, box.top + 4)


class FlowItem(QGraphicsPathItem):
    """Told from a link by its thin line, and by the dots at the nodes' top corners."""

    def __init__(self) -> None:
        super().__init__()
        self._points: list[Point] = []
        self.setZValue(LINK_LAYER)
        self.setPen(style.pen(FLOW_COLOR, 1.1))

    def set_route(self, points: list[Point]) -> None:
        if points != self._points:
            self._points, path = points, geometry.link_path(points)
            for end in (points[0], points[-1]):
                for radius in (0.5, 1.5, 2.5, 3.3):  # A brush would fill the curve as well.
                    path.addEllipse(QPointF(*end), radius, radius)
            self.setPath(path)


def _font(control: Control) -> QFont:
    bold = control in (Control.TITLE, Control.FINISH)
    return style.font(TEXT_PIXELS, QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
