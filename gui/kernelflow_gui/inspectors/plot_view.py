"""The page for one of a node's views."""

from functools import partial

from PyQt6.QtCore import pyqtSignal

from kernelflow.views import view as views
from kernelflow_gui.inspectors.origins import Origins
from kernelflow_gui.inspectors.plots.surface import Surface
from kernelflow_gui.inspectors.tables.transfer import Transfer
from kernelflow_gui.inspectors.view import Executed, View
from kernelflow_gui.parts.layouts import column, holding, row
from kernelflow_gui.parts.widgets import IconButton, present


class PlotView(View):
    window_requested = pyqtSignal(arguments=[])

    def __init__(self, view: views.View, transfer: Transfer) -> None:
        super().__init__()
        self._view, self._transfer = view, transfer
        self._scene: views.Scene | None = None
        self._name = ""
        self.surface = Surface(view)
        self.setLayout(column(self.surface))
        self.select_button = IconButton("select-drag", "Drag to select points, as with Shift")
        self.select_button.setCheckable(True)
        self.select_button.toggled.connect(partial(setattr, self.surface, "selecting"))
        self.reset_button = IconButton("fit-to-screen-outline", "Show all (double-click)")
        self.reset_button.setEnabled(False)
        self.reset_button.clicked.connect(self.surface.reset_zoom)
        self.surface.zoomed.connect(self.reset_button.setEnabled)
        self.export_button = IconButton("tray-arrow-down", "Export the whole plot…")
        self.export_button.clicked.connect(self._export)
        self.window_button = IconButton("open-in-new", "Open in a window that follows this node")
        self.window_button.clicked.connect(self.window_requested)
        buttons = self.select_button, self.reset_button, self.export_button, self.window_button
        self.tools = holding(row(*buttons, spacing=0))

    def show_output(self, executed: Executed, port: str) -> None:
        product, self._name = executed.product, f"{executed.step.id}_{port}"
        self._scene = views.Scene(
            executed.step.node, executed.inputs, product.outputs, product.metrics
        )
        self.surface.show_scene(self._scene)

    def show_outdated(self) -> None:
        """Keep the picture, marked as old, until the next result comes."""
        self._scene = None
        self.surface.show_scene(None)

    def show_selection(self, origins: Origins) -> None:
        self.surface.show_selection(origins)

    def _export(self) -> None:
        if self._scene:
            write = partial(views.export_view, self._view, present(self._scene))
            self._transfer.export_picture(self, write, self._name)
