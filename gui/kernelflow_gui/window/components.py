"""What can be done with components, and the breadcrumb that leads back out of one."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame, QPushButton, QToolButton, QWidget

from kernelflow import edits
from kernelflow.errors import NodeError
from kernelflow.planning.flattening import scope_of
from kernelflow.workflow import Workflow
from kernelflow.workflow_file import write_workflow
from kernelflow_gui.document.document import is_example
from kernelflow_gui.editing import expanding, scopes
from kernelflow_gui.editing.collapsing import collapse
from kernelflow_gui.editing.selection import Selection
from kernelflow_gui.parts.layouts import column, holding, row
from kernelflow_gui.parts.widgets import IconButton, Line, Sign, discard, without_mnemonic
from kernelflow_gui.window import dialogs

if TYPE_CHECKING:
    from kernelflow_gui.window.editor import Editor


class Components:
    def __init__(self, editor: "Editor") -> None:
        self._editor, self._document = editor, editor.document

    @property
    def selected(self) -> str | None:
        """The selected node, if it is a component."""
        name = self._editor.selection.only_node
        entry = self._document.shown.nodes.get(name or "")
        return name if entry and scopes.is_component(entry) else None

    def open(self) -> None:
        scope = self._document.plan_id(str(self.selected))
        self._attempt("open", partial(self._document.enter, scope))

    def leave(self, scope: str | None = None) -> None:
        """Go out to `scope`, or by one level, and select the component that was left."""
        left = self._document.scope
        self._editor.view.pressed.emit()  # What is half typed belongs to the inside.
        scope = scope_of(left) if scope is None else scope
        self._document.enter(scope)
        name = left.removeprefix(scope).lstrip("/").partition("/")[0]
        self._editor.scene.select(Selection.of(name))

    def collapse(self) -> None:
        chosen = self._editor.selection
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
        suggestion = self._folder() / f"{name}.yaml"
        suffixes = {dialogs.WORKFLOWS: "yaml"}
        if path := dialogs.file_to_write(self._editor, "Save component", suggestion, suffixes):
            self._attempt("save", partial(self._save, name, path))

    def browse(self) -> None:
        for path in dialogs.files_to_open(self._editor, self._folder(), "Add component"):
            centre = self._editor.view.visible_area().center()
            self._editor.commands.add_component(path, (centre.x(), centre.y()))

    def embed(self, scope: str) -> None:
        around, _, name = scope.rpartition("/")
        change = partial(expanding.embed, node_id=name)
        self._document.edit_whole(partial(scopes.change_at, scope=around, change=change), "Embed")

    def _restructure(
        self, change: Callable[[Workflow], Workflow], moved: dict[str, str], verb: str
    ) -> None:
        """`moved` gives the new ids, which the workflows around this one must follow too."""
        document, scope = self._document, self._document.scope
        if not document.may_edit():
            return
        before = Selection.everything(document.shown)

        def everywhere(workflow: Workflow) -> Workflow:
            workflow = scopes.follow_from_outside(workflow, scope, moved)
            return scopes.change_at(workflow, scope, change)

        document.edit_whole(everywhere, f"{verb} component")
        self._editor.scene.select(Selection(frozenset(document.shown.nodes) - before.nodes))

    def _save(self, name: str, path: Path) -> None:
        document = self._document
        if is_example(path) or (document.file and path.resolve() == document.file.resolve()):
            raise NodeError(f"{path.name} is this workflow or an example. Choose another file.")
        try:
            write_workflow(expanding.as_file(document.shown, name, path), path)
        except OSError as error:
            raise NodeError(f"{path}: {error.strerror}. Choose another place.") from error
        file = expanding.file_reference(path, document.shown)
        document.edit(lambda old: edits.change_node(old, name, workflow=file), "Save component")
        self._editor.said.emit(f"Saved {path}. The node now uses that file.")

    def _attempt(self, verb: str, act: Callable[[], None]) -> None:
        self._editor.notices.withdraw("component")
        try:
            act()
        except NodeError as error:
            self._editor.notices.post("component", f"Cannot {verb} this. {error}")

    def _folder(self) -> Path:
        return self._document.file.parent if self._document.file else Path.cwd()


class Breadcrumb(QFrame):
    """Seen only inside a component."""

    def __init__(self, editor: "Editor") -> None:
        super().__init__()
        self._editor = editor
        self._shown: object = None
        self._content: QWidget | None = None
        self._layout = column()
        self.setLayout(self._layout)
        self.setObjectName("breadcrumb")
        self.hide()
        editor.document.changed.connect(self._follow)

    def _follow(self) -> None:
        document = self._editor.document
        ways = list(accumulate(filter(None, document.scope.split("/")), "{}/{}".format))
        crumbs = {"": document.title} | {way: self._title(way) for way in ways}
        if (crumbs, document.outside_file) == self._shown:
            return
        self._shown = crumbs, document.outside_file
        if self._content:
            discard(self._content)
        self._content = self._bar(crumbs) if ways else None
        if self._content:
            self._layout.addWidget(self._content)
        self.setVisible(bool(ways))

    def _title(self, scope: str) -> str:
        around, _, name = scope.rpartition("/")
        return scopes.workflow_at(self._editor.document.workflow, around).nodes[name].label or name

    def _bar(self, crumbs: dict[str, str]) -> QWidget:
        editor, (*outer, (_, here)) = self._editor, crumbs.items()
        back = IconButton("arrow-left", "Leave the component")
        back.clicked.connect(lambda: editor.components.leave())
        bar = row(back, spacing=4)
        for scope, title in outer:
            crumb = QToolButton()
            crumb.setText(without_mnemonic(title))
            crumb.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            crumb.clicked.connect(lambda _, scope=scope: editor.components.leave(scope))
            bar.addWidget(crumb)
            bar.addWidget(Sign("chevron-right"))
        bar.addWidget(Line(here, "here"))
        bar.addStretch(1)
        if outside := editor.document.outside_file:
            component, file = outside
            bar.addWidget(Line(f"Read-only, from {file.name} ", "muted"))
            choices = {
                "Open That File": lambda: editor.view.open_requested.emit(file),
                "Embed a Copy": lambda: editor.components.embed(component),
            }
            for title, act in choices.items():
                button = QPushButton(title)
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                button.clicked.connect(act)
                bar.addWidget(button)
        return holding(bar, (8, 4, 8, 4))
