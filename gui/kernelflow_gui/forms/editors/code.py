"""The editor for several lines of rules, a query or a script."""

from pathlib import Path

from PyQt6.QtCore import QEvent, QRectF, Qt
from PyQt6.QtGui import (
    QColor,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
    QTextFormat,
)
from PyQt6.QtWidgets import QWIDGETSIZE_MAX, QDialog, QPushButton, QTextEdit, QWidget

from kernelflow.node.script import Script
from kernelflow.settings.description import Kind
from kernelflow.settings.hints import Code
from kernelflow_gui import permissions
from kernelflow_gui.common.layouts import column, row
from kernelflow_gui.common.plain_text import use_fixed_font
from kernelflow_gui.common.widgets import IconButton, present
from kernelflow_gui.forms.editors import indenting
from kernelflow_gui.forms.editors.base import SettingEditor
from kernelflow_gui.forms.editors.coloring import Coloring
from kernelflow_gui.forms.field import Field
from kernelflow_gui.forms.field_text import to_text
from kernelflow_gui.forms.inputs import TextInput
from kernelflow_gui.theme import current_theme

_LINES = 14
_GAP = 4
_TINT = 0.18
_MOVE = QTextCursor.MoveOperation


class CodeEditor(SettingEditor):
    def __init__(self, code: Code) -> None:
        super().__init__()
        self._script_folder: Path | None = None
        self.input = CodeInput(code)
        self.input.committed.connect(self._commit)
        self.enlarge_button = IconButton("arrow-expand", "Edit in a larger window", "link")
        self.enlarge_button.set_caption("Enlarge")
        self.enlarge_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Tab goes from field to field.
        self.enlarge_button.clicked.connect(self._enlarge)
        self._layout = column(self.input, row(None, self.enlarge_button), spacing=0)
        self.setLayout(self._layout)
        QWidget.setFocusProxy(self, self.input)

    def show_field(self, field: Field) -> None:
        node = field.group.step.node_class
        is_script = node is not None and issubclass(node, Script)
        self._script_folder = field.group.workflow.folder if is_script else None
        self.input.show_text(to_text(field.value, Kind.TEXT))
        self.input.mark_line(field.faulty_line)

    def _enlarge(self) -> None:
        """The form is narrow, so it lends its input to a dialog."""
        dialog, done, height = QDialog(self), QPushButton("Done"), self.input.height()
        dialog.setWindowTitle(self.input.accessibleName())
        dialog.resize(present(self.window()).size() * 0.75)
        done.clicked.connect(dialog.accept)
        layout = column(self.input, row(None, done), spacing=10)
        layout.setContentsMargins(14, 14, 14, 14)
        dialog.setLayout(layout)
        self.input.fill_height()

        def take_back() -> None:
            self._layout.insertWidget(0, self.input)
            self.input.setFixedHeight(height)
            self.input.setFocus()
            self.input.commit()
            dialog.deleteLater()

        dialog.finished.connect(take_back)
        dialog.open()
        self.input.setFocus()

    def _commit(self, text: str) -> None:
        if self._script_folder:
            permissions.note_typing(self._script_folder, self.input.typed_over, text)
        self.changed.emit(text if text.strip() else None)


