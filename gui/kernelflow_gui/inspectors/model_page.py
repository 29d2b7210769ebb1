"""The page for a model port: whatever the model says of itself."""

from PyQt6.QtWidgets import QComboBox

from kernelflow.node.ports import Model, Summary
from kernelflow_gui.common.background import BackgroundTask
from kernelflow_gui.common.layouts import as_widget, column, row, scrolling
from kernelflow_gui.common.widgets import Facts, Paragraph, Rule
from kernelflow_gui.inspectors.page import ExecutedNode, OutputPage
from kernelflow_gui.inspectors.tables.browser import TableBrowser
from kernelflow_gui.inspectors.tables.exporting import Exporter


class ModelPage(OutputPage):
    """The facts on the left; on the right one of its tables, such as a machine's vectors."""

    def __init__(self, exporter: Exporter) -> None:
        super().__init__()
        self._summary, self._name, self._chosen = Summary(""), "", ""
        self._describing = BackgroundTask(self)
        self._describing.failed.connect(self._show_failure)
        self.headline, self.facts = Paragraph(), Facts()
        self.headline.setStyleSheet("font-weight: 600;")
        self.chooser = QComboBox()
        self.chooser.setAccessibleName("Table")
        self.chooser.setMaxVisibleItems(16)
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.chooser.setMaximumWidth(360)
        self.chooser.textActivated.connect(self._choose)
        self.browser = TableBrowser(exporter)
        self.browser.grid.doubleClicked.connect(self._open_named_table)
        self.tools = self.browser.tools
        about = scrolling(
            as_widget(column(self.headline, self.facts, None, spacing=6), (12, 8, 8, 4))
        )
        about.setFixedWidth(270)
        self._choice = as_widget(row(self.chooser, None), (6, 4, 6, 4))
        tables = column(self._choice, self.browser, spacing=0)
        layout = row(about, Rule(vertical=True), tables, spacing=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def show_output(self, executed: ExecutedNode, port: str) -> None:
        model = executed.product.outputs[port]
        assert isinstance(model, Model)
        self._name = f"{executed.step.id}_{port}"
        self._describing.start(model.describe, self._show_summary)
        if self._describing.busy:
            self._show_summary(Summary("Reading the model…"))

    def _show_failure(self, reason: str) -> None:
        self._show_summary(Summary(reason))

    def _show_summary(self, summary: Summary) -> None:
        self._summary = summary
        self.headline.setText(summary.headline)
        self.facts.show_facts(summary.facts)
        self.chooser.clear()
        self.chooser.addItems(summary.tables)
        self._choice.setVisible(len(summary.tables) > 1)
        self.browser.setVisible(bool(summary.tables))
        self.browser.tools.setEnabled(bool(summary.tables))
        if summary.tables:
            self._choose(
                self._chosen if self._chosen in summary.tables else self.chooser.itemText(0)
            )

    def _choose(self, name: str) -> None:
        self._chosen = name
        self.chooser.setCurrentText(name)
        self.browser.show_table(self._summary.tables[name], self._name)

    def _open_named_table(self) -> None:
        """A double click on a machine in the overview opens that machine's own table."""
        grid = self.browser.grid
        name = grid.cells.value(grid.currentIndex().row(), 0)
        if name in self._summary.tables:
            self._choose(name)
