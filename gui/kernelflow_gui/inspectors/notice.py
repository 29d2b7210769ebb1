"""A strip with one message."""

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QWidget

from kernelflow_gui.parts.layouts import column, holding, row
from kernelflow_gui.parts.widgets import IconButton, Line, Rule, Sign, set_style_property

_ICONS = {
    "muted": "information-outline",
    "warning": "alert-outline",
    "error": "alert-circle-outline",
}
_LINGER_MILLISECONDS = 4000


class Notice(QWidget):
    """Its role is "muted", "warning" or "error". `button` is there for the owner to connect."""

    def __init__(self, button: IconButton) -> None:
        super().__init__()
        self.button, self.message = button, Line()
        self._sign = Sign()
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.hide)
        content = row(self._sign, self.message, None, button, spacing=6)
        self.setLayout(column(Rule(), holding(content, (10, 1, 6, 1)), spacing=0))
        self.hide()

    def say(self, text: str, role: str) -> None:
        """Plain news leaves by itself; work in progress, ending in …, and trouble stay."""
        self.message.setText(text)
        set_style_property(self.message, "role", role)
        self._sign.wear(_ICONS[role], role)
        self.setVisible(bool(text))
        self._timer.stop()
        if role == "muted" and not text.endswith("…"):
            self._timer.start(_LINGER_MILLISECONDS)
