"""A workflow that is being edited: its present value, its history and its file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QUndoCommand, QUndoStack

from kernelflow.diagram.layout import positions_of
from kernelflow.editing import edits
from kernelflow.editing.edits import Change
from kernelflow.editing.passwords import without_passwords
from kernelflow.errors import NodeError
from kernelflow.planning.flattening import TOP, flat_id, scope_of
from kernelflow.workflow.definition import Workflow
from kernelflow.workflow.format import to_data
from kernelflow.workflow_file import read_workflow, workflow_text, write_workflow
from kernelflow.yaml_text.patching import lost_comments, same
from kernelflow_gui.document.save_locations import current_folder, is_example
from kernelflow_gui.document.watching import file_stamp
from kernelflow_gui.editing.paths import relocate, write_into
from kernelflow_gui.editing.scopes import change_at, entry_at, first_in_a_file, workflow_at

_PASSWORD_REMOVED = (
    "The password was taken out of the database's URL, since a workflow never holds one. "
    "The node's help says how the environment gives it."
)


class Document(QObject):
    """`file` is where Save writes. An example has none, though its workflow has a path.

    `workflow` is the whole. The canvas has `shown`, which is the component `scope` or the whole.
    """

    changed = pyqtSignal()
    saved = pyqtSignal()
    # Follows `changed` when the canvas has gone into a component, or out of one.
    entered = pyqtSignal()
    # An edit was not made, or will not do what it seems to.
    objected = pyqtSignal(str)  # reason

    def __init__(self, workflow: Workflow, file: Path | None = None) -> None:
        super().__init__()
        self.workflow = self.shown = workflow
        self.scope = TOP
        self.positions = positions_of(workflow)
        self.file = file
        self.history = QUndoStack(self)
        self.file_stamp: tuple[int, int] | None = None
        self._saved_text = ""
        self._note_saved()

    @classmethod
    def open(cls, path: Path) -> "Document":
        """Raises `WorkflowError`."""
        workflow = read_workflow(path.absolute())
        if is_example(path):
            return cls(write_into(workflow, current_folder()))
        return cls(workflow, workflow.path)

    @property
    def title(self) -> str:
        return self.file.name if self.file else self.workflow.name or "Untitled"

    @property
    def folder(self) -> Path:
        """Where a dialog starts."""
        return self.file.parent if self.file else current_folder()

    @property
    def modified(self) -> bool:
        return not self.history.isClean()

    @property
    def changed_on_disk(self) -> bool:
        return self.file is not None and file_stamp(self.file) != self.file_stamp

    @property
    def outside_file(self) -> tuple[str, Path] | None:
        """If what is shown is written in another file, the component that names it, and it."""
        return first_in_a_file(self.workflow, self.scope)

    def plan_id(self, node_id: str) -> str:
        """The id in the plan of a node that is shown."""
        return flat_id(self.scope, node_id)

    def enter(self, scope: str) -> None:
        """Show a component, or with `TOP` the whole. Raises `NodeError`."""
        workflow_at(self.workflow, scope)
        self.show(self.workflow, scope)

    def may_edit(self) -> bool:
        """If not, `objected` has said why."""
        if outside := self.outside_file:
            cure = "Open that file to change it everywhere, or embed a copy to change it here."
            self.objected.emit(f"This component is in {outside[1].name}. {cure}")
        return outside is None

    def edit(self, change: Change, text: str, drag: int = -1) -> None:
        """Make one undoable edit. `text` completes "Undo …". Those of one `drag` are one."""
        before = self.shown
        after = change(before)
        if _shape(after) != _shape(before):
            # Nodes that were laid out automatically must not jump about under the user's hands.
            after = change(edits.place(before, self.positions))
        typed, after = after, without_passwords(after)
        if after is not typed:
            self.objected.emit(_PASSWORD_REMOVED)
        if _differ(before, after) and self.may_edit():
            whole = change_at(self.workflow, self.scope, lambda _: after)
            self.history.push(_Edit(self, self.workflow, whole, text, drag))
            self._tell_of_idle_defaults(before, after)
        elif self.outside_file or after is not typed:
            self.changed.emit()  # The canvas and the form take back what they had shown of it.

    def edit_whole(self, change: Change, text: str) -> None:
        """Make an edit that reaches beyond the component that is shown."""
        before = self.workflow
        if not self.outside_file:
            before = change_at(before, self.scope, partial(edits.place, positions=self.positions))
        self.history.push(_Edit(self, self.workflow, change(before), text))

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

    def show(self, workflow: Workflow, scope: str | None = None) -> None:
        """Make `workflow` the present value, with no entry in the history."""
        if self.file and workflow.path != self.file:  # It dates from before a Save As.
            workflow = relocate(workflow, self.file)
        scope, shown = _nearest(workflow, self.scope if scope is None else scope)
        if _shape(shown) != _shape(self.shown):
            self.positions = positions_of(shown)
        moved = scope != self.scope
        self.workflow, self.shown, self.scope = workflow, shown, scope
        self.changed.emit()
        if moved:
            self.entered.emit()

    def _tell_of_idle_defaults(self, before: Workflow, after: Workflow) -> None:
        """Inside a component, a variable's value is only the default of its setting."""
        component = entry_at(self.workflow, self.scope) if self.scope else None
        for name, value in after.variables.items():
            given = component and component.settings.get(name) is not None
            if given and before.variables.get(name, value) != value:
                self.objected.emit(
                    f"This changes only the default of '{name}', which the component's node "
                    "overrides. Leave the component, and change or reset its setting."
                )

    def _note_saved(self) -> None:
        self.file_stamp = file_stamp(self.file) if self.file else None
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
        # Undo goes back to where the edit was made, so that it is seen.
        self._scope = document.scope

    def id(self) -> int:
        """Qt merges neighbours with the same id, unless it is -1."""
        return self._drag

    def mergeWith(self, other: QUndoCommand | None) -> bool:
        assert isinstance(other, _Edit)
        self._after = other._after
        return True

    def undo(self) -> None:
        self._document.show(self._before, self._scope)

    def redo(self) -> None:
        self._document.show(self._after, self._scope)


def _nearest(workflow: Workflow, scope: str) -> tuple[str, Workflow]:
    """The component `scope` or, if that is gone, the nearest one around it."""
    try:
        return scope, workflow_at(workflow, scope)
    except NodeError:
        return _nearest(workflow, scope_of(scope))


def _differ(one: Workflow, other: Workflow) -> bool:
    return one != other or not same(to_data(one), to_data(other))


def _shape(workflow: Workflow) -> object:
    """All that the layout depends on."""
    nodes = {name: (e.type, e.inputs, e.position) for name, e in workflow.nodes.items()}
    return nodes, [replace(note, text="", color="") for note in workflow.annotations]
