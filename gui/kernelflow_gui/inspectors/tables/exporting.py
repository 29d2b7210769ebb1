"""Taking rows out of a grid: to the clipboard, or to a file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QGuiApplication
from PyQt6.QtWidgets import QWidget

from kernelflow.errors import counted
from kernelflow.tables.export import export_table
from kernelflow.tables.table import Table
from kernelflow_gui.common import dialogs
from kernelflow_gui.common.background import BackgroundTask
from kernelflow_gui.common.widgets import present
from kernelflow_gui.inspectors.tables.copying import MOST_COPIED_CELLS, tab_separated
from kernelflow_gui.inspectors.tables.grid import TableGrid
from kernelflow_gui.inspectors.tables.model import Positions

_TABLE_KINDS = (
    "CSV (*.csv *.csv.gz)",
    "Excel (*.xlsx)",
    "Parquet (*.parquet)",
    "Tab-separated (*.tsv *.tsv.gz)",
)
_PICTURE_KINDS = ("PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)")


class Exporter(QObject):
    """Copies and exports rows as they are filtered and sorted. It outlives the grids it serves."""

    # A message, and its role: "muted", "warning" or "error".
    reported = pyqtSignal(str, str)  # message, role

    def __init__(self, parent: QObject) -> None:
        QObject.__init__(self, parent)
        self._folder = Path()
        self._copying = self._task("Cannot copy.")

    def copy(self, grid: TableGrid, *, header: bool = False) -> None:
        """Copy the selected cells; without any, or with all, the whole table and its header."""
        rows, columns = _selected(grid)
        cells = len(rows) * len(columns)
        if cells > MOST_COPIED_CELLS:
            limit = f"The clipboard takes {MOST_COPIED_CELLS:,} cells, and these are {cells:,}."
            self.reported.emit(f"{limit} Select fewer, or export the table.", "error")
        elif cells:
            whole = cells == grid.cells.rowCount() * grid.cells.columnCount()
            frame = grid.cells.table.to_pandas()
            self._copying.start(
                lambda: tab_separated(
                    Table(frame.iloc[:, columns].iloc[rows]), header=header or whole
                ),
                lambda text: self._put_on_clipboard(text, cells),
            )

    def export(self, grid: TableGrid, name: str) -> None:
        """Ask for a file, and write the rows to it."""
        path = self._ask(grid, "Export table", f"{name}.csv", _TABLE_KINDS)
        if path is None:
            return
        rows, count = shown_rows(grid), counted(grid.cells.rowCount(), "row")
        self.reported.emit(f"Exporting {count} to {path.name}…", "muted")
        self._task(f"Cannot write {path}.").start(
            lambda: export_table(rows(), path),
            lambda warnings: self.reported.emit(
                " ".join([f"Exported {count} to {path.name}.", *warnings]),
                "warning" if warnings else "muted",
            ),
        )

    def export_picture(self, parent: QWidget, write: Callable[[Path], None], name: str) -> None:
        """Ask for a file, and have `write` draw into it."""
        if path := self._ask(parent, "Export plot", f"{name}.png", _PICTURE_KINDS):
            done = f"Exported the plot to {path.name}."
            self._task(f"Cannot write {path}.").start(
                lambda: write(path), lambda _: self.reported.emit(done, "muted")
            )

    def _ask(self, parent: QWidget, title: str, name: str, kinds: tuple[str, ...]) -> Path | None:
        suggestion = self._folder / name.replace("/", "_")  # An id inside a component has these.
        if path := dialogs.file_to_write(parent, title, suggestion, *kinds):
            self._folder = path.parent
        return path

    def _task(self, failure: str) -> BackgroundTask:
        task = BackgroundTask(self)
        task.failed.connect(lambda reason: self.reported.emit(f"{failure} {reason}", "error"))
        return task

    def _put_on_clipboard(self, text: bytes, cells: int) -> None:
        present(QGuiApplication.clipboard()).setText(text.decode())
        self.reported.emit(f"Copied {counted(cells, 'cell')}.", "muted")


def shown_rows(grid: TableGrid) -> Callable[[], Table]:
    """A way for another thread to get the rows that the grid shows now."""
    table, positions = grid.cells.table, grid.cells.positions
    return lambda: table if positions is None else table.take(positions)


def _selected(grid: TableGrid) -> tuple[Positions, Positions]:
    """The positions in the table of the rows and columns that hold a selected cell."""
    selection = present(grid.selectionModel()).selection()
    rows = np.full(grid.cells.rowCount(), selection.isEmpty())
    columns = np.full(grid.cells.columnCount(), selection.isEmpty())
    for block in (selection[number] for number in range(len(selection))):
        rows[block.top() : block.bottom() + 1] = True
        columns[block.left() : block.right() + 1] = True
    positions = grid.cells.positions
    return np.flatnonzero(rows) if positions is None else positions[rows], np.flatnonzero(columns)
