"""Editors for what is typed: numbers, texts, lists and paths."""

from pathlib import Path

from PyQt6.QtWidgets import QCompleter, QFileDialog, QWidget

from kernelflow.settings.description import Setting
from kernelflow.settings.hints import ReadsFile, WritesFile
from kernelflow_gui.common.layouts import row
from kernelflow_gui.common.widgets import IconButton
from kernelflow_gui.editing.paths import written_path
from kernelflow_gui.forms.editors.base import SettingEditor
from kernelflow_gui.forms.field import Field
from kernelflow_gui.forms.field_text import parse, to_text
from kernelflow_gui.forms.inputs import LineInput


class TextEditor(SettingEditor):
    """A number is text too, and so stays exactly as it was typed."""

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self._setting = setting
        self.input = LineInput()
        self.input.committed.connect(self._commit)
        if setting.choices:
            self.input.setCompleter(QCompleter(setting.choices, self))
        self._row = row(self.input)
        self.setLayout(self._row)
        QWidget.setFocusProxy(self, self.input)

    def show_field(self, field: Field) -> None:
        self._field = field
        self.input.setPlaceholderText(field.placeholder)
        self.input.show_text(to_text(field.value, self._setting.kind))

    def _commit(self, text: str) -> None:
        self.changed.emit(parse(text, self._setting.kind))


class PathEditor(TextEditor):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.browse_button = IconButton("folder-open-outline", "Choose a file…", "text")
        self.browse_button.clicked.connect(self._browse)
        self._row.addWidget(self.browse_button)

    def show_field(self, field: Field) -> None:
        super().show_field(field)
        if not self.input.hasFocus():
            self.input.end(False)  # Of a long path, the file's name says most.

    def _browse(self) -> None:
        workflow, writes = self._field.group.workflow, self._setting.hint(WritesFile)
        use = writes or self._setting.hint(ReadsFile)
        patterns = " ".join(f"*{suffix}" for suffix in use.suffixes) if use else ""
        kinds = f"Suitable files ({patterns});;All files (*)" if patterns else "All files (*)"
        ask = QFileDialog.getSaveFileName if writes else QFileDialog.getOpenFileName
        start = workflow.folder / str(self._field.meant or "")
        chosen, _ = ask(self, "Choose a file", str(start), kinds)
        if chosen:
            self.input.setText(written_path(Path(chosen), workflow))
            self.input.commit()
