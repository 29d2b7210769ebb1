"""What Tune… and Compare… both ask: how to cross-validate, and whether to start at once."""

from collections.abc import Callable, Mapping
from typing import Any

import networkx as nx
from PyQt6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from kernelflow.modelling.learner import Learner
from kernelflow.modelling.predictive import PredictiveSpec
from kernelflow.modelling.replaying import Purpose
from kernelflow.planning.plan import Step
from kernelflow.tables.table import Schema
from kernelflow.workflow.definition import Workflow
from kernelflow.workflow.variables import escape
from kernelflow_gui.common.layouts import column, row
from kernelflow_gui.common.plain_text import without_mnemonic
from kernelflow_gui.common.widgets import Line, Paragraph, Rule
from kernelflow_gui.editing.chains import Chains
from kernelflow_gui.editing.replayers import new_id, replayer_for
from kernelflow_gui.editing.selection import Selection
from kernelflow_gui.window.editor import Editor

FIELD_WIDTH, CHOICE_WIDTH = 88, 220
Settings = dict[str, Any]


def scorable_learner(editor: Editor, purpose: Purpose, name: str) -> Step | None:
    """The step of a learner, or of a Tuner's learner. If there is none, a notice says why."""
    document = editor.document
    step = editor.execution.planner.step(Chains(document.workflow).learner(document.plan_id(name)))
    editor.notices.withdraw(purpose)
    if step is None or step.node is None or step.problems:
        cause = step.problems[0].message if step and step.problems else "Try again in a moment."
        editor.notices.post(purpose, f"'{name}' must be configured first. {cause}")
    elif not replayer_for(purpose)().fitting_metrics(step.node, step.output_specs.get("model")):
        editor.notices.post(purpose, f"'{name}' has no target, so there is no score to go by.")
    else:
        return step
    return None


class FoldsDialog(QDialog):
    """A subclass makes its own questions, and then calls `lay_out`."""

    def __init__(self, editor: Editor, purpose: Purpose, learners: list[Step]) -> None:
        super().__init__(editor)
        self.setWindowTitle(purpose.capitalize())
        self._editor, self._purpose, self._executes = editor, purpose, False
        node = replayer_for(purpose)()
        self._defaults = node.model_dump()
        fitting = [
            node.fitting_metrics(one.node, one.output_specs.get("model"))
            for one in learners
            if one.node
        ]
        self.judge, self.folds = QComboBox(), spin_box(2, 100, self._defaults["folds"])
        for metric, words in fitting[0].items():
            if all(metric in other for other in fitting):
                self.judge.addItem(words, metric)
        self.judge.setMinimumWidth(CHOICE_WIDTH)
        self._classes = _class_column(editor, learners[0])
        self.stratified = QCheckBox(without_mnemonic(f"Keep the shares of '{self._classes}'"))
        self.stratified.setChecked(self._classes is not None)
        self.summary, self.error = Paragraph(role="muted"), Paragraph(role="error")
        self.folds.valueChanged.connect(self.review)

    def folds_rows(self) -> dict[str, QHBoxLayout]:
        folds = row(self.folds, self.stratified, None, spacing=12)
        return {"Folds": folds, "Best by": row(self.judge, None)}

    def lay_out(self, title: str, about: str, body: QWidget, rows: dict[str, QHBoxLayout]) -> None:
        form = QFormLayout()
        form.setHorizontalSpacing(16)
        form.setVerticalSpacing(8)
        for words, fields in rows.items():
            form.addRow(words, fields)
        heading = column(Line(title, "heading"), Paragraph(about, "muted"), spacing=6)
        layout = column(heading, body, Rule(), form, self.error, None, self._buttons(), spacing=14)
        layout.setContentsMargins(20, 18, 20, 16)
        self.setLayout(layout)
        self.setMinimumWidth(max(580, layout.minimumSize().width()))
        self.stratified.setVisible(self._classes is not None)
        self.review()

    def settings(self) -> Settings:
        """Those that differ from the defaults. Raises `ValueError` with what to tell the user."""
        chosen: Settings = {"folds": self.folds.value()}
        if self.judge.currentIndex() > 0:
            chosen["metric"] = self.judge.currentData()
        if self._classes and self.stratified.isChecked():
            chosen |= {"sampling": "stratified", "column": escape(self._classes)}
        return self.without_defaults(chosen)

    def without_defaults(self, settings: Mapping[str, Any]) -> Settings:
        return {name: value for name, value in settings.items() if value != self._defaults[name]}

    def workload(self) -> str:
        """What is done in each fold: "30 trials". Raises `ValueError` like `settings`."""
        raise NotImplementedError

    def review(self) -> None:
        try:
            self.summary.setText(f"{self.workload()} × {self.folds.value()} folds")
            self.error.say("")
        except ValueError as error:
            self.summary.clear()
            self.error.say(str(error))
        for button in self._accepting:
            button.setEnabled(self.error.isHidden())

    def ask_and_add(self, add: Callable[[Workflow, Settings], Workflow], undo_text: str) -> None:
        editor = self._editor
        if self.exec():
            name, settings = new_id(editor.document.shown, self._purpose), self.settings()
            editor.document.edit(lambda old: add(old, settings), undo_text)
            editor.scene.select(Selection.of(name))
            editor.view.fit()
            if self._executes:
                after = [name, *nx.descendants(editor.scene.diagram.graph(), name)]
                ids = map(editor.document.plan_id, after)
                editor.execution.execute(filter(editor.execution.is_harmless, ids))
        self.deleteLater()

    def _buttons(self) -> QHBoxLayout:
        cancel = QPushButton("Cancel")
        self._accepting = add, execute = QPushButton("Add"), QPushButton("Add and Execute")
        execute.setProperty("role", "primary")
        execute.setDefault(True)
        cancel.clicked.connect(self.reject)
        add.clicked.connect(self.accept)
        execute.clicked.connect(self._accept_and_execute)
        self.summary.setWordWrap(False)
        return row(self.summary, None, cancel, add, execute, spacing=8)

    def _accept_and_execute(self) -> None:
        self._executes = True
        self.accept()


def spin_box(least: int, most: int, value: int) -> QSpinBox:
    box = QSpinBox()
    box.setRange(least, most)
    box.setValue(value)
    box.setFixedSize(FIELD_WIDTH, QLineEdit().sizeHint().height())
    return box


def _class_column(editor: Editor, learner: Step) -> str | None:
    """The learner's classes, if they are a column of the rows at the chain's start already."""
    model = learner.output_specs.get("model")
    kinds = learner.node.possible_models if isinstance(learner.node, Learner) else ()
    if not (kinds and getattr(model, "classifies", all(kind.classifies for kind in kinds))):
        return None
    known = model.target.name if isinstance(model, PredictiveSpec) else None
    target: str | None = getattr(learner.node, "target", None) or known
    for start in Chains(editor.document.workflow).training_way(learner.id)[-1:]:
        step = editor.execution.planner.step(start.node)
        rows = step.output_specs.get(start.port) if step else None
        if target and isinstance(rows, Schema) and target in rows:
            return target
    return None
