"""The rows of the Tune dialog: a setting to tick, and the values to try for it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from PyQt6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from kernelflow.node.base import Node
from kernelflow.planning.chains import fits_a_step
from kernelflow.settings.description import Kind, describe_settings
from kernelflow.settings.hints import Advanced, ShowWhen
from kernelflow.settings.tunables import tunables
from kernelflow_gui.common.plain_text import tooltip, without_mnemonic
from kernelflow_gui.forms.field_text import parse
from kernelflow_gui.window.folds_dialog import FIELD_WIDTH, spin_box

HEADINGS = ("From", "To", "Steps", "Scale")


class SpanRow:
    def __init__(self, title: str, span: Mapping[str, Any], *, ticked: bool = False) -> None:
        self._title, self._whole = title, bool(span.get("integer"))
        self.used = QCheckBox(without_mnemonic(title))
        self.used.setChecked(ticked)
        self.low, self.high = QLineEdit(f"{span['from']:g}"), QLineEdit(f"{span['to']:g}")
        self.steps = spin_box(2, 100, span["steps"])
        self.scale = QComboBox()
        self.scale.addItems(["Log", "Linear"])
        self.scale.setCurrentIndex(span.get("scale") != "log")
        self._fields: list[QWidget] = [self.low, self.high, self.steps, self.scale]

    def add_to(self, grid: QGridLayout, changed: Callable[[], None]) -> None:
        line = grid.rowCount()
        grid.addWidget(self.used, line, 0)
        for place, (heading, field) in enumerate(zip(HEADINGS, self._fields, strict=True), 1):
            field.setAccessibleName(f"{self._title}: {heading.lower()}")
            field.setFixedWidth(FIELD_WIDTH)
            grid.addWidget(field, line, place)
        for signal in (self.used.toggled, self.low.textChanged, self.high.textChanged):
            signal.connect(changed)
        self.steps.valueChanged.connect(changed)
        self.scale.currentIndexChanged.connect(changed)

    def enable(self, *, drawn: bool) -> None:
        for field in self._fields:
            field.setEnabled(self.used.isChecked() and not (drawn and field is self.steps))

    def written(self) -> dict[str, Any]:
        """Raises `ValueError` with what to tell the user."""
        title = self._title
        try:
            low, high = float(self.low.text()), float(self.high.text())
        except ValueError:
            raise ValueError(f"{title}: 'From' and 'To' must be numbers, like 0.5.") from None
        if not -math.inf < low < high < math.inf:
            raise ValueError(f"{title}: 'To' must be a finite number above 'From'.")
        if self.scale.currentIndex() == 0 and low <= 0:
            raise ValueError(f"{title}: a log scale must start above 0.")
        ends = [int(end) if end.is_integer() and abs(end) < 1e9 else end for end in (low, high)]
        written: dict[str, Any] = {"from": ends[0], "to": ends[1], "steps": self.steps.value()}
        if self.scale.currentIndex() == 0:
            written["scale"] = "log"
        return written | ({"integer": True} if self._whole else {})


class ChoicesRow:
    """It begins with the present choice and the two that are listed first."""

    def __init__(self, title: str, choices: Sequence[str], present: str) -> None:
        self._title, self._choices = title, choices
        self.used = QCheckBox(without_mnemonic(title))
        self.listed = QLineEdit(", ".join(list(dict.fromkeys([present, *choices]))[:3]))
        self.listed.setAccessibleName(f"{title}: values")
        self.listed.setToolTip(tooltip(f"Any of {', '.join(choices)}."))

    def add_to(self, grid: QGridLayout, changed: Callable[[], None]) -> None:
        line = grid.rowCount()
        grid.addWidget(self.used, line, 0)
        grid.addWidget(self.listed, line, 1, 1, len(HEADINGS))
        self.used.toggled.connect(changed)
        self.listed.textChanged.connect(changed)

    def enable(self, *, drawn: bool) -> None:
        self.listed.setEnabled(self.used.isChecked())

    def written(self) -> list[str]:
        values = [one.strip() for one in parse(self.listed.text(), Kind.TEXTS) or [""]]
        if not set(values) <= set(self._choices):
            raise ValueError(f"{self._title}: list some of {', '.join(self._choices)}.")
        return values


Row = SpanRow | ChoicesRow


def learner_rows(name: str, learner: Node) -> Iterator[tuple[str, Row]]:
    for one in tunables(learner):
        yield f"{name}.{one.name}", SpanRow(one.title, one.range, ticked=one.by_default)


def step_rows(name: str, step: Node) -> Iterator[tuple[str, Row]]:
    """A step's main numbers and, if it is fitted, its choices of how."""
    declared = describe_settings(type(step))
    for key, one in declared.items():
        if one.kind is Kind.CHOICE and fits_a_step(type(step)) and not one.hint(Advanced):
            title = f"{name}: {one.title.lower()}"
            yield f"{name}.{key}", ChoicesRow(title, one.choices, getattr(step, key))
    for number in tunables(step):
        if not declared[number.name.partition(".")[0]].hint(ShowWhen):
            yield f"{name}.{number.name}", SpanRow(f"{name}: {number.title.lower()}", number.range)
