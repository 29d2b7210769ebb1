"""Material Design icons, from the font that qtawesome ships."""

import json
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from PyQt6.QtCore import QRect, QRectF, QSize, Qt
from PyQt6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QFontMetricsF,
    QIcon,
    QIconEngine,
    QPainter,
    QPainterPath,
    QPixmap,
    QTransform,
)

from kernelflow_gui.theme.colors import current_theme

FALLBACK = "puzzle-outline"
FONT_PIXELS = 240


def icon(name: str, color: str | None = None) -> QIcon:
    """The icon of that name, such as "play", in the theme's text colour unless told."""
    theme = current_theme()
    return _icon(name, color or theme.text, theme.strong_border)


def logo() -> QIcon:
    return QIcon(str(Path(__file__).parent / "marks" / "logo.svg"))


@cache
def glyph(name: str, size: float) -> QPainterPath:
    """An icon as an outline around the origin: sharp at any zoom, and an SVG needs no font."""
    font, codes = _font()
    code = codes.get(name.removeprefix("mdi6."), codes[FALLBACK])
    metrics, outline = QFontMetricsF(font), QPainterPath()
    baseline = (metrics.ascent() - metrics.descent()) / 2
    outline.addText(-FONT_PIXELS / 2, baseline, font, chr(int(code, 16)))
    return QTransform.fromScale(size / FONT_PIXELS, size / FONT_PIXELS).map(outline)


@cache
def _font() -> tuple[QFont, dict[str, str]]:
    """Read without importing qtawesome, which would add a tenth to the time to start."""
    folder = Path(str(distribution("qtawesome").locate_file("qtawesome/fonts")))
    loaded = QFontDatabase.addApplicationFont(str(next(folder.glob("materialdesignicons6*.ttf"))))
    font = QFont(QFontDatabase.applicationFontFamilies(loaded)[0])
    font.setPixelSize(FONT_PIXELS)
    return font, json.loads(next(folder.glob("materialdesignicons6*.json")).read_bytes())


@cache
def _icon(name: str, color: str, disabled: str) -> QIcon:
    return QIcon(_GlyphEngine(name, color, disabled))


class _GlyphEngine(QIconEngine):
    def __init__(self, name: str, color: str, disabled: str) -> None:
        super().__init__()
        self._name, self._color, self._disabled = name, color, disabled

    def paint(
        self, painter: QPainter | None, rect: QRect, mode: QIcon.Mode, state: QIcon.State
    ) -> None:
        assert painter
        outline = glyph(self._name, min(rect.width(), rect.height()) * 0.9)
        color = QColor(self._disabled if mode is QIcon.Mode.Disabled else self._color)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillPath(outline.translated(QRectF(rect).center()), color)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> "_GlyphEngine":
        return _GlyphEngine(self._name, self._color, self._disabled)
