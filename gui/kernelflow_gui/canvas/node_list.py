"""A search field over a list of node types: the library and the quick-add list are both one."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from PyQt6.QtCore import QEvent, QMimeData, QObject, QRectF, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QFont, QIcon, QKeyEvent, QPainter, QPixmap
from PyQt6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from kernelflow.diagram.colors import UNKNOWN_COLOR
from kernelflow_gui.canvas import style
from kernelflow_gui.common.plain_text import label, tooltip
from kernelflow_gui.editing.library import library, search, summary
from kernelflow_gui.theme import icon

NODE_MIME_TYPE = "application/x-kernelflow-node"
TYPE_ROLE = Qt.ItemDataRole.UserRole
ICON_SIZE = 22


@cache
def tile_icon(type_name: str) -> QIcon:
    result = QIcon()
    for scale in {math.ceil(screen.devicePixelRatio()) for screen in QApplication.screens()}:
        pixmap = QPixmap(ICON_SIZE * scale, ICON_SIZE * scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(scale, scale)
            style.paint_tile(painter, QRectF(0, 0, ICON_SIZE, ICON_SIZE), library()[type_name])
        result.addPixmap(pixmap)
        result.addPixmap(pixmap, QIcon.Mode.Selected)
    return result


class _NodeRows(QListWidget):
    def startDrag(self, supportedActions: Qt.DropAction) -> None:
        super().startDrag(Qt.DropAction.CopyAction)
        self.clearSelection()

    def mimeData(self, items: Iterable[QListWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(NODE_MIME_TYPE, next(iter(items)).data(TYPE_ROLE).encode())
        return data


class NodeList(QFrame):
    chosen = pyqtSignal(str)  # type_name

    def __init__(
        self, parent: QWidget | None = None, allowed: Callable[[str], bool] = lambda _: True
    ) -> None:
        super().__init__(parent)
        self._allowed = allowed
        self.field = QLineEdit()
        self.field.setPlaceholderText("Search nodes")
        self.field.setAccessibleName("Search nodes")
        self.field.setClearButtonEnabled(True)
        magnifier = icon("magnify", UNKNOWN_COLOR)
        self.field.addAction(magnifier, QLineEdit.ActionPosition.LeadingPosition)
        self.rows = _NodeRows()
        self.rows.setObjectName("nodes")
        self.rows.setAccessibleName("Nodes")
        self.rows.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows.setWordWrap(True)
        self.rows.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.rows.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.footer = label(role="muted")
        self.footer.setWordWrap(True)
        self.footer.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.footer.setContentsMargins(6, 0, 6, 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 8, 8)
        layout.addWidget(self.field)
        layout.addWidget(self.rows, 1)
        layout.addWidget(self.footer)
        self.field.textChanged.connect(self._fill)
        self.field.returnPressed.connect(self.choose)
        QObject.installEventFilter(self.field, self)
        self.rows.currentRowChanged.connect(self.describe)

    def fill(self) -> None:
        """List the nodes, which imports them all if that has not been done."""
        self._fill(self.field.text())

    def types(self) -> list[str]:
        items = (self.rows.item(row) for row in range(self.rows.count()))
        return [name for item in items if item and (name := item.data(TYPE_ROLE))]

    def current_type(self) -> str | None:
        item = self.rows.currentItem()
        return item.data(TYPE_ROLE) if item else None

    def choose(self, *_: Any) -> None:
        if name := self.current_type():
            self.chosen.emit(name)

    def eventFilter(self, a0: QObject | None, a1: QEvent | None) -> bool:
        """The arrows walk the list while the cursor stays in the field."""
        arrows = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        if isinstance(a1, QKeyEvent) and a1.type() == QEvent.Type.KeyPress and a1.key() in arrows:
            QApplication.sendEvent(self.rows, a1)
            return True
        return False

    def _fill(self, query: str) -> None:
        self.rows.clear()
        category = None
        for name in filter(self._allowed, search(query)):
            node = library()[name]
            if not query.strip() and node.info.category != category:
                self._add_heading(category := node.info.category)
            item = QListWidgetItem(tile_icon(name), node.info.title, self.rows)
            item.setData(TYPE_ROLE, name)
            item.setToolTip(tooltip(summary(node), heading=node.info.title))
        if query.strip():
            self.rows.setCurrentRow(0)
        self.describe()

    def _add_heading(self, category: str) -> None:
        heading = QListWidgetItem(category.upper(), self.rows)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setFont(style.font(10, QFont.Weight.DemiBold))
        heading.setTextAlignment(Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignLeft)
        heading.setSizeHint(QSize(0, 28))

    def describe(self) -> None:
        self.rows.setVisible(self.rows.count() > 0)
        self.footer.setVisible(not self.rows.count())
        if self.rows.count():
            self.footer.clear()
        elif search(self.field.text()):
            self.footer.setText("No node of that name fits this port.")
        else:
            self.footer.setText("No node matches. Try another word.")
