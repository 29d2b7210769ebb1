"""The widget on which a view is shown, zoomed and picked from."""

from functools import partial

import numpy as np
from PyQt6.QtCore import QEvent, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PyQt6.QtWidgets import QApplication, QToolTip, QWidget

from kernelflow.views.view import Scene, View
from kernelflow_gui.common.background import BackgroundTask
from kernelflow_gui.common.plain_text import tooltip
from kernelflow_gui.inspectors.page import NO_ROWS, Origins
from kernelflow_gui.inspectors.plots.picture import Limits, PlotAxes, PlotPicture, describe_row
from kernelflow_gui.inspectors.plots.renderer import PlotRenderer, RenderTarget
from kernelflow_gui.theme import current_theme

# A wider figure would flatten what it shows.
_WIDEST_RATIO = 2.2
_ZOOM_PER_NOTCH = 1.25
_SELECTING_KEYS = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_REDRAWING_EVENTS = (
    QEvent.Type.Resize,
    QEvent.Type.Show,
    QEvent.Type.PaletteChange,
    QEvent.Type.DevicePixelRatioChange,
)


class PlotWidget(QWidget):
    """Shows the last picture until the next is ready, and marks it as old meanwhile."""

    picked = pyqtSignal(object)  # origins
    zoomed = pyqtSignal(bool)  # is_zoomed

    def __init__(self, view: View) -> None:
        super().__init__()
        self.picture: PlotPicture | None = None
        self.message = "Drawing…"
        # Whether a plain drag selects, as it does with Shift.
        self.selecting = False
        self._renderer = PlotRenderer(view)
        self._scene: Scene | None = None
        self._pictured: Scene | None = None
        self._asked: object = None
        self._asked_scene: Scene | None = None
        self._zoom: dict[int, Limits] = {}
        self._selected = NO_ROWS
        self._press: tuple[QPointF, PlotAxes] | None = None
        self._dragged, self._banding, self._band = False, False, QRectF()
        self._drawing = BackgroundTask(self, eager=True)
        self._reading = BackgroundTask(self, eager=True)
        self._drawing.failed.connect(self._show_failure)
        self.setMouseTracking(True)
        self.setMinimumSize(120, 60)
        self.setAccessibleName(view.description)

    @property
    def is_current(self) -> bool:
        """Whether the picture is that of the node's present result."""
        return self._scene is not None and self._pictured is self._scene

    @property
    def busy(self) -> bool:
        return self._drawing.busy

    def show_scene(self, scene: Scene | None) -> None:
        """With None, the result is outdated and another is on its way."""
        self._scene = scene
        self._redraw()
        self.update()

    def show_selection(self, origins: Origins) -> None:
        self._selected = origins
        self.update()

    def reset_zoom(self) -> None:
        self._set_zoom({})

    def event(self, event: QEvent | None) -> bool:
        if event and event.type() in _REDRAWING_EVENTS:
            self._redraw()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        theme = current_theme()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.surface))
            painter.setPen(QColor(theme.muted))
            if self.picture is None:
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self.message)
                return
            painter.drawImage(self._corner(), self.picture.image)
            if not self.is_current:
                flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
                painter.drawText(self.rect().adjusted(0, 0, -10, -6), flags, "Updating…")
            painter.translate(self._corner())
            self._paint_selection(painter, self.picture, QColor(theme.accent))

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        assert event
        place = event.position() - self._corner()
        if self.picture and (frame := self.picture.frame_at(place)) and event.angleDelta().y():
            share = _ZOOM_PER_NOTCH ** (-event.angleDelta().y() / 120)
            # The picture may lag behind the wheel, so start from the limits last asked for.
            area = frame.area_of(self._zoom.get(frame.number))
            anchor = frame.place_in(area, place)
            corner = anchor + (area.topLeft() - anchor) * share
            self._show_area(frame, QRectF(corner, area.size() * share))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event
        place = event.position() - self._corner()
        frame = self.picture and self.picture.frame_at(place)
        self._press, self._dragged = (place, frame) if frame else None, False
        self._banding = self.selecting or bool(event.modifiers() & _SELECTING_KEYS)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event
        place = event.position() - self._corner()
        if self._press is None:
            self._tell(place)
            return
        start, frame = self._press
        if not self._dragged and (place - start).manhattanLength() < 4:
            return
        if self._banding:
            self._band = QRectF(start, place).normalized().adjusted(0, 0, 1, 1)
            self.update()
        else:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._show_area(frame, frame.area.translated(start - place))
        self._dragged = True

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        assert event
        press, band, self._press, self._band = self._press, self._band, None, QRectF()
        self.unsetCursor()
        if press is None or self.picture is None or (self._dragged and band.isNull()):
            return
        point = None if self._dragged else self.picture.nearest(press[0])
        origins = point.origins[point.origins >= 0] if point else self.picture.origins_in(band)
        adds = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        self.picked.emit(np.union1d(self._selected, origins) if adds else origins)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        self.reset_zoom()

    def leaveEvent(self, event: QEvent | None) -> None:
        self._reading.cancel()

    def _corner(self) -> QPointF:
        width = self.picture.image.deviceIndependentSize().width() if self.picture else 0
        return QPointF(max(self.width() - width, 0) // 2, 0)

    def _paint_selection(self, painter: QPainter, picture: PlotPicture, color: QColor) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(color, 1.6))
        color.setAlpha(50)
        painter.setBrush(color)
        for points in picture.points if len(self._selected) else ():
            for x, y in points.pixels[np.isin(points.origins, self._selected)]:
                painter.drawEllipse(QPointF(x, y), 6, 6)
        if not self._band.isNull():
            painter.drawRect(self._band)

    def _show_area(self, frame: PlotAxes, area: QRectF) -> None:
        left, right, bottom, top = limits = frame.limits_of(area)
        # Numbers end somewhere, in both directions.
        ends, others = np.array([left, bottom]), np.array([right, top])
        if np.abs(limits).max() < 1e100 and not np.isclose(ends, others, 1e-9, 1e-100).any():
            self._set_zoom(self._zoom | {frame.number: limits})

    def _set_zoom(self, zoom: dict[int, Limits]) -> None:
        self._zoom = zoom
        self.zoomed.emit(bool(zoom))
        self._redraw()

    def _redraw(self) -> None:
        """One picture at a time: wishes that come meanwhile are met by the next."""
        if self._scene is None or self._drawing.busy or not self.isVisible():
            return
        width = min(self.width(), int(self.height() * _WIDEST_RATIO))
        target = RenderTarget(width, self.height(), self.devicePixelRatioF(), current_theme())
        # A scene compares by identity here; its tables have no cheap equality.
        wish = id(self._scene), target, self._zoom
        if wish != self._asked:
            self._asked, self._asked_scene = wish, self._scene
            paint = partial(self._renderer.paint, self._scene, target, self._zoom)
            self._drawing.start(paint, self._show_picture)

    def _show_picture(self, picture: PlotPicture | None) -> None:
        other_axes = picture and self.picture and picture.labels != self.picture.labels
        if other_axes and self._zoom:
            self.reset_zoom()
            self.picture = None
        else:
            self.picture, self._pictured = picture, self._asked_scene
        self.update()
        self._redraw()

    def _show_failure(self, reason: str) -> None:
        self.message = f"The view cannot be drawn. {reason}"
        self._show_picture(None)

    def _tell(self, place: QPointF) -> None:
        def say(text: str) -> None:
            at = self.mapToGlobal((place + self._corner()).toPoint())
            QToolTip.showText(at, tooltip(text), self, self.rect())

        self._reading.cancel()
        if self.picture is None or QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            return
        if point := self.picture.nearest(place):
            say(describe_row(point.rows))
        elif self.picture.frame_at(place):
            self._reading.start(partial(self._renderer.read, place.x(), place.y()), say)
        else:
            say("")
