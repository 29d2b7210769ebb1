"""One run of a plan, on a thread of its own."""

import threading
import time
from collections.abc import Iterable

from PyQt6.QtCore import QObject, pyqtSignal

from kernelflow.caching.cache import Cache
from kernelflow.errors import Cancelled
from kernelflow.planning.plan import Plan
from kernelflow.running.events import Event, Finished
from kernelflow.running.runner import run_plan


class Run(QObject):
    """Steps go by their keys, so that what an edit has outdated is never taken for the new."""

    reported = pyqtSignal(object)  # event
    ended = pyqtSignal()

    def __init__(self, plan: Plan, targets: list[str], cache: Cache) -> None:
        super().__init__()
        self._keys = {name: plan.steps[name].key for name in plan.needed_for(targets)}
        self.pending = set(self._keys.values())
        self.progress: dict[str | None, float] = {}
        self.notices: dict[str | None, str] = {}
        self.failures = 0
        self.stopped = False
        self._started = time.monotonic()
        self._abandoned: frozenset[str] = frozenset()
        self._cancel = threading.Event()
        self._thread = threading.Thread(target=self._work, args=(plan, targets, cache))

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def start(self) -> None:
        self._thread.start()

    def abandon(self, keys: Iterable[str | None]) -> None:
        """Stop these steps, and let the others run on."""
        if dropped := self.pending.intersection(keys):
            self.stopped = True
            self._abandoned |= {name for name, key in self._keys.items() if key in dropped}
            self.pending -= dropped
            if not self.pending:
                self._cancel.set()

    def follow(self, plan: Plan) -> None:
        """Go by the keys that the steps have now that a volatile node has read."""
        waiting = [name for name, key in self._keys.items() if key in self.pending]
        self._keys = {name: plan.steps[name].key for name in self._keys}
        self.pending = {self._keys[name] for name in waiting}

    def _work(self, plan: Plan, targets: list[str], cache: Cache) -> None:
        try:
            run_plan(plan, targets, cache=cache, cancel=self._cancel, listener=self._listen)
        finally:
            self.ended.emit()

    def _listen(self, event: Event) -> None:
        """Called on the step's own thread, where raising stops just that step."""
        if event.step.id in self._abandoned and not isinstance(event, Finished):
            raise Cancelled
        self.reported.emit(event)