class CodeInput(TextInput):
    """Its lines are numbered, as messages name them. Ctrl+Enter commits without leaving.

    In Python, Tab indents, and so Escape is the key that leaves.
    """

    def __init__(self, code: Code) -> None:
        super().__init__(code.example, _LINES)
        use_fixed_font(self)
        self.marked_line: int | None = None
        self._has_blocks = code.language == "python"
        # The text before the user began to type, and whether they have replaced all of it.
        self._given, self._is_replaced = "", False
        if self._has_blocks:
            self.setTabChangesFocus(False)
            self.setLineWrapMode(self.LineWrapMode.NoWrap)  # That would look like indentation.
        self._numbers = _LineNumbers(self)
        self._coloring = Coloring(self.document(), code.language)
        self.blockCountChanged.connect(self._make_room)
        self.updateRequest.connect(self._redraw_numbers)
        self.textChanged.connect(self._unmark_if_edited)
        self.redoAvailable.connect(self._note_undo)

    @property
    def typed_over(self) -> str:
        """The text that the present one was made from, which is none if all of it is new."""
        return "" if self._is_replaced else self._given

    def show_text(self, text: str) -> None:
        before = self.toPlainText()
        super().show_text(text)
        if self.toPlainText() != before:
            self._given, self._is_replaced = text, False

    def commit(self) -> None:
        was_pending = self.pending
        super().commit()
        if was_pending:
            if self._is_replaced:  # From here on, only the window's Undo brings the old text back.
                present(self.document()).clearUndoRedoStacks()
            self._given, self._is_replaced = self.toPlainText(), False

    def fill_height(self) -> None:
        self.setMinimumHeight(120)
        self.setMaximumHeight(QWIDGETSIZE_MAX)

    def mark_line(self, line: int | None) -> None:
        """Tint the line of an error, and bring it into view. Typing takes the mark away."""
        document = present(self.document())
        line = min(line, document.blockCount()) if line and not self.pending else None
        marks = []
        if line:
            mark, tint = QTextEdit.ExtraSelection(), QColor(current_theme().error)
            tint.setAlphaF(_TINT)
            mark.cursor = QTextCursor(document.findBlockByNumber(line - 1))
            if line != self.marked_line and not self.hasFocus():
                self.setTextCursor(mark.cursor)
            mark.format.setBackground(tint)
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            mark.cursor.movePosition(_MOVE.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
            mark.cursor.movePosition(_MOVE.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
            marks = [mark]
        if line or self.marked_line:
            self.marked_line = line
            self.setExtraSelections(marks)
            self._numbers.update()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event is None or self.isReadOnly():
            super().keyPressEvent(event)
        elif not self._indents(event):
            cursor = self.textCursor()
            size = cursor.selectionEnd() - cursor.selectionStart()
            has_all = size == present(self.document()).characterCount() - 1
            super().keyPressEvent(event)
            if has_all and self.toPlainText() == _typed_by(event):
                self._is_replaced = True

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._make_room()

    def changeEvent(self, event: QEvent | None) -> None:
        super().changeEvent(event)
        if event and event.type() == QEvent.Type.PaletteChange and hasattr(self, "_coloring"):
            self._coloring.rehighlight()
            self.mark_line(self.marked_line)

    def _indents(self, event: QKeyEvent) -> bool:
        """Act on a key that means more in code than in plain text, and say whether it was one."""
        cursor, key = self.textCursor(), event.key()
        with_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and with_control:
            self.commit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            indenting.break_line(cursor, has_blocks=self._has_blocks)
        elif not self._has_blocks or with_control:
            return False
        elif key == Qt.Key.Key_Escape:
            present(self.window()).focusNextChild()
        elif key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            with_shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            (indenting.unindent if with_shift else indenting.indent)(cursor)
        elif key == Qt.Key.Key_Backspace and indenting.is_in_indentation(cursor):
            indenting.erase_level(cursor)
        else:
            return False
        self.ensureCursorVisible()
        return True

    def _note_undo(self, undone: bool) -> None:
        if undone:  # That may have brought the old text back.
            self._is_replaced = False

    def _unmark_if_edited(self) -> None:
        if self.marked_line and self.pending:
            self.mark_line(None)

    def _make_room(self) -> None:
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(str(max(self.blockCount(), 10))) + _GAP
        if width != self.viewportMargins().left():
            self.setViewportMargins(width, 0, 0, 0)
            self.setTabStopDistance(metrics.horizontalAdvance(indenting.LEVEL))
        inside = self.contentsRect()
        self._numbers.setGeometry(inside.left(), inside.top(), width, inside.height())

    def _redraw_numbers(self) -> None:
        self._numbers.update()


def _typed_by(event: QKeyEvent) -> str:
    if event.matches(QKeySequence.StandardKey.Paste):
        return present(QGuiApplication.clipboard()).text().replace("\r\n", "\n")
    return event.text() if event.text().isprintable() else ""


class _LineNumbers(QWidget):
    def paintEvent(self, event: QPaintEvent | None) -> None:
        editor, theme = self.parent(), current_theme()
        assert isinstance(editor, CodeInput)
        painter = QPainter(self)
        painter.setFont(editor.font())
        block = editor.firstVisibleBlock()
        while block.isValid():
            top = editor.blockBoundingGeometry(block).translated(editor.contentOffset()).top()
            if top > self.height():
                break
            line, place = (
                block.blockNumber() + 1,
                QRectF(0, top, self.width() - _GAP, self.height()),
            )
            painter.setPen(QColor(theme.error if line == editor.marked_line else theme.muted))
            painter.drawText(place, Qt.AlignmentFlag.AlignRight, str(line))
            block = block.next()
