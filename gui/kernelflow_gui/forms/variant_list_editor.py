"""The editor for a list of variants, such as the parts of a sum of kernels."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QWidget

from kernelflow.settings.description import Setting
from kernelflow_gui.common.layouts import column, row
from kernelflow_gui.common.widgets import IconButton, discard
from kernelflow_gui.forms.editors.base import SettingEditor
from kernelflow_gui.forms.field import Field, SettingGroup
from kernelflow_gui.forms.form import Form
from kernelflow_gui.forms.inputs import commit_inputs


class VariantListEditor(SettingEditor):
    """A form with a row for each item, and a button that adds one."""

    def __init__(self, setting: Setting, make_form: Callable[[SettingGroup], Form]) -> None:
        super().__init__()
        self._setting, self._make_form = setting, make_form
        self.form: Form | None = None
        self.add_button = IconButton("plus", "Add a part", "accent")
        self.add_button.set_caption("Add a Part")
        self.add_button.clicked.connect(self._add)
        self._column = column(row(self.add_button, None), spacing=6)
        self.setLayout(self._column)
        QWidget.setFocusProxy(self, self.add_button)

    def show_field(self, field: Field) -> None:
        self._field, items = field, field.nested
        if self.form is None or self.form.rows.keys() != items.declared.keys():
            if self.form:
                discard(self.form)
            self.form = self._make_form(items)
            self._column.insertWidget(0, self.form)
            for item in self.form.rows.values():
                # An item has no default to return to: taking its value out removes it.
                item.reset_button.set_icon("trash-can-outline", "link")
                item.reset_button.setToolTip("Remove this part")
                item.reset_button.setAccessibleName("Remove this part")
                item.reset_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.form.show_group(items)

    def _add(self) -> None:
        commit_inputs(self)
        items = self._field.value if isinstance(self._field.value, list) else []
        self.changed.emit([*items, {"type": self._setting.choices[0]}])
