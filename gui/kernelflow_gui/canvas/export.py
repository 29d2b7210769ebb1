"""The workflow as a picture."""

from pathlib import Path

from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QImage, QPaintDevice, QPainter
from PyQt6.QtSvg import QSvgGenerator

from kernelflow.files import replacing
from kernelflow_gui.canvas.scene import Scene
from kernelflow_gui.theme import current_theme

MARGIN = 20
PNG_SCALE = 2
LONGEST_PNG_SIDE = 16_000


def export_picture(scene: Scene, path: Path) -> None:
    """Write SVG or PNG, as the suffix says, without the selection. Raises `OSError`."""
    plain = Scene(scene.document, scene.execution)
    for item in plain.items():
        item.setCacheMode(item.CacheMode.NoCache)  # A cached item would be written as pixels.
    area = plain.bounds().adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
    with replacing(path) as draft:
        draft.touch()  # Qt would not say why it cannot write.
        if path.suffix.lower() == ".svg":
            svg = QSvgGenerator()
            svg.setFileName(str(draft))
            svg.setTitle(scene.document.title)
            svg.setDescription(scene.document.workflow.description)
            svg.setSize(area.size().toSize())
            svg.setViewBox(area.translated(-area.topLeft()))
            _render(plain, area, svg)
        else:
            scale = min(PNG_SCALE, LONGEST_PNG_SIDE / max(area.width(), area.height()))
            image = QImage((area.size() * scale).toSize(), QImage.Format.Format_RGB32)
            _render(plain, area, image)
            if not image.save(str(draft), "PNG"):
                raise OSError(0, "The picture could not be written")


def _render(scene: Scene, area: QRectF, device: QPaintDevice) -> None:
    page = QRectF(0, 0, device.width(), device.height())
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(page, QColor(current_theme().canvas))
        scene.render(painter, page, area)
