"""The page for a confusion matrix, in which a click on a cell lists its rows."""

from typing import Protocol, runtime_checkable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QSizePolicy, QStackedWidget

from kernelflow.tables.table import Table
from kernelflow_gui.common.background import BackgroundTask
from kernelflow_gui.common.layouts import as_widget, column, row, scrolling
from kernelflow_gui.common.widgets import Caption, Facts, IconButton, Line, Paragraph, Rule, present
from kernelflow_gui.inspectors.matrix_grid import MatrixGrid
from kernelflow_gui.inspectors.page import ExecutedNode, OutputPage
from kernelflow_gui.inspectors.tables.browser import TableBrowser
from kernelflow_gui.inspectors.tables.exporting import Exporter
from kernelflow_gui.inspectors.tables.grid import TableGrid

MATRIX_PORT = "confusion_matrix"
_HINT = "Click a cell to list its rows."


@runtime_checkable
class CountsRows(Protocol):
    """A node that can tell which rows a cell of its confusion matrix counts."""

    def rows_in_cell(self, table: Table, row: int, column: int) -> Table: ...


class MatrixPage(OutputPage):
    """The matrix on the left; on the right the overall figures, or else the chosen cell's rows."""

    def __init__(self, exporter: Exporter) -> None:
        super().__init__()
        self._exporter = exporter
        self._executed: ExecutedNode | None = None
        self._finding = BackgroundTask(self)
        self.grid = MatrixGrid()
        self.grid.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Expanding)
        present(self.grid.selectionModel()).selectionChanged.connect(self._list_rows)
        self.headline, self.facts = Paragraph(role="heading"), Facts()
        self._hint = Paragraph(_HINT, "muted")
        self._finding.failed.connect(self._hint.setText)
        self.browser, self.caption = TableBrowser(exporter), Caption()
        self.close_button = IconButton("close", "Back to the figures")
        self.close_button.clicked.connect(self.grid.clearSelection)
        self._side = QStackedWidget()
        self._side.setMinimumWidth(240)
        self._lay_out()

    def _lay_out(self) -> None:
        figures = column(self.headline, self.facts, self._hint, None, spacing=8)
        self._side.addWidget(scrolling(as_widget(figures, (16, 10, 12, 4))))
        heading = as_widget(row(self.caption, None, self.close_button), (10, 2, 4, 2))
        self._side.addWidget(as_widget(column(heading, self.browser, spacing=0)))
        axes = Line("Actual class ↓    Predicted class →", "muted")
        axes.setAlignment(Qt.AlignmentFlag.AlignCenter)
        matrix = as_widget(column(axes, self.grid, spacing=0), (6, 6, 0, 0))
        layout = row(matrix, Rule(vertical=True), self._side, spacing=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._whole = TableGrid()  # The matrix as a plain table, to copy and export.
        layout.addWidget(self._whole)
        self._whole.hide()
        copy = IconButton("content-copy", "Copy the matrix")
        copy.clicked.connect(self._copy)
        export = IconButton("tray-arrow-down", "Export the matrix…")
        export.clicked.connect(self._export)
        self._matrix_tools = as_widget(row(copy, export, spacing=0))
        self.tools = as_widget(row(self._matrix_tools, self.browser.tools))

    def show_output(self, executed: ExecutedNode, port: str) -> None:
        matrix = executed.product.outputs[port]
        assert isinstance(matrix, Table)
        self._executed = executed
        classes, chosen = self.grid.matrix.classes, self.grid.selectedIndexes()
        self.grid.show_matrix(matrix)
        self._whole.cells.show_rows(matrix)
        if summary := executed.summary():
            self.headline.setText(summary.headline)
            self.facts.show_facts(summary.facts)
        if chosen and classes == self.grid.matrix.classes:
            self.grid.setCurrentIndex(self.grid.matrix.index(chosen[0].row(), chosen[0].column()))
        else:
            self._list_rows()

    def _list_rows(self) -> None:
        self._finding.cancel()
        self._show_side(rows=False)
        executed, chosen = present(self._executed), self.grid.selectedIndexes()
        node, table = executed.step.node, next(iter(executed.inputs.values()), None)
        self._hint.setText(
            _HINT
            if table is not None
            else "Execute the node before this one to list a cell's rows."
        )
        if chosen and isinstance(node, CountsRows) and isinstance(table, Table):
            cell = chosen[0].row(), chosen[0].column()
            self.caption.setText(self.grid.matrix.meaning(chosen[0]))
            self._hint.setText("Finding the rows…")
            self._finding.start(lambda: node.rows_in_cell(table, *cell), self._show_rows)

    def _show_rows(self, rows: Table) -> None:
        self.browser.show_table(rows, f"{present(self._executed).step.id}_rows")
        self._show_side(rows=True)

    def _show_side(self, *, rows: bool) -> None:
        self._side.setCurrentIndex(int(rows))
        self._matrix_tools.setVisible(not rows)
        self.browser.tools.setVisible(rows)

    def _copy(self) -> None:
        self._exporter.copy(self._whole)

    def _export(self) -> None:
        self._exporter.export(self._whole, MATRIX_PORT)
