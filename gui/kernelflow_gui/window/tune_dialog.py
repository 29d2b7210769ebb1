"""The questions before a search is built: which settings, over what ranges, judged how."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from kernelflow.errors import counted, listing
from kernelflow.planning.plan import learners_before
from kernelflow.settings.tunables import Suggestion, tunables
from kernelflow_gui.common.layouts import column, row
from kernelflow_gui.common.plain_text import without_mnemonic
from kernelflow_gui.common.widgets import Line, Paragraph, Rule
from kernelflow_gui.editing import tuning
from kernelflow_gui.editing.selection import Selection
from kernelflow_gui.editing.tunables import (
    CLASS_METRICS,
    NUMBER_METRICS,
    predicts_numbers,
)
from kernelflow_gui.editing.tuning import Tuning
from kernelflow_nodes.evaluation.ranges import MAX_TRIALS, parse_range

if TYPE_CHECKING:
    from kernelflow_gui.window.editor import Editor

PURPOSE = (
    "Adds a search that cross-validates each combination on the training rows, with the "
    "preparation fitted anew in each fold. The learner then takes the best values."
)


def ask_and_tune(editor: "Editor") -> None:
    document, planner, name = editor.document, editor.execution.planner, editor.selection.only_node
    if name is None or not document.may_edit():
        return
    step = planner.step(document.plan_id(name))
    editor.notices.withdraw("tune")
    if refusal := tuning.why_untunable(document.shown, name, step):
        editor.notices.post("tune", refusal)
        return
    assert step is not None
    assert step.node is not None
    _, chain = tuning.preparation(document.shown, name)
    first = planner.plan.steps[document.plan_id((*chain, name)[0])]
    metrics = NUMBER_METRICS if predicts_numbers(step.node) else CLASS_METRICS
    dialog = TuneDialog(editor, name, tunables(step.node), metrics)
    if earlier := sorted(learners_before(first, planner.plan.steps)):
        dialog.caution.say(
            f"Fitted too early to be copied into the folds, and so on all their rows: "
            f"{listing(earlier)}. For a fair score, put such a node just before the learner."
        )
    if dialog.exec():
        chosen = dialog.tuning(tuning.class_column(step, first.input_specs.get("table")))
        document.edit(lambda old: tuning.tune(old, name, chosen), f"Tune {name}")
        editor.scene.select(Selection.of(name))
        editor.view.fit()
        if dialog.executes:
            after = planner.with_descendants({step.id})
            editor.execution.execute(filter(editor.execution.is_harmless, after))
    dialog.deleteLater()


class TunableRow:
    def __init__(self, tunable: Suggestion) -> None:
        self.tunable, given = tunable, tunable.range
        self.used = QCheckBox(without_mnemonic(tunable.title))
        self.used.setChecked(tunable.by_default)
        self.low, self.high = QLineEdit(f"{given['from']:g}"), QLineEdit(f"{given['to']:g}")
        self.steps = _spin_box(2, 100, given["steps"])
        self.scale = QComboBox()
        self.scale.addItems(["Log", "Linear"])
        self.scale.setCurrentIndex(given.get("scale") != "log")
        self.fields: dict[str, QWidget] = {
            "From": self.low,
            "To": self.high,
            "Steps": self.steps,
            "Scale": self.scale,
        }
        for heading, field in self.fields.items():
            field.setAccessibleName(f"{tunable.title}: {heading.lower()}")
            field.setFixedWidth(88)

    def written(self) -> dict[str, Any]:
        """Raises `ValueError` with what to tell the user."""
        title = self.tunable.title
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
        return written | ({"integer": True} if self.tunable.range.get("integer") else {})


class TuneDialog(QDialog):
    def __init__(
        self, parent: QWidget, name: str, offered: Sequence[Suggestion], metrics: dict[str, str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tune")
        self.executes = False
        self.rows = {tunable.name: TunableRow(tunable) for tunable in offered}
        self.strategy, self.judge = QComboBox(), QComboBox()
        self.strategy.addItems(["Grid: every combination", "Random draws"])
        for metric, title in metrics.items():
            self.judge.addItem(title, metric)
        self.trials, self.folds = _spin_box(1, MAX_TRIALS, 30), _spin_box(2, 100, 5)
        self.caution, self.summary = Paragraph(role="warning"), Paragraph(role="muted")
        self.error = Paragraph(role="error")
        self.caution.hide()
        self.trials.setAccessibleName("Trials")
        self._form = QFormLayout()
        self._form.setHorizontalSpacing(16)
        self._form.setVerticalSpacing(8)
        self._form.addRow("Search", row(self.strategy, self.trials, None, spacing=8))
        self._form.addRow("Folds", row(self.folds, None))
        self._form.addRow("Best by", row(self.judge, None))
        for choice in (self.strategy, self.judge):
            choice.setMinimumWidth(220)
        heading = column(Line(f"Tune '{name}'", "heading"), Paragraph(PURPOSE, "muted"), spacing=6)
        parts = (heading, self._ranges(), Rule(), self._form, self.caution, self.error)
        layout = column(*parts, None, self._buttons(), spacing=14)
        layout.setContentsMargins(20, 18, 20, 16)
        self.setLayout(layout)
        self.setMinimumWidth(580)
        self.strategy.currentIndexChanged.connect(self._review)
        self.trials.valueChanged.connect(self._review)
        self.folds.valueChanged.connect(self._review)
        self._review()

    def tuning(self, class_column: str | None = None) -> Tuning:
        """Raises `ValueError` with what to tell the user."""
        ranges = {name: one.written() for name, one in self.rows.items() if one.used.isChecked()}
        if not ranges:
            raise ValueError("Tick at least one setting to tune.")
        trials = self.trials.value() if self.strategy.currentIndex() else None
        return Tuning(ranges, self.judge.currentData(), self.folds.value(), trials, class_column)

    def _ranges(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(8)
        grid.setColumnStretch(0, 1)
        for line, one in enumerate(self.rows.values(), 1):
            grid.addWidget(one.used, line, 0)
            for place, (heading, field) in enumerate(one.fields.items(), 1):
                if line == 1:
                    grid.addWidget(Line(heading, "muted"), 0, place)
                grid.addWidget(field, line, place)
            for signal in (one.used.toggled, one.low.textChanged, one.high.textChanged):
                signal.connect(self._review)
            one.steps.valueChanged.connect(self._review)
            one.scale.currentIndexChanged.connect(self._review)
        return grid

    def _buttons(self) -> QHBoxLayout:
        cancel = QPushButton("Cancel")
        self._accepting = build, execute = QPushButton("Build"), QPushButton("Build and Execute")
        execute.setProperty("role", "primary")
        execute.setDefault(True)
        cancel.clicked.connect(self.reject)
        build.clicked.connect(self.accept)
        execute.clicked.connect(self._accept_and_execute)
        self.summary.setWordWrap(False)
        return row(self.summary, None, cancel, build, execute, spacing=8)

    def _accept_and_execute(self) -> None:
        self.executes = True
        self.accept()

    def _review(self) -> None:
        is_random = bool(self.strategy.currentIndex())
        self.trials.setVisible(is_random)
        for one in self.rows.values():
            for field in one.fields.values():
                field.setEnabled(one.used.isChecked() and not (is_random and field is one.steps))
        try:
            self.summary.setText(_workload(self.tuning()))
            self.error.say("")
        except ValueError as error:
            self.summary.clear()
            self.error.say(str(error))
        for button in self._accepting:
            button.setEnabled(self.error.isHidden())


def _workload(chosen: Tuning) -> str:
    sizes = (len(parse_range(name, span).grid()) for name, span in chosen.ranges.items())
    trials = chosen.trials or math.prod(sizes)
    if trials > MAX_TRIALS:
        raise ValueError(f"The grid has {trials:,} trials; at most {MAX_TRIALS:,} are allowed.")
    return f"{counted(trials, 'trial')} × {chosen.folds} folds"


def _spin_box(least: int, most: int, value: int) -> QSpinBox:
    box = QSpinBox()
    box.setRange(least, most)
    box.setValue(value)
    box.setFixedSize(88, QLineEdit().sizeHint().height())
    return box
