"""A row of figures, and a small histogram, for each column of a table."""

from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QObject, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter
from PyQt6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from kernelflow.tables.table import ColumnType
from kernelflow_gui.common.plain_text import tooltip
from kernelflow_gui.common.widgets import TYPE_ICONS, present
from kernelflow_gui.inspectors.tables.cells import full_text, short_text
from kernelflow_gui.inspectors.tables.copying import SafeCopyView
from kernelflow_gui.inspectors.tables.model import LEFT, RIGHT, Role
from kernelflow_gui.inspectors.tables.statistics import BARS, FIGURES, ColumnStatistics
from kernelflow_gui.theme import current_theme, icon

HEADINGS = ("Column", "Distribution", *FIGURES)
_COUNTS = ("Missing", "Distinct")
_LEFT_ALIGNED = ("Column", "Distribution", "Commonest")


class StatisticsGrid(SafeCopyView):
    def __init__(self) -> None:
        super().__init__()
        self._model = _StatisticsModel(self)
        self.setModel(self._model)
        self.setItemDelegateForColumn(HEADINGS.index("Distribution"), _Histogram(self))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        present(self.verticalHeader()).hide()
        present(self.verticalHeader()).setDefaultSectionSize(30)
        present(self.horizontalHeader()).setResizeContentsPrecision(20)
        present(self.horizontalHeader()).setMaximumSectionSize(220)

    def show_statistics(self, statistics: list[ColumnStatistics]) -> None:
        self._model.beginResetModel()
        self._model.statistics = statistics
        self._model.endResetModel()
        self.resizeColumnsToContents()
        self.setColumnWidth(HEADINGS.index("Distribution"), 108)


class _StatisticsModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.statistics: list[ColumnStatistics] = []

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.statistics)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(HEADINGS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole:
            return LEFT if HEADINGS[section] in _LEFT_ALIGNED else RIGHT
        return HEADINGS[section] if role == Role.DisplayRole else None

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        entry, heading = self.statistics[index.row()], HEADINGS[index.column()]
        value = entry.column.name if heading == "Column" else entry.figures.get(heading)
        match role:
            case Role.DisplayRole if value is not None:
                return f"{value:,}" if heading in _COUNTS else short_text(value)
            case Role.TextAlignmentRole:
                return LEFT if heading in _LEFT_ALIGNED else RIGHT
            case Role.DecorationRole if heading == "Column":
                return icon(TYPE_ICONS[entry.column.type], current_theme().link)
            case Role.ToolTipRole if heading == "Distribution":
                return tooltip("\n".join(f"{name}: {rows:,}" for name, rows in entry.bars.items()))
            case Role.ToolTipRole if value is not None:
                return tooltip(full_text(value))
            case Role.UserRole:
                return entry
        return None


class _Histogram(QStyledItemDelegate):
    def paint(
        self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex
    ) -> None:
        entry: ColumnStatistics = index.data(Role.UserRole)
        if painter is None or not entry.bars:
            return
        area, theme = QRectF(option.rect.adjusted(6, 4, -6, -3)), current_theme()
        numeric = entry.column.type is ColumnType.NUMBER
        # Ranges touch, as in any histogram; separate values stand apart.
        gap, color = (1, theme.accent) if numeric else (3, theme.link)
        step = area.width() // (BARS if numeric else max(len(entry.bars), 6))
        tallest = max(entry.bars.values())
        for number, rows in enumerate(entry.bars.values()):
            height = max(area.height() * rows / tallest, 1) if rows else 0
            bar = QRectF(area.left() + number * step, area.bottom() - height, step - gap, height)
            painter.fillRect(bar, QColor(color))
