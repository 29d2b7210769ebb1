"""Small widgets that float over the canvas."""

import textwrap
from collections.abc import Callable

from PyQt6.QtCore import QPoint, QRect, Qt
from PyQt6.QtGui import QFocusEvent, QKeyEvent
from PyQt6.QtWidgets import QLabel, QPlainTextEdit, QWidget

_HINT_LETTERS = 60


def keep_inside(widget: QWidget, corner: QPoint) -> None:
    """Move a widget as near to `corner` as its parent's edges allow."""
    parent = widget.parentWidget()
    assert parent
    x = min(corner.x(), parent.width() - widget.width() - 6)
    y = min(corner.y(), parent.height() - widget.height() - 6)
    widget.move(max(x, 6), max(y, 6))


class Hint(QLabel):
    """A few words beside the pointer during a drag."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("hint")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def show_at(self, pointer: QPoint, text: str) -> None:
        self.setText(textwrap.fill(text, _HINT_LETTERS))
        self.adjustSize()
        keep_inside(self, pointer + QPoint(14, 20))
        self.setVisible(bool(text))


class InlineEditor(QPlainTextEdit):
    """Edits text in place. Enter or a click elsewhere accepts, and Escape does not.

    In text of several lines, Enter starts a new one and Ctrl+Enter accepts.
    """

    def __init__(
        self, parent: QWidget, box: QRect, text: str, accept: Callable[[str], None], lines: bool
    ) -> None:
        super().__init__(text, parent)
        self._accept: Callable[[str], None] | None = accept
        self._lines = lines
        self._canvas = parent
        self.setTabChangesFocus(True)
        if not lines:
            self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.resize(box.size())
        keep_inside(self, box.topLeft())
        self.selectAll()
        self.show()
        self.setFocus()

    def end(self, accepted: bool = True) -> None:
        accept, self._accept = self._accept, None
        if accept:
            if self.hasFocus():
                self._canvas.setFocus()
            self.hide()
            self.deleteLater()
            if accepted:
                accept(self.toPlainText())

    def keyPressEvent(self, e: QKeyEvent | None) -> None:
        assert e
        with_control = e.modifiers() & Qt.KeyboardModifier.ControlModifier
        if e.key() == Qt.Key.Key_Escape:
            self.end(accepted=False)
        elif e.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (with_control or not self._lines):
            self.end()
        else:
            super().keyPressEvent(e)
            e.accept()  # Not even an arrow at the end of the text is meant for the canvas.

    def focusOutEvent(self, e: QFocusEvent | None) -> None:
        super().focusOutEvent(e)
        if e and e.reason() != Qt.FocusReason.PopupFocusReason:
            self.end()
