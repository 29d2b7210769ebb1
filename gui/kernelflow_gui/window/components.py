"""What can be done with components."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from kernelflow.editing import edits
from kernelflow.errors import NodeError
from kernelflow.planning.flattening import scope_of
from kernelflow.workflow.definition import Workflow
from kernelflow.workflow_file import write_workflow
from kernelflow_gui.canvas.geometry import as_point
from kernelflow_gui.canvas.view import CanvasView
from kernelflow_gui.common import dialogs
from kernelflow_gui.document.save_locations import why_not_to_write
from kernelflow_gui.editing import expanding, scopes
from kernelflow_gui.editing.collapsing import collapse
from kernelflow_gui.editing.selection import Selection
from kernelflow_gui.window.notices import Notices


class ComponentCommands:
    def __init__(self, view: CanvasView, notices: Notices) -> None:
        self._view, self._notices = view, notices
        self._scene, self._document = view.canvas, view.canvas.document

    @property
    def selected(self) -> str | None:
        """The selected node, if it is a component."""
        name = self._scene.selection.only_node
        entry = self._document.shown.nodes.get(name or "")
        return name if entry and scopes.is_component(entry) else None

    def open(self) -> None:
        scope = self._document.plan_id(str(self.selected))
        self._attempt("open", partial(self._document.enter, scope))

    def leave(self, scope: str | None = None) -> None:
        """Go out to `scope`, or by one level, and select the component that was left."""
        left = self._document.scope
        self._view.pressed.emit()  # What is half typed belongs to the inside.
        scope = scope_of(left) if scope is None else scope
        self._document.enter(scope)
        name = left.removeprefix(scope).lstrip("/").partition("/")[0]
        self._scene.select(Selection.of(name))

    def collapse(self) -> None:
        chosen = self._scene.selection
        name = edits.free_id(self._document.shown.nodes, "component")
        change = partial(collapse, chosen=chosen, node_id=name)
        moved = {old: f"{name}/{old}" for old in chosen.nodes}
        self._attempt("collapse", partial(self._restructure, change, moved, "Collapse"))

    def expand(self) -> None:
        def expand(name: str) -> None:
            ids = expanding.expanded_ids(self._document.shown, name)
            moved = {f"{name}/{old}": new for old, new in ids.items()}
            self._restructure(partial(expanding.expand, node_id=name), moved, "Expand")

        self._attempt("expand", partial(expand, str(self.selected)))

    def save(self) -> None:
        name = str(self.selected)
        suggestion = self._document.folder / f"{name}.yaml"
        if path := dialogs.file_to_write(
            self._view, "Save component", suggestion, dialogs.WORKFLOWS
        ):
            self._attempt("save", partial(self._save, name, path))

    def browse(self) -> None:
        for path in dialogs.files_to_open(self._view, self._document.folder, "Add component"):
            centre = as_point(self._view.visible_area().center())
            self._view.commands.add_component(path, centre)

    def embed(self, scope: str) -> None:
        around, _, name = scope.rpartition("/")
        change = partial(expanding.embed, node_id=name)
        self._document.edit_whole(partial(scopes.change_at, scope=around, change=change), "Embed")

    def _restructure(self, change: edits.Change, moved: dict[str, str], verb: str) -> None:
        """`moved` gives the new ids, which the workflows around this one must follow too."""
        document, scope = self._document, self._document.scope
        if not document.may_edit():
            return
        before = Selection.everything(document.shown)

        def everywhere(workflow: Workflow) -> Workflow:
            workflow = scopes.follow_from_outside(workflow, scope, moved)
            return scopes.change_at(workflow, scope, change)

        document.edit_whole(everywhere, f"{verb} component")
        self._scene.select(Selection(frozenset(document.shown.nodes) - before.nodes))

    def _save(self, name: str, path: Path) -> None:
        document = self._document
        if document.file and path.resolve() == document.file.resolve():
            raise NodeError(f"{path.name} is this workflow itself. Choose another file.")
        if refusal := why_not_to_write(path):
            raise NodeError(refusal)
        try:
            write_workflow(expanding.as_file(document.shown, name, path), path)
        except OSError as error:
            raise NodeError(f"{path}: {error.strerror}. Choose another place.") from error
        file = expanding.file_reference(path, document.shown)
        document.edit(lambda old: edits.change_node(old, name, workflow=file), "Save component")
        self._view.commands.said.emit(f"Saved {path}. The node now uses that file.")

    def _attempt(self, verb: str, act: Callable[[], None]) -> None:
        self._notices.withdraw("component")
        try:
            act()
        except NodeError as error:
            self._notices.post("component", f"Cannot {verb} this. {error}")
