"""Compare…: the questions before a Test & Score is added for the selected models."""

from kernelflow.errors import counted, listing
from kernelflow.planning.plan import Step
from kernelflow_gui.common.widgets import Paragraph
from kernelflow_gui.editing.replayers import add_replayer, comparable, model_of, purpose_of
from kernelflow_gui.window.editor import Editor
from kernelflow_gui.window.folds_dialog import FoldsDialog, scorable_learner

ABOUT = (
    "Adds a Test & Score. It cross-validates each model on the same folds, with the preparation "
    "fitted anew in each, and gives a leaderboard and the best model."
)


def ask_and_compare(editor: Editor) -> None:
    names, learners = comparable(editor.scene.diagram, editor.selection.nodes), []
    if not editor.document.may_edit():
        return
    for name in names:
        if (step := scorable_learner(editor, "compare", name)) is None:
            return
        learners.append(step)
    models = list(map(model_of, names))
    CompareDialog(editor, names, learners).ask_and_add(
        lambda old, settings: add_replayer(old, "compare", models, settings),
        f"Compare {counted(len(names), 'model')}",
    )


class CompareDialog(FoldsDialog):
    def __init__(self, editor: Editor, names: list[str], learners: list[Step]) -> None:
        super().__init__(editor, "compare", learners)
        self._count = len(names)
        tuners = [
            name for name in names if purpose_of(editor.scene.diagram.classes[name]) == "tune"
        ]
        nested = f"The search of {listing(tuners)} runs anew in every fold. That is fair, but slow."
        caution = Paragraph(nested)
        self.lay_out(f"Compare {listing(names)}", ABOUT, caution, self.folds_rows())
        caution.setVisible(bool(tuners))

    def workload(self) -> str:
        if not self.judge.count():
            raise ValueError("Some predict classes and some numbers. Select those of one kind.")
        return counted(self._count, "model")
