"""Drafts of unsaved work, which outlive a crash."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PyQt6.QtCore import QLockFile, QObject, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QGuiApplication

from kernelflow.errors import cause_and_cure
from kernelflow.files import replacing
from kernelflow.workflow.definition import Workflow
from kernelflow.workflow_file import parse_workflow, workflow_text
from kernelflow_gui.document.document import Document
from kernelflow_gui.preferences import home

DELAY_MILLISECONDS = 1000


class Autosave(QObject):
    """Keeps a draft for as long as its document has unsaved changes."""

    failed = pyqtSignal(str)  # message

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._draft = home() / "recovery" / f"{uuid.uuid4().hex}.json"
        self._lock = _lock_for(self._draft)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="kernelflow-autosave")
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.update)
        document.changed.connect(self._schedule)
        document.saved.connect(self.update)

    def update(self) -> None:
        document = self._document
        if document.modified and QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._schedule()  # Writing a large workflow would make the drag stutter.
        elif document.modified:
            has_file = document.file is not None
            self._thread.submit(self._write, document.workflow, has_file, document.file_stamp)
        else:
            self._thread.submit(self._draft.unlink, missing_ok=True)

    def take_over(self, draft: "Draft") -> None:
        """Keep the draft from which the document was restored, as its own."""
        self._lock.tryLock(0)
        with suppress(FileNotFoundError):  # Another window was quicker.
            draft.file.replace(self._draft)

    def close(self) -> None:
        self._document.changed.disconnect(self._schedule)
        self._timer.stop()
        self._thread.submit(self._draft.unlink, missing_ok=True)
        self._thread.shutdown()
        self._lock.unlock()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start(DELAY_MILLISECONDS)

    def _write(self, workflow: Workflow, has_file: bool, file_stamp: object) -> None:
        content = {
            "path": str(workflow.path or ""),
            "has_file": has_file,
            "stamp": file_stamp,
            "text": workflow_text(workflow),
        }
        try:
            with replacing(self._draft) as draft:
                self._lock.tryLock(0)
                draft.write_text(json.dumps(content), encoding="utf-8")
        except OSError as error:
            self.failed.emit(f"Cannot keep a recovery copy in {home()}: {cause_and_cure(error)}")


@dataclass(frozen=True)
class Draft:
    """The unsaved work of a window that is no longer running."""

    file: Path

    def restore(self) -> Document:
        content = json.loads(self.file.read_text(encoding="utf-8"))
        path = Path(content["path"]) if content["path"] else None
        document = Document(
            parse_workflow(content["text"], path), path if content["has_file"] else None
        )
        document.history.resetClean()
        # So that saving asks first if the file has been changed since the crash.
        document.file_stamp = tuple(content["stamp"]) if content["stamp"] else None
        return document


def discard_drafts(drafts: list[Draft]) -> None:
    for draft in drafts:
        draft.file.unlink(missing_ok=True)


def abandoned_drafts() -> list[Draft]:
    drafts = []
    for file in sorted((home() / "recovery").glob("[!.]*.json")):
        lock = _lock_for(file)
        if lock.tryLock(0):
            lock.unlock()
            drafts.append(Draft(file))
    return drafts


def _lock_for(draft: Path) -> QLockFile:
    lock = QLockFile(str(draft.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # A lock lapses when its process dies, not with age.
    return lock
