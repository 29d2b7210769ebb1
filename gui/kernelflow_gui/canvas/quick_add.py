"""The list of nodes that opens on the canvas itself."""

from collections.abc import Callable

from PyQt6.QtCore import QEvent, QObject, QPoint, Qt
from PyQt6.QtGui import QFocusEvent, QKeyEvent
from PyQt6.QtWidgets import QWidget

from kernelflow_gui.canvas.node_list import NodeList
from kernelflow_gui.canvas.overlays import keep_inside
from kernelflow_gui.editing.library import library, summary

WIDTH = 290
MOST_LIST_HEIGHT = 260


class QuickAdd(NodeList):
    """Closes on a choice, on Escape, and when the focus goes elsewhere."""

    def __init__(self, canvas: QWidget, at: QPoint, allowed: Callable[[str], bool]) -> None:
        window = canvas.window()
        super().__init__(window, allowed)
        self.fill()
        self._canvas = canvas
        self.setObjectName("quick-add")
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        QWidget.setFocusProxy(self, self.field)
        self.rows.setMouseTracking(True)
        self.rows.itemClicked.connect(self.choose)
        self.chosen.connect(self.dismiss)
        self.rows.setCurrentRow(1)
        self.setFixedWidth(WIDTH)
        self._fit_rows()
        self.field.textChanged.connect(self._fit_rows)
        keep_inside(self, canvas.mapTo(window, at))
        self.show()
        self.field.setFocus()

    def _fit_rows(self) -> None:
        rows = sum(self.rows.sizeHintForRow(row) for row in range(self.rows.count()))
        self.rows.setFixedHeight(min(rows, MOST_LIST_HEIGHT))
        self.footer.setFixedHeight(3 * self.footer.fontMetrics().lineSpacing() + 2)
        self.setFixedHeight(
            self.field.sizeHint().height() + self.rows.height() + self.footer.height() + 30
        )

    def dismiss(self) -> None:
        if not self.isHidden():
            QObject.removeEventFilter(self.field, self)
            if self.field.hasFocus():
                self._canvas.setFocus()
            self.hide()
            self.deleteLater()

    def describe(self) -> None:
        super().describe()
        if name := self.current_type():
            self.footer.setText(summary(library()[name]))
        self.footer.show()

    def eventFilter(self, a0: QObject | None, a1: QEvent | None) -> bool:
        if isinstance(a1, QKeyEvent) and a1.key() == Qt.Key.Key_Escape:
            self.dismiss()
            return True
        popup = Qt.FocusReason.PopupFocusReason
        if isinstance(a1, QFocusEvent) and a1.lostFocus() and a1.reason() != popup:
            self.dismiss()
        return super().eventFilter(a0, a1)
