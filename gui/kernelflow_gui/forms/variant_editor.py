"""The editor for a choice that has parameters of its own, such as a kernel."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from kernelflow.settings.base import Variant
from kernelflow.settings.description import Kind, Setting
from kernelflow_gui.common.layouts import as_widget, column, row
from kernelflow_gui.common.widgets import Paragraph, Rule, discard, titled
from kernelflow_gui.forms.editors.choice import ChoiceEditor, Option
from kernelflow_gui.forms.field import Field, SettingGroup
from kernelflow_gui.forms.form import Form


class VariantEditor(ChoiceEditor):
    """Below the list stand the chosen variant's formula and a form for its parameters."""

    def __init__(self, setting: Setting, make_form: Callable[[SettingGroup], Form]) -> None:
        super().__init__(setting)
        self._make_form = make_form
        self._built_for: tuple[str, ...] = ()
        self.form: Form | None = None
        self.formula, self.remark = Paragraph(role="muted"), Paragraph(role="muted")
        self._details = column(self.formula, self.remark)
        self._column.addWidget(
            as_widget(row(Rule(vertical=True), self._details, spacing=10), (4, 0, 0, 0))
        )

    def options(self, field: Field) -> list[Option]:
        variants = self._setting.variants.items()
        return [Option(getattr(variant, "title", titled(name)), name) for name, variant in variants]

    def current(self, field: Field) -> Any:
        return self._setting.variant_name(field.meant) or None

    def choose(self, value: Any) -> None:
        # No parameter is carried over: the RBF's gamma is not the polynomial's.
        self.changed.emit(value and {"type": value, **self._contents(value)})

    def _contents(self, chosen: str) -> dict[str, Any]:
        """A variant that holds others starts with the one it replaces, or with that one's parts."""
        field = self._field
        old = field.default if field.value is None else field.value
        for name, setting in self._setting.nested(chosen).items():
            if setting.kind is Kind.VARIANTS:
                return {name: field.nested.written.get(name) or [old]}
            if setting.kind is Kind.VARIANT:
                return {name: old}
        return {}

    def show_field(self, field: Field) -> None:
        super().show_field(field)
        self._field, name, nested = field, self.current(field), field.nested
        if self.form is None or (name, *nested.declared) != self._built_for:
            if self.form:
                discard(self.form)
            self._built_for, self.form = (name, *nested.declared), self._make_form(nested)
            self._details.insertWidget(1, self.form)
        self.form.show_group(nested)
        self.form.setVisible(bool(nested.declared or nested.written))
        variant = self._setting.variants.get(name)
        self.formula.say(
            inspect.cleandoc(variant.__doc__ or "").partition("\n")[0] if variant else ""
        )
        self.remark.say(self._remark(field))

    def _remark(self, field: Field) -> str:
        variant = self._setting.variants.get(self.current(field))
        if variant is None or not issubclass(variant, Variant):
            return ""
        given = field.meant if isinstance(field.meant, Mapping) else {}
        try:
            return variant.model_validate({**given, "type": self.current(field)}).remark() or ""
        except ValidationError:  # The parameter at fault says so itself.
            return ""
