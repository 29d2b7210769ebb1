"""Opening whatever the user brings: workflows, data, KNIME's files and unsaved drafts."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kernelflow.errors import Problem, WorkflowError, counted
from kernelflow.node.base import Writer
from kernelflow.workflow.definition import Workflow
from kernelflow_gui.document.document import Document
from kernelflow_gui.document.places import current_folder
from kernelflow_gui.document.recovery import Draft, abandoned_drafts, discard_drafts
from kernelflow_gui.editing.file_kinds import is_data, is_knime_workflow, is_workflow
from kernelflow_gui.parts import dialogs
from kernelflow_gui.window.editor import Editor
from kernelflow_gui.window.importing import import_knime

if TYPE_CHECKING:
    from kernelflow_gui.window.main_window import MainWindow

_UNKNOWN_KIND = (
    "This is neither a workflow nor a kind of file that a node reads. "
    "If it is a table of text, add a CSV Reader and choose the file there."
)
_FOLDER = "This is a folder. Bring the files in it instead."


class Opener:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    def new(self) -> Editor:
        return self._window.add_editor(Document(Workflow()))

    def browse(self) -> None:
        editor = self._window.editor
        folder = editor.document.folder if editor else current_folder()
        self.open_all(dialogs.files_to_open(self._window, folder))

    def open(self, path: Path) -> None:
        self.open_all([path])

    def open_all(self, paths: Iterable[Path]) -> None:
        """One notice names all that cannot be opened."""
        self._window.notices.withdraw("open")
        refusals = []
        for path in paths:
            try:
                self._open(path)
            except WorkflowError as error:
                refusals.append(str(error))
        if refusals:
            self._window.notices.post("open", "\n".join(refusals))

    def load(self, path: Path) -> Editor:
        """Show a workflow, or start one that reads a data file. Raises `WorkflowError`."""
        if is_knime_workflow(path):
            message = "This is a KNIME workflow. Use File > Open, or `kernelflow import` first."
            raise WorkflowError([Problem(message, path)])
        if is_data(path):
            fresh = self.new()
            fresh.commands.add_reader(path, (0, 0))
            return fresh
        if editor := self._window.editor_of(path):
            self._window.show_editor(editor)
            return editor
        editor = self._window.add_editor(Document.open(path))
        if editor.document.file:
            self._window.preferences.remember_file(editor.document.file)
        elif any(
            node and issubclass(node, Writer) for node in editor.scene.diagram.classes.values()
        ):
            editor.notices.post("file", f"This example writes its files under {current_folder()}.")
        return editor

    def offer_recovery(self) -> None:
        if drafts := abandoned_drafts():
            text = f"Kernelflow ended with unsaved changes to {counted(len(drafts), 'workflow')}."
            choices = {
                "Recover": partial(self._recover, drafts),
                "Discard": partial(discard_drafts, drafts),
            }
            self._window.notices.post("recovery", text, choices)

    def _open(self, path: Path) -> None:
        if is_knime_workflow(path):
            import_knime(self._window, path)
        elif path.is_dir():
            raise WorkflowError([Problem(_FOLDER, path)])
        elif is_workflow(path) or is_data(path) or path in self._window.preferences.recent_files:
            self.load(path)
        else:
            raise WorkflowError([Problem(_UNKNOWN_KIND, path)])

    def _recover(self, drafts: list[Draft]) -> None:
        for draft in drafts:
            try:
                document = draft.restore()
            except (OSError, ValueError, KeyError, WorkflowError) as error:
                self._window.notices.post("recovery", f"Cannot recover {draft.file}: {error}")
                continue
            twin = self._window.editor_of(document.file) if document.file else None
            if twin and not twin.document.modified:
                self._window.remove_editor(twin)
            self._window.add_editor(document).autosave.take_over(draft)
