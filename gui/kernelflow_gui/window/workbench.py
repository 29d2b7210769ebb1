"""The panels around the canvas, which every tab shares."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QAbstractItemView, QSplitter, QStackedWidget

from kernelflow_gui.canvas.node_list import NodeList
from kernelflow_gui.document.document import Change
from kernelflow_gui.forms.panel import SettingsPanel
from kernelflow_gui.inspectors.panel import OutputsPanel
from kernelflow_gui.window.editor import Editor

WIDTHS = (200, 830, 330)
HEIGHTS = (380, 290)


class Workbench(QSplitter):
    """The library on the left, settings on the right, and outputs under the canvas."""

    def __init__(self) -> None:
        super().__init__()
        self.editor: Editor | None = None
        self.library = NodeList()
        self.library.rows.setDragDropMode(QAbstractItemView.DragDropMode.DragOnly)
        self.canvases = QStackedWidget()
        self.outputs = OutputsPanel()
        self.settings = SettingsPanel()
        self.middle = QSplitter(Qt.Orientation.Vertical)
        self.middle.addWidget(self.canvases)
        self.middle.addWidget(self.outputs)
        for widget in (self.library, self.middle, self.settings):
            self.addWidget(widget)
        for splitter, sizes in ((self, WIDTHS), (self.middle, HEIGHTS)):
            splitter.setHandleWidth(1)
            splitter.setChildrenCollapsible(False)
            splitter.setSizes(sizes)
        self.setStretchFactor(1, 1)
        self.canvases.setMinimumSize(240, 110)

        self.library.chosen.connect(self._add_node)
        self.library.rows.itemActivated.connect(self.library.choose)
        self.settings.edited.connect(self._edit)
        self.outputs.execute_requested.connect(self._execute)

    def show_editor(self, editor: Editor | None) -> None:
        self.commit_pending()
        self.editor = editor
        if editor:
            self.canvases.setCurrentWidget(editor)

    def commit_pending(self) -> None:
        """Take in whatever is half typed."""
        if self.editor:
            self.settings.commit_pending()
            self.editor.view.commit_pending()

    def refresh(self) -> None:
        if self.editor is None:
            return
        execution, name = self.editor.execution, self.editor.selection.only_node
        step = execution.planner.step(name) if name else None
        self.settings.show_node(self.editor.document.workflow, step)
        if step is None:
            self.outputs.show_node(None, None, {}, "Select a node to see its outputs.")
        else:
            product, detail = execution.product(step.id), execution.status(step.id).detail
            self.outputs.show_node(step, product, execution.inputs(step), detail)

    def search_library(self) -> None:
        self.library.show()
        self.library.field.setFocus()
        self.library.field.selectAll()

    def configure(self) -> None:
        self.settings.show()
        self.refresh()
        self.settings.focus_first_field()

    def view_outputs(self) -> None:
        """Give the outputs most of the height, or if they have it, give it back."""
        canvas, outputs = self.middle.sizes()
        self.outputs.show()
        self.middle.setSizes(HEIGHTS if outputs > 2 * canvas else (200, 800))

    def show_port(self, name: str) -> None:
        self.outputs.show()
        self.refresh()
        self.outputs.show_port(name)

    def _add_node(self, type_name: str) -> None:
        self.library.field.clear()
        if self.editor:
            self.editor.view.add_node(type_name)

    def _edit(self, change: Change, text: str) -> None:
        if self.editor:
            self.editor.document.edit(change, text)

    def _execute(self) -> None:
        self.commit_pending()
        if self.editor:
            self.editor.execution.execute(self.editor.selection.nodes)
