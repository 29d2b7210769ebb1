"""The panel that shows the selected node's outputs."""

from collections.abc import Mapping

from PyQt6.QtCore import QSize, pyqtSignal
from PyQt6.QtWidgets import QStackedWidget, QTabBar, QWidget

from kernelflow.cache import Product
from kernelflow.planning.plan import Step
from kernelflow.ports import Payload
from kernelflow.table import Table
from kernelflow_gui.inspectors.details_view import DetailsView
from kernelflow_gui.inspectors.matrix_view import MATRIX_PORT, CountsRows, MatrixView
from kernelflow_gui.inspectors.model_view import ModelView
from kernelflow_gui.inspectors.notice import Notice
from kernelflow_gui.inspectors.table_view import TableView
from kernelflow_gui.inspectors.tables.transfer import Transfer
from kernelflow_gui.inspectors.view import Execution, View
from kernelflow_gui.inspectors.waiting_view import WaitingView
from kernelflow_gui.parts.layouts import column, holding, row
from kernelflow_gui.parts.widgets import (
    IconButton,
    Rule,
    discard,
    titled,
    tooltip,
    without_mnemonic,
)

# The last tab, under a name that no port can have.
DETAILS = ""


class OutputsPanel(QWidget):
    """A tab for each output port, and one for the warnings and metrics."""

    execute_requested = pyqtSignal(arguments=[])

    def __init__(self) -> None:
        super().__init__()
        self._step: Step | None = None
        self._execution: Execution | None = None
        self._status = ""
        self._ports = [DETAILS]
        self._last_port: dict[tuple[str, ...], str] = {}
        # Views are made when first seen. Those in `_current` show the latest execution.
        self._views: dict[str, View] = {}
        self._current: set[str] = set()
        self._build()
        self._show_tab()

    def show_node(
        self, step: Step | None, product: Product | None, inputs: Mapping[str, Payload], status: str
    ) -> None:
        """Show a node's `product`, or without one `status` and the columns that are known."""
        another = _identity(step) != _identity(self._step)
        execution = Execution(step, product, dict(inputs)) if step and product else None
        self._step, self._status = step, status
        if another:
            self._start_afresh()
        if another or not _same(execution, self._execution):
            self._execution = execution
            self._current.clear()
        self._show_tab()

    def show_port(self, name: str) -> None:
        if name in self._ports:
            self.tabs.setCurrentIndex(self._ports.index(name))

    @property
    def view(self) -> QWidget | None:
        """The page in front."""
        return self._pages.currentWidget()

    def sizeHint(self) -> QSize:
        return QSize(800, 230)

    def minimumSizeHint(self) -> QSize:
        return QSize(420, 120)

    def _build(self) -> None:
        self.tabs = QTabBar()
        self.tabs.setExpanding(False)
        self.tabs.currentChanged.connect(self._show_tab)
        self._tools = row()
        self._bar = holding(row(self.tabs, None, self._tools, spacing=8), (4, 0, 6, 0))
        self._bar.setFixedHeight(self.fontMetrics().height() + 20)
        self._rule = Rule()
        self._waiting = WaitingView()
        self._waiting.execute_button.clicked.connect(self.execute_requested)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._waiting)
        self.warning = Notice(IconButton("chevron-right", "Read all warnings"))
        self.warning.button.clicked.connect(self._show_details)
        self.news = Notice(IconButton("close", "Dismiss"))
        self.news.button.clicked.connect(self.news.hide)
        self._transfer = Transfer(self)
        self._transfer.reported.connect(self.news.say)
        layout = column(self._bar, self._rule, self._pages, self.warning, self.news, spacing=0)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)

    def _start_afresh(self) -> None:
        for view in self._views.values():
            self._pages.removeWidget(view)
            discard(view)
            if view.tools:
                discard(view.tools)
        self._views.clear()
        outputs = self._step.node_class.outputs if self._step and self._step.node_class else {}
        self._ports = [*outputs, DETAILS]
        self.tabs.blockSignals(True)
        while self.tabs.count():
            self.tabs.removeTab(0)
        for name, port in outputs.items():
            number = self.tabs.addTab(without_mnemonic(titled(name)))
            self.tabs.setTabToolTip(number, tooltip(port.description))
        self.tabs.addTab("Metrics")
        self.show_port(self._last_port.get(_identity(self._step), self._ports[0]))
        self.tabs.blockSignals(False)

    def _show_details(self) -> None:
        self.show_port(DETAILS)

    def _show_tab(self) -> None:
        port = self._last_port[_identity(self._step)] = self._ports[self.tabs.currentIndex()]
        if self._execution is None:
            self._waiting.show_status(self._step, port, self._status)
        front = self._view_of(port, self._execution) if self._execution else self._waiting
        self._pages.setCurrentWidget(front)
        for view in self._views.values():
            if view.tools:
                view.tools.setVisible(view is front)
        for part in (self._bar, self._rule):
            part.setVisible(self._step is not None)
        warnings = self._execution.product.warnings if self._execution and port != DETAILS else ()
        count = f"{len(warnings)} warnings. " if len(warnings) > 1 else ""
        self.warning.say(count + "\n".join(warnings), "warning")

    def _view_of(self, port: str, execution: Execution) -> View:
        if port not in self._views:
            view = self._views[port] = self._new_view(port, execution)
            self._pages.addWidget(view)
            if view.tools:
                self._tools.addWidget(view.tools)
        if port not in self._current:
            self._current.add(port)
            self._views[port].show_output(execution, port)
        return self._views[port]

    def _new_view(self, port: str, execution: Execution) -> View:
        if port == DETAILS:
            return DetailsView()
        if port == MATRIX_PORT and isinstance(execution.step.node, CountsRows):
            return MatrixView(self._transfer)
        is_table = isinstance(execution.product.outputs[port], Table)
        return TableView(self._transfer) if is_table else ModelView(self._transfer)


def _identity(step: Step | None) -> tuple[str, ...]:
    """The ports count too, since a component's change with its content."""
    ports = step.node_class.outputs if step and step.node_class else ()
    return (step.id, step.type, *ports) if step else ()


def _same(one: Execution | None, other: Execution | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.product is other.product and one.inputs.keys() == other.inputs.keys()
