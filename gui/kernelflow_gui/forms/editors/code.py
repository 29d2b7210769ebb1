"""The editor for several lines of rules, a query or a script."""

from PyQt6.QtCore import QEvent, QRectF, Qt
from PyQt6.QtGui import (
    QColor,
    QFontDatabase,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextDocument,
)
from PyQt6.QtWidgets import QWidget

from kernelflow.settings.description import Kind
from kernelflow.settings.hints import Code
from kernelflow_gui.common.layouts import column
from kernelflow_gui.forms.editors.base import SettingEditor
from kernelflow_gui.forms.field import Field
from kernelflow_gui.forms.field_text import to_text
from kernelflow_gui.forms.inputs import TextInput
from kernelflow_gui.theme import current_theme

_LINES = 14
_COMMENT_MARKS = {"rules": "//", "sql": "--", "python": "#"}
_GAP = 4


class CodeEditor(SettingEditor):
    def __init__(self, code: Code) -> None:
        super().__init__()
        self.input = CodeInput(code)
        self.input.committed.connect(self._commit)
        self.setLayout(column(self.input))
        QWidget.setFocusProxy(self, self.input)

    def show_field(self, field: Field) -> None:
        self.input.show_text(to_text(field.value, Kind.TEXT))

    def _commit(self, text: str) -> None:
        self.changed.emit(text if text.strip() else None)


class CodeInput(TextInput):
    """Its lines are numbered, as messages name them. Ctrl+Enter commits without leaving."""

    def __init__(self, code: Code) -> None:
        super().__init__(code.example, _LINES)
        # Not by a style sheet: while that is applied anew, lines would wrap in another font.
        font = self.font()
        font.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
        self.setFont(font)
        self._numbers = _LineNumbers(self)
        self._comments = _Comments(self.document(), _COMMENT_MARKS.get(code.language))
        self.blockCountChanged.connect(self._make_room)
        self.updateRequest.connect(self._redraw_numbers)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        is_enter = event and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (event and is_enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.commit()
        else:
            cursor = self.textCursor()
            before = cursor.block().text()[: cursor.positionInBlock()]
            self.insertPlainText("\n" + before.removesuffix(before.lstrip()))
            self.ensureCursorVisible()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._make_room()

    def changeEvent(self, event: QEvent | None) -> None:
        super().changeEvent(event)
        if event and event.type() == QEvent.Type.PaletteChange and hasattr(self, "_comments"):
            self._comments.rehighlight()

    def _make_room(self) -> None:
        width = self.fontMetrics().horizontalAdvance(str(max(self.blockCount(), 10))) + _GAP
        if width != self.viewportMargins().left():
            self.setViewportMargins(width, 0, 0, 0)
        inside = self.contentsRect()
        self._numbers.setGeometry(inside.left(), inside.top(), width, inside.height())

    def _redraw_numbers(self) -> None:
        self._numbers.update()


class _LineNumbers(QWidget):
    def paintEvent(self, event: QPaintEvent | None) -> None:
        editor = self.parent()
        assert isinstance(editor, CodeInput)
        painter = QPainter(self)
        painter.setFont(editor.font())
        painter.setPen(QColor(current_theme().muted))
        block = editor.firstVisibleBlock()
        while block.isValid():
            top = editor.blockBoundingGeometry(block).translated(editor.contentOffset()).top()
            if top > self.height():
                break
            place = QRectF(0, top, self.width() - _GAP, self.height())
            painter.drawText(place, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
            block = block.next()


class _Comments(QSyntaxHighlighter):
    """Dims the lines that are comments."""

    def __init__(self, document: QTextDocument | None, mark: str | None) -> None:
        super().__init__(document)
        self._mark = mark

    def highlightBlock(self, text: str | None) -> None:
        if text and self._mark and text.lstrip().startswith(self._mark):
            self.setFormat(0, self.currentBlock().length(), QColor(current_theme().muted))
