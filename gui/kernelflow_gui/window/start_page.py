"""What the window shows while no workflow is open."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QShowEvent
from PyQt6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from kernelflow.errors import WorkflowError
from kernelflow.workflow.examples import example_paths
from kernelflow.workflow_file import read_workflow
from kernelflow_gui.canvas import style
from kernelflow_gui.common import layouts
from kernelflow_gui.common.plain_text import label, tooltip
from kernelflow_gui.preferences import Preferences
from kernelflow_gui.theme import current_theme
from kernelflow_gui.theme.icons import logo

PAGE_WIDTH = 820
FIRST_EXAMPLE = "iris_svm.yaml"


class Card(QPushButton):
    """A button with a glyph, a title and up to two lines about it."""

    def __init__(self, glyph: str, title: str, about: str, act: Callable[[], object]) -> None:
        super().__init__()
        self._glyph, self._title, self._about = glyph, title, " ".join(about.split())
        self.setObjectName("card")
        self.setAccessibleName(title)
        self.setToolTip(tooltip(about, heading=title))
        self.setFixedHeight(78)
        self.setAutoDefault(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: act())

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        super().paintEvent(a0)
        theme, tile, width = current_theme(), QRectF(16, 19, 40, 40), self.width() - 86
        about = QFontMetrics(style.font(12))
        lines = 1 if about.horizontalAdvance(self._about) <= width else 2
        top = 29 - 8 * lines
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            style.fill_rounded(painter, tile, 9, theme.selection)
            style.paint_glyph(painter, self._glyph, tile.center(), 22, theme.accent)
            painter.setPen(QColor(theme.text))
            painter.setFont(style.font(14, QFont.Weight.DemiBold))
            title = painter.fontMetrics().elidedText(
                self._title, Qt.TextElideMode.ElideRight, width
            )
            painter.drawText(QRectF(70, top, width, 20), 0, title)
            painter.setPen(QColor(theme.muted))
            painter.setFont(style.font(12))
            text = about.elidedText(self._about, Qt.TextElideMode.ElideRight, int(width * 1.8))
            painter.drawText(QRectF(70, top + 21, width, 32), Qt.TextFlag.TextWordWrap, text)


class StartPage(QScrollArea):
    new_requested = pyqtSignal()
    browse_requested = pyqtSignal()
    open_requested = pyqtSignal(Path)  # path

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def showEvent(self, a0: QShowEvent | None) -> None:
        self._fill(self._preferences.recent_files)
        super().showEvent(a0)

    def _fill(self, recent: Sequence[Path]) -> None:
        column = QWidget()
        column.setMaximumWidth(PAGE_WIDTH)
        layout = QVBoxLayout(column)
        layout.setSpacing(10)
        layout.addStretch(2)
        layout.addLayout(_page_header())
        new = "Start from an empty canvas, or drop a CSV file here."
        starts = [
            Card("plus", "New workflow", new, self.new_requested.emit),
            Card("folder-open-outline", "Open…", "A workflow file.", self.browse_requested.emit),
        ]
        _add_section(layout, "", starts)
        _add_section(layout, "Recent", [self._recent_card(path) for path in recent[:4]])
        paths = sorted(example_paths(), key=lambda path: path.name != FIRST_EXAMPLE)
        lessons = [path for path in paths if path.parent.name == "lessons"]
        examples = [path for path in paths if path not in lessons]
        _add_section(layout, "Examples", self._example_cards(examples, "sitemap-outline"))
        _add_section(layout, "Lessons", self._example_cards(lessons, "school-outline"))
        layout.addStretch(3)
        page = QWidget()
        page.setObjectName("start")
        QHBoxLayout(page).addWidget(column)
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(page)

    def _recent_card(self, path: Path) -> Card:
        return Card("history", path.name, str(path.parent), partial(self.open_requested.emit, path))

    def _example_cards(self, paths: Sequence[Path], glyph: str) -> list[Card]:
        cards = []
        for path in paths:
            with suppress(WorkflowError):
                example, act = read_workflow(path), partial(self.open_requested.emit, path)
                title = example.name or path.stem
                cards.append(Card(glyph, title, example.description, act))
        return cards


def _page_header() -> QHBoxLayout:
    picture = QLabel()
    picture.setPixmap(logo().pixmap(56))
    purpose = label("Visual workflows for support vector machines and kernels", "muted")
    header = layouts.row(picture, spacing=16)
    header.addLayout(layouts.column(label("Kernelflow", "title"), purpose, spacing=0), 1)
    return header


def _add_section(layout: QVBoxLayout, heading: str, cards: Sequence[Card]) -> None:
    if not cards:
        return
    layout.addSpacing(16)
    if heading:
        layout.addWidget(label(heading, "heading"))
    grid = QGridLayout()
    for column in (0, 1):
        grid.setColumnStretch(column, 1)
    for index, card in enumerate(cards):
        grid.addWidget(card, *divmod(index, 2))
    layout.addLayout(grid)
