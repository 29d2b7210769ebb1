"""A strip with one message."""

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QWidget

from kernelflow_gui.common.layouts import as_widget, column, row
from kernelflow_gui.common.widgets import IconButton, Line, Rule, ThemedIcon, set_style_property

_ICONS = {
    "muted": "information-outline",
    "warning": "alert-outline",
    "error": "alert-circle-outline",
}
_LINGER_MILLISECONDS = 4000


class MessageStrip(QWidget):
    """Its role is "muted", "warning" or "error". `button` is there for the owner to connect."""

    def __init__(self, button: IconButton) -> None:
        super().__init__()
        self.button, self.message = button, Line()
        self._icon = ThemedIcon()
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.hide)
        content = row(self._icon, self.message, None, button, spacing=6)
        self.setLayout(column(Rule(), as_widget(content, (10, 1, 6, 1)), spacing=0))
        self.hide()

    def say(self, text: str, role: str) -> None:
        """Plain news leaves by itself; work in progress, ending in …, and trouble stay."""
        self.message.setText(text)
        set_style_property(self.message, "role", role)
        self._icon.set_icon(_ICONS[role], role)
        self.setVisible(bool(text))
        self._timer.stop()
        if role == "muted" and not text.endswith("…"):
            self._timer.start(_LINGER_MILLISECONDS)
