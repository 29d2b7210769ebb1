"""The grid in which every table is shown."""

import numpy as np
from PyQt6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QHeaderView, QTableView

from kernelflow.tables.table import Table
from kernelflow_gui.common.widgets import present
from kernelflow_gui.inspectors.page import NO_ROWS, Origins
from kernelflow_gui.inspectors.tables.copying import SafeCopyView
from kernelflow_gui.inspectors.tables.model import LEFT, Positions, TableModel
from kernelflow_gui.theme import current_theme

_MEASURED_COLUMNS, _MEASURED_ROWS = 40, 20
_WIDEST_COLUMN = 280
# Room for a heading's padding, type icon and sort arrow; and for a cell's padding.
_AROUND_HEADING, _AROUND_CELL = 48, 20


class TableGrid(SafeCopyView):
    """A table view that does nothing whose cost grows with the number of rows."""

    def __init__(self) -> None:
        super().__init__()
        self.cells = TableModel(self)
        self.top, self.side = present(self.horizontalHeader()), present(self.verticalHeader())
        self._empty_text = ""
        self._picked = NO_ROWS
        self.setModel(self.cells)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.top.setDefaultAlignment(LEFT)
        self.top.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.top.setDefaultSectionSize(130)
        self.top.sectionPressed.disconnect()  # A click sorts; it does not select the column.
        self.top.sectionEntered.disconnect()
        self.side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.side.setMinimumSectionSize(1)
        self.side.setDefaultSectionSize(self.fontMetrics().height() + 8)
        for header in (self.top, self.side):
            # A header would ask of every selected cell whether its whole column is selected.
            header.setSelectionModel(QItemSelectionModel(self.cells, self))

    def show_rows(self, table: Table, positions: Positions | None = None) -> None:
        same_columns = table.schema == self.cells.table.schema
        self.cells.show_rows(table, positions)
        if not same_columns:
            self._fit_columns()
        widest_id = str(table.row_ids.max(initial=0))
        self.side.setFixedWidth(self.fontMetrics().horizontalAdvance(widest_id) + 24)
        if len(self._picked):
            self._select_picked()

    def select_origins(self, origins: Origins) -> None:
        """Select these rows, now and however the table is sorted or filtered."""
        if origins is not self._picked:
            self._picked = origins
            self._select_picked()

    def set_empty_text(self, text: str) -> None:
        """What to say while there are no rows."""
        self._empty_text = text
        present(self.viewport()).update()

    def keyboardSearch(self, search: str | None) -> None:
        """Qt's would read every row on the interface thread; the filter does this job."""

    def paintEvent(self, event: QPaintEvent | None) -> None:
        super().paintEvent(event)
        if not self.cells.rowCount():
            viewport = present(self.viewport())
            with QPainter(viewport) as painter:
                painter.setPen(QColor(current_theme().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(viewport.rect().adjusted(16, 0, -16, 0), flags, self._empty_text)

    def _select_picked(self) -> None:
        origins, positions = self.cells.table.origins, self.cells.positions
        chosen = np.isin(NO_ROWS if origins is None else origins, self._picked)
        if positions is not None and len(chosen):
            chosen = chosen[positions]
        runs = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
        selection, last = QItemSelection(), self.cells.columnCount() - 1
        for start, end in runs.tolist():
            selection.select(self.cells.index(start, 0), self.cells.index(end - 1, last))
        replacing = QItemSelectionModel.SelectionFlag.ClearAndSelect
        present(self.selectionModel()).select(selection, replacing)
        if len(runs):
            self.scrollTo(self.cells.index(int(runs[0, 0]), 0), self.ScrollHint.PositionAtTop)

    def _fit_columns(self) -> None:
        width_of = self.fontMetrics().horizontalAdvance
        rows = range(min(self.cells.rowCount(), _MEASURED_ROWS))
        for number, column in enumerate(self.cells.table.schema.columns[:_MEASURED_COLUMNS]):
            widths = [width_of(self.cells.text(row, number)) + _AROUND_CELL for row in rows]
            width = max([width_of(column.name) + _AROUND_HEADING, *widths])
            # The last column pushes no other out of sight, and may hold sentences.
            is_last = number == self.cells.columnCount() - 1
            self.setColumnWidth(number, min(width, _WIDEST_COLUMN * (4 if is_last else 1)))
