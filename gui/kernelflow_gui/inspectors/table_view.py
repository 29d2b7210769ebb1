"""The page for a table port."""

from kernelflow.tables.table import Table
from kernelflow_gui.inspectors.origins import Origins
from kernelflow_gui.inspectors.tables.browser import TableBrowser
from kernelflow_gui.inspectors.tables.transfer import Transfer
from kernelflow_gui.inspectors.view import Executed, View
from kernelflow_gui.parts.layouts import column


class TableView(View):
    def __init__(self, transfer: Transfer) -> None:
        super().__init__()
        self.browser = TableBrowser(transfer)
        self.tools = self.browser.tools
        self.setLayout(column(self.browser))

    def show_output(self, executed: Executed, port: str) -> None:
        table = executed.product.outputs[port]
        assert isinstance(table, Table)
        self.browser.show_table(table, f"{executed.step.id}_{port}")

    def show_selection(self, origins: Origins) -> None:
        self.browser.grid.select_origins(origins)
