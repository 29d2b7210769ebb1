"""Qt takes text for markup wherever it can. These keep users' text as it was typed."""

from html import escape

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QFontDatabase
from PyQt6.QtWidgets import QLabel, QPlainTextEdit


def tooltip(*paragraphs: str, heading: str = "") -> str:
    """A tooltip that wraps, or with no text none at all."""
    parts = [f"<b>{escape(heading)}</b>"] if heading else []
    parts += [escape(text) for text in paragraphs if text]
    return "".join(
        f"<p style='white-space: pre-wrap; margin: {4 if number else 0}px 0 0 0'>{part}</p>"
        for number, part in enumerate(parts)
    )


def label(text: str = "", role: str = "") -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    return made


def use_fixed_font(text: QPlainTextEdit, more_style: str = "") -> None:
    # Not by a style sheet: while that is applied anew, lines would wrap in another font.
    font = text.font()
    font.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
    text.setFont(font)
    if more_style:
        text.setStyleSheet(f"QPlainTextEdit {{ {more_style} }}")


def without_mnemonic(text: str) -> str:
    """For a tab, a button or a menu, where & would underline the next letter."""
    return text.replace("&", "&&")


def window_title(text: str) -> str:
    """In a title, Qt keeps [*] for a mark of its own."""
    return text.replace("[*]", "[*][*]")
