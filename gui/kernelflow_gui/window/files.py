"""Opening, saving, exporting and closing, with every question that keeps work from being lost."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from kernelflow.disk_cache import DiskCache
from kernelflow.errors import Problem, WorkflowError, counted
from kernelflow.workflow import Workflow
from kernelflow_gui.canvas.dropping import WORKFLOW_SUFFIXES, is_knime_workflow
from kernelflow_gui.canvas.export import export_picture
from kernelflow_gui.document.caching import cache_folder
from kernelflow_gui.document.document import Document, is_example
from kernelflow_gui.document.recovery import Draft, abandoned_drafts, discard_drafts
from kernelflow_gui.editing.search import reader_for
from kernelflow_gui.parts.background import Job
from kernelflow_gui.window import dialogs
from kernelflow_gui.window.editor import Editor
from kernelflow_gui.window.importing import ReportDialog, import_knime

if TYPE_CHECKING:
    from kernelflow_gui.window.main_window import MainWindow

SHOWN_COMMENTS = 8


class Files:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._clearing = Job(window)
        self._clearing.failed.connect(
            lambda why: window.notices.warn(f"Cannot clear {cache_folder()}. {why}")
        )

    def new(self) -> Editor:
        return self._window.add_editor(Document(Workflow()))

    def browse(self) -> None:
        for path in dialogs.files_to_open(self._window, self._folder()):
            self.open(path)

    def open(self, path: Path) -> None:
        try:
            if not is_knime_workflow(path):
                self.load(path)
            elif report := import_knime(self._window, path):
                self.load(report.workflow)
                ReportDialog(self._window, report).show()
        except WorkflowError as error:
            self._window.notices.warn(str(error))

    def load(self, path: Path) -> Editor:
        """Show a workflow, or start one that reads a data file. Raises `WorkflowError`."""
        if is_knime_workflow(path):
            message = "This is a KNIME workflow. Use File > Open, or `kernelflow import` first."
            raise WorkflowError([Problem(message, path)])
        if path.suffix.lower() not in WORKFLOW_SUFFIXES and path.is_file() and reader_for(path):
            fresh = self.new()
            fresh.commands.add_reader(path, (0, 0))
            return fresh
        if editor := self._editor_of(path):
            self._window.show_editor(editor)
            return editor
        document = Document.open(path)
        if document.file:
            self._window.preferences.remember_file(document.file)
        return self._window.add_editor(document)

    def save(self, editor: Editor) -> bool:
        file = editor.document.file
        if file is None:
            return self.save_as(editor)
        if editor.document.changed_on_disk and file.exists():
            text = f"{file.name} has changed on disk since you opened it. Replace it?"
            answer = dialogs.ask(self._window, text, ["Save As…", "Replace"])
            if answer != "Replace":
                return answer is not None and self.save_as(editor)
        return self._write(editor, file)

    def save_as(self, editor: Editor) -> bool:
        suggestion = editor.document.file or self._folder() / f"{_stem(editor.document)}.yaml"
        suffixes = {dialogs.WORKFLOWS: "yaml"}
        path = dialogs.file_to_write(self._window, "Save workflow", suggestion, suffixes)
        if path is None:
            return False
        if is_example(path):
            editor.notices.post("file", "That folder holds the examples. Save somewhere else.")
        elif self._editor_of(path) not in (None, editor):
            editor.notices.post("file", f"{path.name} is open in another tab. Close that first.")
        else:
            return self._write(editor, path)
        return False

    def export(self, editor: Editor, suffix: str) -> None:
        suggestion = self._folder() / f"{_stem(editor.document)}.{suffix}"
        suffixes = {f"{suffix.upper()} pictures (*.{suffix})": suffix}
        if path := dialogs.file_to_write(self._window, "Export picture", suggestion, suffixes):
            try:
                export_picture(editor.scene, path)
            except OSError as error:
                editor.notices.warn(f"Cannot write {path}: {error.strerror}.")
            else:
                self._window.say(f"Exported {path}.")

    def report(self, editor: Editor) -> None:
        suggestion = self._folder() / f"{_stem(editor.document)}.html"
        suffixes = {"Web pages (*.html)": "html"}
        if path := dialogs.file_to_write(self._window, "Write report", suggestion, suffixes):
            if path.suffix.lower() in (".html", ".htm"):
                self._window.say("Preparing the report…")
                editor.notices.withdraw("report")
                editor.reporter.write(path)
            else:
                editor.notices.post("report", "A report is a web page. End its name in .html.")

    def clear_cache(self) -> None:
        window, folder = self._window, cache_folder()

        def tell(freed: int) -> None:
            window.say(f"Deleted {freed / 2**20:,.1f} MiB of stored results.")

        text = f"Delete the results of all workflows from {folder}?\n\nOpen tabs keep theirs."
        if dialogs.ask(window, text, ["Delete"]):
            self._clearing.start(DiskCache(folder).clear, tell)

    def may_close(self, editor: Editor) -> bool:
        self._window.bench.commit_pending()
        if not editor.document.modified:
            return True
        if editor is not self._window.editor:
            self._window.show_editor(editor)
        text = f"Save your changes to {editor.document.title}?"
        answer = dialogs.ask(self._window, text, ["Save", "Discard"])
        return answer == "Discard" or (answer == "Save" and self.save(editor))

    def close(self, editor: Editor) -> None:
        if self.may_close(editor):
            self._window.remove_editor(editor)

    def offer_recovery(self) -> None:
        if drafts := abandoned_drafts():
            text = f"Kernelflow ended with unsaved changes to {counted(len(drafts), 'workflow')}."
            choices = {
                "Recover": lambda: self._recover(drafts),
                "Discard": lambda: discard_drafts(drafts),
            }
            self._window.notices.post("recovery", text, choices)

    def _recover(self, drafts: list[Draft]) -> None:
        for draft in drafts:
            try:
                document = draft.restore()
            except (OSError, ValueError, KeyError, WorkflowError) as error:
                self._window.notices.warn(f"Cannot recover {draft.file}: {error}")
                continue
            twin = self._editor_of(document.file) if document.file else None
            if twin and not twin.document.modified:
                self._window.remove_editor(twin)
            self._window.add_editor(document).autosave.take_over(draft)

    def _write(self, editor: Editor, path: Path) -> bool:
        if lost := editor.document.comments_lost_by_saving():
            shown = "\n".join(lost[:SHOWN_COMMENTS]) + ("\n…" if lost[SHOWN_COMMENTS:] else "")
            text = f"Saving will drop {counted(len(lost), 'comment')} from the file:\n\n{shown}"
            if not dialogs.ask(self._window, text, ["Save Anyway"]):
                return False
        try:
            editor.document.save(path)
        except OSError as error:
            text = f"Cannot save {path}: {error.strerror}. Use Save As to choose another place."
            editor.notices.post("file", text)
            return False
        self._window.preferences.remember_file(path)
        self._window.say(f"Saved {path}.")
        return True

    def _editor_of(self, path: Path) -> Editor | None:
        for editor in self._window.editors:
            if editor.document.file and editor.document.file.resolve() == path.resolve():
                return editor
        return None

    def _folder(self) -> Path:
        editor = self._window.editor
        return editor.document.file.parent if editor and editor.document.file else Path.cwd()


def _stem(document: Document) -> str:
    if document.workflow.path:
        return document.workflow.path.stem
    return "_".join(re.findall(r"\w+", document.workflow.name.lower())) or "workflow"
