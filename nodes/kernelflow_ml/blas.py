"""Hold BLAS to one thread, so that our threads own the cores and results repeat exactly."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _libraries(scipy_is_loaded: bool) -> ThreadpoolController:
    """NumPy's BLAS and, once it is loaded, SciPy's. Finding them takes milliseconds."""
    if scipy_is_loaded:
        import scipy.linalg  # noqa: F401  (waits if another thread is halfway through the import)
    return ThreadpoolController().select(user_api="blas")


class _SharedLimit:
    """The limit is process-wide, so the first user to come sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limited: ThreadpoolController | None = None
        self._limits = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            self._users += 1
        try:
            self.renew()
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._limits.close()
                    self._limited = None

    def renew(self) -> None:
        """Extend the limit to SciPy's BLAS, after importing it inside the `with` block."""
        with self._lock:
            libraries = _libraries("scipy.linalg" in sys.modules)
            if self._users and libraries is not self._limited:
                self._limits.enter_context(libraries.limit(limits=1))
                self._limited = libraries


single_threaded_blas = _SharedLimit()
