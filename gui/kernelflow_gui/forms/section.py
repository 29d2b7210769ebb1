"""A part of a page that folds away."""

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QWidget

from kernelflow_gui.common.layouts import as_widget, column, row
from kernelflow_gui.common.widgets import IconButton


class FoldingSection(QWidget):
    """A heading that shows or hides the widgets in `body`."""

    opened = pyqtSignal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.button = IconButton("chevron-right", "")
        self.button.set_caption(title)
        self.button.setAccessibleName(title)
        self.button.setStyleSheet("QToolButton { font-weight: 600; padding: 2px 2px 2px 0; }")
        self.button.clicked.connect(self._toggle)
        self.body = column(spacing=10)
        self._content = as_widget(self.body)
        self.setLayout(column(row(self.button, None), self._content))
        self._content.hide()

    @property
    def is_open(self) -> bool:
        return not self._content.isHidden()

    def set_open(self, wanted: bool) -> None:
        if wanted != self.is_open:
            self._content.setVisible(wanted)
            self.button.set_icon("chevron-down" if wanted else "chevron-right")
            if wanted:
                self.opened.emit()

    def _toggle(self) -> None:
        self.set_open(not self.is_open)
