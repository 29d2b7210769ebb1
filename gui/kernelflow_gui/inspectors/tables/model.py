"""A table for Qt's views, which reads only the cells that are on screen."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PyQt6.QtGui import QColor, QFont

from kernelflow.tables.table import ColumnType, Table
from kernelflow_gui.common.plain_text import tooltip
from kernelflow_gui.common.widgets import TYPE_ICONS
from kernelflow_gui.inspectors.tables.cells import decimals_for, full_text, short_text
from kernelflow_gui.theme import current_theme, icon

Positions = NDArray[np.intp]
Role = Qt.ItemDataRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
MISSING = "missing"
NO_TABLE = Table(pd.DataFrame())
_BLOCK_ROWS = 64
_KEPT_BLOCKS = 2000
_LONGEST_TOOLTIP = 2000


class TableModel(QAbstractTableModel):
    """Shows all rows of a table, or those at some positions, in that order."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._blocks: dict[tuple[int, int], list[Any]] = {}
        self._decimals: dict[int, int] = {}
        self.show_rows(NO_TABLE)

    def show_rows(self, table: Table, positions: Positions | None = None) -> None:
        self.beginResetModel()
        self.table, self.positions = table, positions
        self._row_count = len(table if positions is None else positions)
        self._ids = table.to_pandas().index
        self._blocks.clear()
        self._decimals.clear()
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return self._row_count

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.table.schema.columns)

    def value(self, row: int, column: int) -> Any:
        """A cell's value, or None if it is missing."""
        block, offset = divmod(row, _BLOCK_ROWS)
        if (block, column) not in self._blocks:
            self._read_block(block, column)
        return self._blocks[block, column][offset]

    def text(self, row: int, column: int) -> str:
        value = self.value(row, column)
        if value is None:
            return "" if self.table.schema.columns[column].partial else MISSING
        return short_text(value, self._decimals[column])

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        match role:
            case Role.DisplayRole:
                return self.text(row, column)
            case Role.TextAlignmentRole:
                return self._alignment(column)
            case Role.ForegroundRole if self.value(row, column) is None:
                return QColor(current_theme().warning)
            case Role.FontRole if self.value(row, column) is None:
                font = QFont()
                font.setItalic(True)
                return font
            case Role.ToolTipRole if (value := self.value(row, column)) is not None:
                return tooltip(full_text(value)[:_LONGEST_TOOLTIP])
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return self._row_heading(section, role)
        if not 0 <= section < self.columnCount():
            return None
        column = self.table.schema.columns[section]
        match role:
            case Role.DisplayRole:
                return column.name.replace("\n", " ")
            case Role.DecorationRole:
                return icon(
                    "tag-outline" if column.role else TYPE_ICONS[column.type], current_theme().link
                )
            case Role.ToolTipRole:
                role_note = f"\nRole: {column.role}, so it is not learnt from" * bool(column.role)
                return tooltip(f"{column.name}\nType: {column.type}{role_note}")
        return None

    def _row_heading(self, row: int, role: int) -> Any:
        if role == Role.DisplayRole and 0 <= row < self._row_count:
            return str(self._ids[row if self.positions is None else self.positions[row]])
        return RIGHT if role == Role.TextAlignmentRole else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return RIGHT if self.table.schema.columns[column].type is ColumnType.NUMBER else LEFT

    def _read_block(self, block: int, column: int) -> None:
        if len(self._blocks) > _KEPT_BLOCKS:
            self._blocks.clear()
        values = self.table.column(self.table.schema.columns[column].name)
        if column not in self._decimals:
            self._decimals[column] = decimals_for(values)
        rows = slice(block * _BLOCK_ROWS, (block + 1) * _BLOCK_ROWS)
        if self.positions is not None and values.dtype.kind == "O":
            # Arrow would join all of a text column's chunks to take a few rows of it.
            cells = [values.array[position] for position in self.positions[rows]]
        else:
            cells = values.iloc[rows if self.positions is None else self.positions[rows]].tolist()
        self._blocks[block, column] = [None if pd.isna(cell) is True else cell for cell in cells]
