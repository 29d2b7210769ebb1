"""Messages that stay in view until they are dealt with, and interrupt nothing."""

from collections.abc import Callable, Mapping
from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QWidget

from kernelflow_gui.common.layouts import column
from kernelflow_gui.common.plain_text import label, tooltip
from kernelflow_gui.common.widgets import IconButton, discard

Choices = Mapping[str, Callable[[], object]]
MOST_LINES = 5


class Notices(QWidget):
    """One bar for each topic; a new message replaces the topic's last."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: dict[str, str] = {}
        self._bars: dict[str, QFrame] = {}
        self._layout = column(spacing=0)
        self.setLayout(self._layout)

    def post(self, topic: str, text: str, choices: Choices | None = None) -> None:
        self.withdraw(topic)
        bar = self._bars[topic] = QFrame()
        self.texts[topic] = text
        bar.setObjectName("notice")
        row = QHBoxLayout(bar)
        row.setContentsMargins(14, 6, 8, 6)
        lines = text.splitlines()
        if rest := lines[MOST_LINES:]:
            lines[MOST_LINES:] = [f"… and {len(rest):,} more. Rest the pointer here to read on."]
        message = label("\n".join(lines))
        message.setToolTip(tooltip(*rest))
        message.setWordWrap(True)
        message.setMinimumWidth(1)  # A long path must not widen the window.
        message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        row.addWidget(message, 1)
        for title, act in (choices or {}).items():
            button = QPushButton(title)
            button.clicked.connect(partial(self._choose, topic, act))
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # The canvas keeps the keys.
            row.addWidget(button)
        close = IconButton("close", "Dismiss")
        close.clicked.connect(lambda: self.withdraw(topic))
        row.addWidget(close)
        self._layout.addWidget(bar)
        bar.show()  # The layout would wait for the next turn of the event loop.

    def withdraw(self, topic: str) -> None:
        if bar := self._bars.pop(topic, None):
            del self.texts[topic]
            discard(bar)

    def _choose(self, topic: str, act: Callable[[], object]) -> None:
        self.withdraw(topic)
        act()
