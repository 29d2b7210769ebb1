"""Noticing that files change."""

from collections.abc import Iterable
from pathlib import Path

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

POLL_MILLISECONDS = 500


def file_stamp(file: Path) -> tuple[int, int] | None:
    """Differs whenever the file does. None if it is not there."""
    try:
        status = file.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


class FileWatch(QObject):
    """Polls, because the system's own watchers lose files that are replaced or not yet there."""

    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)
        self._timer.start(POLL_MILLISECONDS)

    def watch(self, files: Iterable[Path]) -> None:
        """Watch these files, and no others."""
        known = self._stamps
        self._stamps = {file: known[file] if file in known else file_stamp(file) for file in files}

    def _poll(self) -> None:
        before, self._stamps = self._stamps, {file: file_stamp(file) for file in self._stamps}
        if before != self._stamps:
            self.changed.emit()
