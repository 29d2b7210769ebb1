"""A shaded confusion matrix, with each class's recall and precision at its edges."""

from typing import Any

import numpy as np
from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QObject, QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QPainter, QPen
from PyQt6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from kernelflow.errors import counted
from kernelflow.tables.table import Table
from kernelflow_gui.common.plain_text import tooltip
from kernelflow_gui.common.widgets import present
from kernelflow_gui.inspectors.tables.model import RIGHT, Role
from kernelflow_gui.theme import current_theme

_NARROWEST, _WIDEST = 62, 130


class MatrixModel(QAbstractTableModel):
    """A row for each true class and a column for each predicted one; then one of each for rates."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.classes: list[str] = []
        self.counts = np.zeros((0, 0), dtype=np.int64)

    def show_matrix(self, matrix: Table) -> None:
        frame = matrix.to_pandas()
        self.beginResetModel()
        self.classes = frame.iloc[:, 0].tolist()
        self.counts = frame.iloc[:, 1:].to_numpy(np.int64)
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.classes) + 1

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.classes) + 1

    def is_count(self, index: QModelIndex) -> bool:
        return index.isValid() and max(index.row(), index.column()) < len(self.classes)

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        return super().flags(index) if self.is_count(index) else Qt.ItemFlag.NoItemFlags

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        across = orientation is Qt.Orientation.Horizontal
        name = self.classes[section] if section < len(self.classes) else None
        match role:
            case Role.DisplayRole:
                return ("Recall" if across else "Precision") if name is None else name
            case Role.ToolTipRole if name is not None:
                return tooltip(f"{'Predicted' if across else 'Actual'}: {name}")
            case Role.TextAlignmentRole if not across:
                return RIGHT
        return None

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == Role.DisplayRole:
            return (
                f"{self.counts[row, column]:,}" if self.is_count(index) else self._rate(row, column)
            )
        if role == Role.ToolTipRole and self.is_count(index):
            return tooltip(f"{counted(self.counts[row, column], 'row')}: {self.meaning(index)}")
        if role == Role.UserRole and self.is_count(index):
            return float(self.counts[row, column] / max(self.counts[row].sum(), 1))
        return None

    def meaning(self, index: QModelIndex) -> str:
        return f"{self.classes[index.row()]}, predicted as {self.classes[index.column()]}"

    def _rate(self, row: int, column: int) -> str:
        if row == column:
            return ""
        own = min(row, column)
        total = self.counts[own].sum() if own == row else self.counts[:, own].sum()
        return f"{self.counts[own, own] / total:.1%}" if total else "–"


class MatrixGrid(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.matrix = MatrixModel(self)
        self._top, self._side = present(self.horizontalHeader()), present(self.verticalHeader())
        self.setModel(self.matrix)
        self.setItemDelegate(_Shading(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setStyleSheet(
            "QHeaderView, QHeaderView::section, QTableCornerButton::section"
            " { background: transparent; border: none; }"
        )
        for header in (self._top, self._side):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._side.setDefaultSectionSize(self.fontMetrics().height() + 15)

    def show_matrix(self, matrix: Table) -> None:
        self.matrix.show_matrix(matrix)
        width_of = self.fontMetrics().horizontalAdvance
        texts = [*self.matrix.classes, f"{self.matrix.counts.max(initial=0):,}"]
        width = min(max(_NARROWEST, *(width_of(text) + 20 for text in texts)), _WIDEST)
        self._top.setDefaultSectionSize(width)
        self._side.setFixedWidth(max(width, width_of("Precision") + 20))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        scroll_bar = present(self.verticalScrollBar()).sizeHint().width()
        width = self._side.minimumWidth() + self._top.length() + scroll_bar
        return QSize(width, self._top.sizeHint().height() + self._side.length())


class _Shading(QStyledItemDelegate):
    """Shades a cell by its share of the true class; errors have a colour of their own."""

    def paint(
        self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex
    ) -> None:
        painter, theme = present(painter), current_theme()
        share: float | None = index.data(Role.UserRole)
        area, ink = QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5), theme.muted
        painter.save()
        painter.fillRect(option.rect, QColor(theme.surface))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if share is not None:
            fill = QColor(theme.window)
            if share:
                fill = QColor(theme.accent if index.row() == index.column() else theme.error)
                # Skip the middle shades, on which neither ink can be read.
                fill.setAlphaF(0.5 + 0.5 * share if share > 0.6 else 0.14 + 0.6 * share)
                ink = theme.on_accent if share > 0.6 else theme.text
            selected = option.state & QStyle.StateFlag.State_Selected
            painter.setPen(QPen(QColor(theme.text), 2) if selected else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(fill)
            painter.drawRoundedRect(area, 4, 4)
        font = option.font
        font.setBold(bool(share))
        painter.setFont(font)
        painter.setPen(QColor(ink))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, index.data())
        painter.restore()
