"""Hold BLAS to one thread, so that our threads own the cores and results repeat exactly."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _libraries(scipy_is_loaded: bool) -> list[Any]:
    """NumPy's BLAS and, once it is loaded, SciPy's. Finding them takes milliseconds."""
    if scipy_is_loaded:
        import scipy.linalg  # noqa: F401  (waits if another thread is halfway through the import)
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _set_threads(library: Any, threads: int) -> None:
    # Since threadpoolctl 3.8, OpenBLAS obeys only the thread that last set it, until that is
    # cleared. Our limit is often set on one thread and lifted on another.
    clear = getattr(library, "clear_controlling_thread", lambda force: None)
    clear(force=True)
    library.set_num_threads(threads)
    clear(force=True)


class _SharedLimit:
    """The limit is process-wide, so the first user to come sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._originals: dict[str, tuple[Any, int]] = {}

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
                while self._originals and not self._users:
                    _set_threads(*self._originals.popitem()[1])

    def renew(self) -> None:
        """Extend the limit to SciPy's BLAS, after importing it inside the `with` block."""
        libraries = _libraries("scipy.linalg" in sys.modules)
        with self._lock:
            for library in libraries:
                if self._users and library.filepath not in self._originals:
                    self._originals[library.filepath] = library, library.num_threads
                    _set_threads(library, 1)


single_threaded_blas = _SharedLimit()
