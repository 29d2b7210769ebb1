"""The questions that the window has to ask."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QMessageBox, QWidget

from kernelflow_gui.common.widgets import set_style_property
from kernelflow_gui.theme.icons import logo

WORKFLOWS = "Workflows (*.yaml *.yml *.json)"
Role = QMessageBox.ButtonRole


def ask(parent: QWidget, text: str, answers: Sequence[str]) -> str | None:
    """The answer chosen, or None for Cancel. The first answer is the default."""
    box = _message_box(parent, text)
    buttons = {
        answer: box.addButton(answer, Role.DestructiveRole if index else Role.AcceptRole)
        for index, answer in enumerate(answers)
    }
    box.addButton("Cancel", Role.RejectRole)
    if first := buttons[answers[0]]:
        set_style_property(first, "role", "primary")
        box.setDefaultButton(first)
    box.exec()
    box.deleteLater()
    return next((answer for answer, one in buttons.items() if one is box.clickedButton()), None)


def about(parent: QWidget) -> None:
    text = "Visual workflows for support vector machines and kernel methods."
    box = _message_box(parent, f"Kernelflow {version('kernelflow')}\n\n{text}")
    box.setIconPixmap(logo().pixmap(56))
    box.exec()


def files_to_open(parent: QWidget, folder: Path, title: str = "Open workflow") -> list[Path]:
    filters = "Workflows (*.yaml *.yml *.json *.knwf workflow.knime);;All files (*)"
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(folder), filters)
    return [Path(name) for name in names]


def file_to_write(parent: QWidget, title: str, suggestion: Path, *kinds: str) -> Path | None:
    """`kinds` are like "CSV (*.csv)". A name that fits none gets the suffix of the chosen one."""
    name, kind = QFileDialog.getSaveFileName(parent, title, str(suggestion), ";;".join(kinds))
    if not name:
        return None
    if name.lower().endswith(_suffixes(*kinds)):
        return Path(name)
    path = Path(name + _suffixes(kind, *kinds)[0])
    if path.exists() and not ask(parent, f"{path.name} exists. Replace it?", ["Replace"]):
        return None
    return path


def _suffixes(*kinds: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\*(\.[\w.]+)", " ".join(kinds)))


def _message_box(parent: QWidget, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("Kernelflow")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box
