"""The questions that the window has to ask."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QMessageBox, QWidget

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
        first.setProperty("role", "primary")
        if style := first.style():
            style.unpolish(first)
            style.polish(first)
        box.setDefaultButton(first)
    box.exec()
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


def file_to_write(
    parent: QWidget, title: str, suggestion: Path, suffixes: Mapping[str, str]
) -> Path | None:
    """`suffixes` gives, for each filter, the suffix of a name that is typed without one."""
    dialog = QFileDialog(parent, title, str(suggestion), ";;".join(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def _message_box(parent: QWidget, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("Kernelflow")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box
