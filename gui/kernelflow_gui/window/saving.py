"""Saving, exporting and closing, with every question that keeps work from being lost."""

import re
from pathlib import Path

from kernelflow.errors import cause_and_cure, counted
from kernelflow_gui.canvas.export import export_picture
from kernelflow_gui.common import dialogs
from kernelflow_gui.document.document import Document
from kernelflow_gui.document.save_locations import why_not_to_write
from kernelflow_gui.window.editor import Editor
from kernelflow_gui.window.tabbed_window import TabbedWindow

SHOWN_COMMENTS = 8


def save(window: TabbedWindow, editor: Editor) -> bool:
    file = editor.document.file
    if file is None:
        return save_as(window, editor)
    if editor.document.changed_on_disk and file.exists() and not why_not_to_write(file):
        text = f"{file.name} has changed on disk since you opened it. Replace it?"
        answer = dialogs.ask(window, text, ["Save As…", "Replace"])
        if answer != "Replace":
            return answer is not None and save_as(window, editor)
    return _write(window, editor, file)


def save_as(window: TabbedWindow, editor: Editor) -> bool:
    suggestion = editor.document.file or _suggestion(editor.document, "yaml")
    path = dialogs.file_to_write(window, "Save workflow", suggestion, dialogs.WORKFLOWS)
    if path and window.editor_of(path) not in (None, editor):
        editor.notices.post("file", f"{path.name} is open in another tab. Close that first.")
        return False
    return path is not None and _write(window, editor, path)


def export(window: TabbedWindow, editor: Editor, suffix: str) -> None:
    suggestion, kind = _suggestion(editor.document, suffix), f"{suffix.upper()} (*.{suffix})"
    if path := dialogs.file_to_write(window, "Export picture", suggestion, kind):
        editor.notices.withdraw("export")
        try:
            export_picture(editor.scene, path)
        except OSError as error:
            editor.notices.post("export", f"Cannot write {path}: {cause_and_cure(error)}")
        else:
            window.say(f"Exported {path}.")


def report(window: TabbedWindow, editor: Editor) -> None:
    suggestion, kind = _suggestion(editor.document, "html"), "Web pages (*.html *.htm)"
    if path := dialogs.file_to_write(window, "Write report", suggestion, kind):
        window.say("Preparing the report…")
        editor.notices.withdraw("report")
        editor.reporter.write(path)


def may_close(window: TabbedWindow, editor: Editor) -> bool:
    window.bench.commit_pending()
    if not editor.document.modified:
        return True
    if editor is not window.editor:
        window.show_editor(editor)
    text = f"Save your changes to {editor.document.title}?"
    answer = dialogs.ask(window, text, ["Save", "Discard"])
    return answer == "Discard" or (answer == "Save" and save(window, editor))


def close(window: TabbedWindow, editor: Editor) -> None:
    if may_close(window, editor):
        window.remove_editor(editor)


def _write(window: TabbedWindow, editor: Editor, path: Path) -> bool:
    if refusal := why_not_to_write(path):
        _offer_other_place(window, editor, refusal)
        return False
    if lost := editor.document.comments_lost_by_saving():
        shown = "\n".join(lost[:SHOWN_COMMENTS]) + ("\n…" if lost[SHOWN_COMMENTS:] else "")
        text = f"Saving will drop {counted(len(lost), 'comment')} from the file:\n\n{shown}"
        if not dialogs.ask(window, text, ["Save Anyway"]):
            return False
    try:
        editor.document.save(path)
    except OSError as error:
        _offer_other_place(window, editor, f"Cannot save {path}: {error.strerror}.")
        return False
    window.preferences.remember_file(path)
    window.say(f"Saved {path}.")
    return True


def _offer_other_place(window: TabbedWindow, editor: Editor, why: str) -> None:
    editor.notices.post("file", why, {"Save As…": lambda: save_as(window, editor)})


def _suggestion(document: Document, suffix: str) -> Path:
    workflow = document.workflow
    words = "_".join(re.findall(r"\w+", workflow.name.lower())) or "workflow"
    return document.folder / f"{workflow.path.stem if workflow.path else words}.{suffix}"
