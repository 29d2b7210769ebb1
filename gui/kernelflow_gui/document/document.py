"""A workflow that is being edited: its present value, its history and its file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QUndoCommand, QUndoStack

from kernelflow.diagram.layout import positions_of
from kernelflow.examples import examples_folder
from kernelflow.workflow import Workflow
from kernelflow.workflow_file import read_workflow, workflow_text, write_workflow
from kernelflow.workflow_format import to_data
from kernelflow.yaml_text.patching import lost_comments, same
from kernelflow_gui.document.watching import stamp
from kernelflow_gui.editing.paths import relocate, write_into
from kernelflow_gui.editing.selection import place

Change = Callable[[Workflow], Workflow]


def is_example(path: Path) -> bool:
    return path.resolve().is_relative_to(examples_folder().resolve())


class Document(QObject):
    """`file` is where Save writes. An example has none, though its workflow has a path."""

    changed = pyqtSignal(arguments=[])
    saved = pyqtSignal(arguments=[])

    def __init__(self, workflow: Workflow, file: Path | None = None) -> None:
        super().__init__()
        self.workflow = workflow
        self.positions = positions_of(workflow)
        self.file = file
        self.history = QUndoStack(self)
        self.stamp: tuple[int, int] | None = None
        self._saved_text = ""
        self._note_saved()

    @classmethod
    def open(cls, path: Path) -> "Document":
        """Raises `WorkflowError`."""
        workflow = read_workflow(path.absolute())
        if is_example(path):
            return cls(write_into(workflow, Path.cwd()))
        return cls(workflow, workflow.path)

    @property
    def title(self) -> str:
        return self.file.name if self.file else self.workflow.name or "Untitled"

    @property
    def modified(self) -> bool:
        return not self.history.isClean()

    @property
    def changed_on_disk(self) -> bool:
        return self.file is not None and stamp(self.file) != self.stamp

    def edit(self, change: Change, text: str, drag: int = -1) -> None:
        """Make one undoable edit. `text` completes "Undo …". Those of one `drag` are one."""
        before = self.workflow
        after = change(before)
        if _shape(after) != _shape(before):
            # Nodes that were laid out automatically must not jump about under the user's hands.
            after = change(place(before, self.positions))
        if after != before or not same(to_data(after), to_data(before)):
            self.history.push(_Edit(self, before, after, text, drag))

    def comments_lost_by_saving(self) -> list[str]:
        if "#" not in self._saved_text:
            return []
        return lost_comments(self._saved_text, workflow_text(self.workflow))

    def save(self, path: Path) -> None:
        """Raises `OSError`, and then nothing has changed."""
        workflow = relocate(self.workflow, path.absolute())
        write_workflow(workflow, path)
        self.file = workflow.path
        self.show(workflow)
        self._note_saved()
        self._saved_text = workflow_text(workflow) if "#" in self._saved_text else ""
        self.saved.emit()

    def reload(self) -> None:
        """Take what the file now holds, as an edit that can be undone. Raises `WorkflowError`."""
        assert self.file is not None
        self.history.push(_Edit(self, self.workflow, read_workflow(self.file), "Reload"))
        self._note_saved()

    def show(self, workflow: Workflow) -> None:
        """Make `workflow` the present value, with no entry in the history."""
        if self.file and workflow.path != self.file:  # It dates from before a Save As.
            workflow = relocate(workflow, self.file)
        if _shape(workflow) != _shape(self.workflow):
            self.positions = positions_of(workflow)
        self.workflow = workflow
        self.changed.emit()

    def _note_saved(self) -> None:
        self.stamp = stamp(self.file) if self.file else None
        self._saved_text = self.workflow.source.text if self.workflow.source else ""
        self.history.setClean()


class _Edit(QUndoCommand):
    """Workflows are values, so this one command serves every kind of edit."""

    def __init__(
        self, document: Document, before: Workflow, after: Workflow, text: str, drag: int = -1
    ) -> None:
        super().__init__(text)
        self._document, self._before, self._after = document, before, after
        self._drag = drag

    def id(self) -> int:
        """Qt merges neighbours with the same id, unless it is -1."""
        return self._drag

    def mergeWith(self, other: QUndoCommand | None) -> bool:
        assert isinstance(other, _Edit)
        self._after = other._after
        return True

    def undo(self) -> None:
        self._document.show(self._before)

    def redo(self) -> None:
        self._document.show(self._after)


def _shape(workflow: Workflow) -> object:
    """All that the layout depends on."""
    nodes = {name: (e.type, e.inputs, e.position) for name, e in workflow.nodes.items()}
    return nodes, [replace(note, text="", color="") for note in workflow.annotations]
