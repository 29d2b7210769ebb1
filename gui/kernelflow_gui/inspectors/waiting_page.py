"""What the panel shows of a node that has no result."""

import pandas as pd
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QPushButton, QWidget

from kernelflow.planning.plan import Step
from kernelflow.tables.table import Schema, Table, all_missing
from kernelflow_gui.common.layouts import as_widget, column, row
from kernelflow_gui.common.widgets import Paragraph
from kernelflow_gui.inspectors.tables.grid import TableGrid

_MOST_COLUMNS = 200


class WaitingPage(QWidget):
    """The columns that are known already, above why there are no rows and a way to get them."""

    def __init__(self) -> None:
        super().__init__()
        self._schema: Schema | None = None
        self.grid = TableGrid()
        self.grid.side.hide()
        self.grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.grid.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.status, self._note = Paragraph(role="muted"), Paragraph(role="muted")
        for label in (self.status, self._note):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.execute_button = QPushButton("Execute")
        self.execute_button.setProperty("role", "primary")
        button = row(None, self.execute_button, None)
        message = column(None, self.status, self._note, button, None, spacing=8)
        self.setLayout(column(self.grid, as_widget(message, (24, 0, 24, 8)), spacing=0))

    def show_status(self, step: Step | None, port: str, status: str, busy: bool = False) -> None:
        spec = step.output_specs.get(port) if step else None
        schema = spec if isinstance(spec, Schema) else None
        self.status.setText(status or "Select a node to see its outputs.")
        self.execute_button.setVisible(step is not None and step.key is not None and not busy)
        self.grid.setVisible(schema is not None)
        self._note.say(_about_other_columns(schema) if schema else "")
        if schema is not None and schema != self._schema:
            self._schema = schema
            self.grid.show_rows(_without_rows(schema))
            self.grid.setFixedHeight(self.grid.top.sizeHint().height() + 12)


def _without_rows(schema: Schema) -> Table:
    shown = schema.columns[:_MOST_COLUMNS]
    empty = {kind: all_missing(kind, pd.RangeIndex(0)) for kind in {one.type for one in shown}}
    return Table(pd.DataFrame({one.name: empty[one.type] for one in shown}))


def _about_other_columns(schema: Schema) -> str:
    if len(schema.columns) > _MOST_COLUMNS:
        return f"These are the first {_MOST_COLUMNS} of {len(schema.columns):,} columns."
    return "" if schema.complete else "The run will add more columns."
