"""What Enter, Tab and Backspace do to the indentation of code."""

import re

from PyQt6.QtGui import QTextCursor

from kernelflow_gui.common.widgets import present

LEVEL = "    "
_OPENS_BLOCK = re.compile(r"[^#]*[:(\[{]\s*(#.*)?")
_ENDS_BLOCK = re.compile(r"\s*(return|raise|pass|break|continue)\b.*")


def break_line(cursor: QTextCursor, *, has_blocks: bool) -> None:
    cursor.removeSelectedText()
    before = _before(cursor)
    indentation = before.removesuffix(before.lstrip())
    if has_blocks and _OPENS_BLOCK.fullmatch(before):
        indentation += LEVEL
    elif has_blocks and _ENDS_BLOCK.fullmatch(before):
        indentation = indentation.removesuffix(LEVEL)
    cursor.insertText("\n" + indentation)


def indent(cursor: QTextCursor) -> None:
    """The selected lines or, without any, up to the next level."""
    if not cursor.hasSelection():
        cursor.insertText(LEVEL[len(_before(cursor)) % len(LEVEL) :])
        return
    cursor.beginEditBlock()
    for start in _line_starts(cursor):
        if start.block().text():
            start.insertText(LEVEL)
    cursor.endEditBlock()


def unindent(cursor: QTextCursor) -> None:
    cursor.beginEditBlock()
    for start in _line_starts(cursor):
        for _ in present(re.match(r"\t| {0,4}", start.block().text()))[0]:
            start.deleteChar()
    cursor.endEditBlock()


def is_in_indentation(cursor: QTextCursor) -> bool:
    return not cursor.hasSelection() and set(_before(cursor)) == {" "}


def erase_level(cursor: QTextCursor) -> None:
    cursor.beginEditBlock()
    for _ in range(len(_before(cursor)) % len(LEVEL) or len(LEVEL)):
        cursor.deletePreviousChar()
    cursor.endEditBlock()


def _before(cursor: QTextCursor) -> str:
    return cursor.block().text()[: cursor.positionInBlock()]


def _line_starts(cursor: QTextCursor) -> list[QTextCursor]:
    """A selection that ends at the start of a line leaves that line out."""
    document, start = present(cursor.document()), cursor.selectionStart()
    ends = (start, max(cursor.selectionEnd() - 1, start))
    first, last = (document.findBlock(position).blockNumber() for position in ends)
    return [QTextCursor(document.findBlockByNumber(line)) for line in range(first, last + 1)]
