"""A form for a group of settings, made from their declarations alone."""

from collections.abc import Callable

from PyQt6.QtWidgets import QWidget

from kernelflow.settings.description import Setting
from kernelflow.settings.hints import Advanced
from kernelflow_gui.forms.changes import Submit
from kernelflow_gui.forms.editors.base import SettingEditor
from kernelflow_gui.forms.field import Group
from kernelflow_gui.forms.rows import SettingRow, StrayRow
from kernelflow_gui.forms.section import Section
from kernelflow_gui.parts.layouts import column
from kernelflow_gui.parts.widgets import discard


class Form(QWidget):
    """Built once and then refreshed in place. Advanced rows are built when first unfolded."""

    def __init__(
        self, group: Group, submit: Submit, editor_for: Callable[[Setting], SettingEditor]
    ) -> None:
        super().__init__()
        self._group, self._submit, self._editor_for = group, submit, editor_for
        self.rows: dict[str, SettingRow] = {}
        self.strays: dict[str, StrayRow] = {}
        self._noticed: set[str] = set()
        self._advanced = [name for name, one in group.declared.items() if one.hint(Advanced)]
        self._layout = column(spacing=10)
        self.setLayout(self._layout)
        for name in group.declared:
            if name not in self._advanced:
                self._layout.addWidget(self._new_row(name))
        self.advanced = Section("Advanced")
        self.advanced.opened.connect(self._unfold)
        self._layout.addWidget(self.advanced)
        self.advanced.setVisible(bool(self._advanced))

    def show_group(self, group: Group) -> None:
        self._group = group
        self._show_strays()
        # Nothing that is set or wrong stays folded away, unless the user folds it again.
        notable = {name for name in self._advanced if name in group.written or group.problems(name)}
        if notable - self._noticed:
            self.advanced.set_open(True)
        self._noticed = notable
        self._show_rows()

    def _show_rows(self) -> None:
        for name, row in self.rows.items():
            field = self._group.field(name)
            row.show_field(field)
            row.setVisible(field.applies or field.written is not None or bool(field.problem))

    def _show_strays(self) -> None:
        group = self._group
        names = [name for name in group.written if name not in group.declared]
        for name in self.strays.keys() - set(names):
            discard(self.strays.pop(name))
        for place, name in enumerate(names):
            if name not in self.strays:
                self.strays[name] = StrayRow(name, self._submit)
                self._layout.insertWidget(place, self.strays[name])
            self.strays[name].show_group(group)

    def _unfold(self) -> None:
        for name in self._advanced:
            if name not in self.rows:
                self.advanced.body.addWidget(self._new_row(name))
        self._show_rows()

    def _new_row(self, name: str) -> SettingRow:
        setting = self._group.declared[name]
        self.rows[name] = SettingRow(setting, self._editor_for(setting), self._submit)
        return self.rows[name]
