"""The page for a table port."""

from kernelflow.tables.table import Table
from kernelflow_gui.common.layouts import column
from kernelflow_gui.inspectors.page import ExecutedNode, Origins, OutputPage
from kernelflow_gui.inspectors.tables.browser import TableBrowser
from kernelflow_gui.inspectors.tables.exporting import Exporter


class TablePage(OutputPage):
    def __init__(self, exporter: Exporter) -> None:
        super().__init__()
        self.browser = TableBrowser(exporter)
        self.tools = self.browser.tools
        self.setLayout(column(self.browser))

    def show_output(self, executed: ExecutedNode, port: str) -> None:
        table = executed.product.outputs[port]
        assert isinstance(table, Table)
        self.browser.show_table(table, f"{executed.step.id}_{port}")

    def show_selection(self, origins: Origins) -> None:
        self.browser.grid.select_origins(origins)
