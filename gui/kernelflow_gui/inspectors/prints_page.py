"""The page for what a script has printed. It shows while the script runs, and after it fails."""

from PyQt6.QtWidgets import QPlainTextEdit

from kernelflow_gui.common.plain_text import use_fixed_font
from kernelflow_gui.common.widgets import present


class PrintsPage(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self._text = ""
        self.setReadOnly(True)
        self.setAccessibleName("Printed")
        self.setPlaceholderText("Nothing has been printed.")
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)  # For tables.
        use_fixed_font(self, "border: none; background: transparent;")

    def show_text(self, text: str) -> None:
        """Follow the end, unless the user has scrolled back from it."""
        if text != self._text:
            bar = present(self.verticalScrollBar())
            place = bar.value()
            stays = text.startswith(self._text) and place < bar.maximum()
            self._text = text
            self.setPlainText(text)
            bar.setValue(place if stays else bar.maximum())
