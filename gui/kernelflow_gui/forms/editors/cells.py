"""The editor for a small table that is typed into the workflow."""

import csv
import io
from collections.abc import Mapping
from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, pyqtSignal
from PyQt6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PyQt6.QtWidgets import QHeaderView, QPushButton, QWidget

from kernelflow.settings.description import Kind
from kernelflow.workflow.variables import escape
from kernelflow.yaml_text.scalars import as_text
from kernelflow_gui.common.layouts import column
from kernelflow_gui.common.widgets import Paragraph, present
from kernelflow_gui.forms.editors.base import SettingEditor
from kernelflow_gui.forms.field import Field
from kernelflow_gui.forms.field_text import parse, to_text
from kernelflow_gui.forms.inputs import LineInput
from kernelflow_gui.inspectors.tables.copying import SafeCopyView
from kernelflow_gui.inspectors.tables.model import Role

CellValues = list[list[Any]]

_MOST_ROWS_SEEN = 9
_HELP = "Type, or paste from a spreadsheet. Delete removes a row that is selected whole."


class CellsEditor(SettingEditor):
    def __init__(self, names_setting: str) -> None:
        super().__init__()
        self._names_setting = names_setting
        self.sheet = _CellsGrid()
        self.sheet.cells.edited.connect(lambda rows: self.changed.emit(rows or None))
        self._help = Paragraph(_HELP, "muted")
        self.fit_button = QPushButton("Fit the Rows to the Columns")
        self.fit_button.clicked.connect(self.sheet.cells.fit)
        # For a value that no grid can show, such as a reference to another node's result.
        self.input = LineInput()
        self.input.committed.connect(lambda text: self.changed.emit(parse(text)))
        self.setLayout(column(self.sheet, self._help, self.fit_button, self.input))
        QWidget.setFocusProxy(self, self.sheet)

    def show_field(self, field: Field) -> None:
        rows, given = field.value or [], field.group.field(self._names_setting).meant or []
        names = [as_text(name) for name in (given if isinstance(given, list) else [given])]
        is_grid = isinstance(rows, list) and all(isinstance(one, list) for one in rows)
        self.sheet.show_rows(names, rows if is_grid else [])
        self.sheet.setVisible(is_grid and self.sheet.cells.columnCount() > 0)
        self.fit_button.setVisible(is_grid and any(len(one) != len(names) > 0 for one in rows))
        self._help.setVisible(not self.sheet.isHidden())
        self.input.setVisible(self.sheet.isHidden())
        self.input.setEnabled(not is_grid)
        self.input.setPlaceholderText("Name the columns first")
        self.input.show_text("" if is_grid else to_text(rows))


class _CellsModel(QAbstractTableModel):
    """The rows, and an empty one after them in which the next is typed."""

    edited = pyqtSignal(object)  # rows

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._names: list[str] = []
        self._rows: CellValues = []
        self._width = 0

    def show_rows(self, names: list[str], rows: CellValues) -> None:
        """Without a reset, so that the cursor and whatever is being typed stay."""
        self.layoutAboutToBeChanged.emit()
        self._names, self._rows = names, rows
        self._width = max(map(len, [names, *rows]))
        for old in self.persistentIndexList():
            self.changePersistentIndex(old, self.index(old.row(), old.column()))
        self.layoutChanged.emit()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._rows) + 1

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return self._width

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation is Qt.Orientation.Vertical:
            return str(section + 1) if section < len(self._rows) else "+"
        return self._names[section] if section < len(self._names) else "?"

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        row = self._rows[index.row()] if index.row() < len(self._rows) else []
        if role in (Role.DisplayRole, Role.EditRole) and index.column() < len(row):
            return _as_written(row[index.column()])
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = Role.EditRole) -> bool:
        if value != (self.data(index) or ""):
            self.fill({(index.row(), index.column()): value})
        return True

    def fill(self, texts: Mapping[tuple[int, int], str]) -> None:
        rows = [list(one) for one in self._rows]
        for (row, place), text in texts.items():
            rows += [[None] * len(self._names) for _ in range(len(rows), row + 1)]
            rows[row] += [None] * (place + 1 - len(rows[row]))
            rows[row][place] = _parsed(text)
        self._change(rows)

    def erase(self, cells: set[tuple[int, int]]) -> None:
        self._change(
            [
                [None if (row, place) in cells else value for place, value in enumerate(values)]
                for row, values in enumerate(self._rows)
                if not all((row, place) in cells for place in range(self._width))
            ]
        )

    def fit(self) -> None:
        width = len(self._names)
        self._change([[*one, *[None] * width][:width] for one in self._rows])

    def _change(self, rows: CellValues) -> None:
        self.show_rows(self._names, rows)  # The next key must not wait for the form's refresh.
        self.edited.emit(rows)


class _CellsGrid(SafeCopyView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = _CellsModel(self)
        self.setModel(self.cells)
        self.setWordWrap(False)
        self.setStyleSheet("QTableView { border: 1px solid palette(mid); }")
        self._top, self._side = present(self.horizontalHeader()), present(self.verticalHeader())
        self._top.setMinimumSectionSize(72)
        self._top.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._side.setDefaultSectionSize(self.fontMetrics().height() + 10)

    def show_rows(self, names: list[str], rows: CellValues) -> None:
        self.cells.show_rows(names, rows)
        lines = min(self.cells.rowCount(), _MOST_ROWS_SEEN) + 1
        self.setFixedHeight(lines * self._side.defaultSectionSize() + 14)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste(present(QGuiApplication.clipboard()).text())
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.cells.erase({(one.row(), one.column()) for one in self.selectedIndexes()})
        else:
            super().keyPressEvent(event)

    def _paste(self, text: str) -> None:
        top, left = max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)
        lines = csv.reader(io.StringIO(text, newline=""), delimiter="\t")
        self.cells.fill(
            {
                (row, place): escape(cell)
                for row, line in enumerate(lines, top)
                for place, cell in enumerate(line, left)
            }
        )


def _parsed(text: str) -> Any:
    """A number, true or false as such, unless it is in quotes. All else is text."""
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1]
    return parse(text, Kind.NUMBER) if text.strip() else None


def _as_written(value: Any) -> str:
    return (
        f'"{value}"'
        if isinstance(value, str) and _parsed(value) != value
        else to_text(value, Kind.TEXT)
    )
