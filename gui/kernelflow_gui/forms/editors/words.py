"""The editor for any number of a few words."""

from collections.abc import Sequence

from PyQt6.QtWidgets import QCheckBox, QGridLayout, QWidget

from kernelflow.settings.description import fold
from kernelflow_gui.common.widgets import titled
from kernelflow_gui.forms.editors.base import SettingEditor
from kernelflow_gui.forms.field import Field


class WordsEditor(SettingEditor):
    """A check box for each, in two columns."""

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.boxes = {word: QCheckBox(titled(word)) for word in words}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, box in enumerate(self.boxes.values()):
            column, row = divmod(place, (len(words) + 1) // 2)
            grid.addWidget(box, row, column)
            box.setMinimumWidth(1)
            box.clicked.connect(self._commit)
        QWidget.setFocusProxy(self, self.boxes[words[0]])

    def show_field(self, field: Field) -> None:
        value = field.effective
        chosen = {fold(str(word)) for word in (value if isinstance(value, list) else [value])}
        for word, box in self.boxes.items():
            box.setChecked(word in chosen)

    def _commit(self) -> None:
        self.changed.emit([word for word, box in self.boxes.items() if box.isChecked()])
