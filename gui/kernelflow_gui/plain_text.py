"""Qt takes text for markup wherever it can. These keep users' text as it was typed."""

from html import escape

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLabel


def tooltip(heading: str, *paragraphs: str) -> str:
    body = "".join(
        f"<p style='white-space: pre-wrap; margin: 4px 0 0 0'>{escape(text)}</p>"
        for text in paragraphs
        if text
    )
    return f"<p style='white-space: pre; margin: 0'><b>{escape(heading)}</b></p>{body}"


def label(text: str = "", role: str = "") -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    return made


def without_mnemonic(text: str) -> str:
    """For a tab, a button or a menu, where & would underline the next letter."""
    return text.replace("&", "&&")
