"""Work that is done off the interface thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from kernelflow.errors import NodeError, WorkflowError, cause_and_cure

Result = TypeVar("Result")
# Work that ends this soon is shown at once, which spares small tables a flicker.
_PATIENCE_SECONDS = 0.008
_POLL_MILLISECONDS, _EAGER_POLL_MILLISECONDS = 15, 4
_POOL = ThreadPoolExecutor(4, thread_name_prefix="inspector")


class BackgroundTask(QObject):
    """Does one thing at a time: starting again drops the result that was still to come.

    The interface thread polls, so that a worker never touches a widget that may be gone.
    """

    failed = pyqtSignal(str)  # reason

    def __init__(self, parent: QObject, *, eager: bool = False) -> None:
        """An `eager` task follows the hand: it is never waited for, but looked at more often."""
        QObject.__init__(self, parent)
        self._pending: tuple[Future[Any], Callable[[Any], None]] | None = None
        self._timer = QTimer(self)
        self._timer.setInterval(_EAGER_POLL_MILLISECONDS if eager else _POLL_MILLISECONDS)
        self._patience = 0 if eager else _PATIENCE_SECONDS
        self._timer.timeout.connect(self._deliver)

    @property
    def busy(self) -> bool:
        return self._pending is not None

    def start(self, work: Callable[[], Result], done: Callable[[Result], None]) -> None:
        self.cancel()
        future = _POOL.submit(work)
        self._pending = future, done
        self._timer.start()
        wait([future], self._patience)
        self._deliver()

    def cancel(self) -> None:
        if self._pending:
            self._pending[0].cancel()
        self._pending = None
        self._timer.stop()

    def _deliver(self) -> None:
        if self._pending and self._pending[0].done():
            future, done = self._pending
            self.cancel()
            if error := future.exception():
                self.failed.emit(explained(error))
            else:
                done(future.result())


def explained(error: BaseException) -> str:
    if isinstance(error, NodeError | WorkflowError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return cause_and_cure(error)
    return f"Unexpected {type(error).__name__}: {error}"
