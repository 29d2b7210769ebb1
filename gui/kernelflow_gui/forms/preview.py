"""A first look at what a reader would give, and at what it detected."""

from PyQt6.QtWidgets import QWidget

from kernelflow.node.ports import Summary
from kernelflow.planning.plan import Step
from kernelflow_gui.common.background import BackgroundTask
from kernelflow_gui.common.layouts import column, row
from kernelflow_gui.common.widgets import Caption, Facts, Line, Paragraph
from kernelflow_gui.inspectors.tables.grid import TableGrid


class Preview(QWidget):
    """Takes no room until the node has something to show."""

    def __init__(self) -> None:
        super().__init__()
        self._key: str | None = None
        self._reading = BackgroundTask(self)
        self._reading.failed.connect(self._show_failure)
        self.headline, self.facts = Line(role="muted"), Facts()
        self.error, self.grid = Paragraph(role="error"), TableGrid()
        self.grid.side.hide()
        self.grid.setFixedHeight(176)
        self.grid.setStyleSheet("QTableView { border: 1px solid palette(mid); }")
        heading = row(Caption("Preview"), None, self.headline)
        self.setLayout(column(heading, self.error, self.facts, self.grid, spacing=6))
        self.hide()

    def show_step(self, step: Step) -> None:
        if step.key == self._key:
            return
        self._key = step.key
        if step.node is None or step.key is None or step.node.inputs:
            self._reading.cancel()
            self.hide()
        else:
            self.setEnabled(False)
            self._reading.start(step.node.preview, self._show_summary)

    def _show_failure(self, reason: str) -> None:
        self._show_summary(Summary(""), reason)

    def _show_summary(self, summary: Summary | None, error: str = "") -> None:
        self.setEnabled(True)
        self.setVisible(summary is not None)
        if summary is not None:
            self.error.say(error)
            self.headline.setText(summary.headline)
            self.facts.show_facts(summary.facts)
            self.grid.setVisible(bool(summary.tables))
            if summary.tables:
                self.grid.show_rows(next(iter(summary.tables.values())))
