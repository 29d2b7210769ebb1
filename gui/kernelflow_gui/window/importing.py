"""Opening a KNIME workflow: asking where its import should go, and showing the report."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QFontDatabase
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from kernelflow_gui.common import dialogs
from kernelflow_gui.common.background import BackgroundTask
from kernelflow_gui.common.plain_text import label
from kernelflow_gui.window.tabbed_window import TabbedWindow

if TYPE_CHECKING:
    from kernelflow_nodes.knime.report import Report


class ReportDialog(QDialog):
    """It stays open beside the canvas, so that one can look up each placeholder."""

    def __init__(self, parent: QWidget, report: "Report") -> None:
        super().__init__(parent)
        self.setWindowTitle("Import report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.text = QPlainTextEdit(str(report))
        self.text.setReadOnly(True)
        family = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
        self.text.setStyleSheet(f"font-family: '{family}', monospace")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.close)
        layout = QVBoxLayout(self)
        for widget in (label(report.headline), self.text, buttons):
            layout.addWidget(widget)
        self.resize(860, 600)


def import_knime(window: TabbedWindow, source: Path, open_file: Callable[[Path], None]) -> None:
    from kernelflow_nodes.knime.importer import import_workflow

    folder = _ask_for_folder(window, source)
    if folder is None:
        return
    topic, task = f"import {source}", BackgroundTask(window)

    def show(report: "Report") -> None:
        window.notices.withdraw(topic)
        open_file(report.workflow)
        ReportDialog(window, report).show()

    window.notices.post(topic, f"Importing {source.name}…")
    task.failed.connect(partial(window.notices.post, topic))
    task.start(partial(import_workflow, source, folder, overwrite=True), show)


def _ask_for_folder(parent: QWidget, source: Path) -> Path | None:
    from kernelflow_nodes.knime.importer import is_occupied

    own = (source.parent if source.suffix == ".knime" else source).absolute()
    names = (own.with_name(own.stem + f"-{number}" * (number > 1)) for number in count(1))
    folder = next(name for name in names if not name.exists())
    text = (
        f"{own.name} is a KNIME workflow. Import it, with its data, into this folder?\n\n{folder}"
    )
    answer = dialogs.ask(parent, text, ["Import", "Choose Folder…"])
    if answer == "Choose Folder…":
        answer = QFileDialog.getExistingDirectory(parent, "Import into", str(own.parent))
        folder = Path(answer)
    if not answer:
        return None
    text = f"{folder} is not empty. Replace the files there that have the same names?"
    if is_occupied(folder) and not dialogs.ask(parent, text, ["Replace"]):
        return None
    return folder
