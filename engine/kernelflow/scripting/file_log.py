"""Noticing which of the user's files a script reads, since its stored result depends on them.

Python tells of what goes through `open`, `import` and sqlite3, but not of what C code opens.
"""

import os
import site
import sys
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any


class FileLog:
    """Listens from its making to the end of the process."""

    def __init__(self, folder: Path, code: str) -> None:
        self._folder, self._code = folder, code
        # An environment may well lie in the workflow's folder.
        installed = map(Path, [*sys.path, sys.prefix, *site.getsitepackages()])
        self._installed = [one.resolve() for one in installed if not folder.is_relative_to(one)]
        # For each file, whether the first use read it. What the script has written is its own.
        self._opened: dict[Path, bool] = {}
        sys.addaudithook(self._hear)

    def files_read(self) -> list[str]:
        read = {_source_of(path).resolve() for path, reads in self._opened.copy().items() if reads}
        return sorted(str(path) for path in read if self._is_the_users(path))

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect") and isinstance(arguments[0], str | os.PathLike):
            path = Path(os.fsdecode(arguments[0])).absolute()
            writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC)
            self._opened.setdefault(path, not writes and os.path.isfile(path))  # noqa: PTH113

    def _is_the_users(self, path: Path) -> bool:
        """Libraries read files too: their own, the system's, and settings in hidden folders."""
        if any(map(path.is_relative_to, self._installed)):
            return False
        if path.is_relative_to(self._folder):
            return not any(part.startswith(".") for part in path.relative_to(self._folder).parts)
        return path.name in self._code


def _source_of(path: Path) -> Path:
    try:
        return Path(source_from_cache(str(path)))
    except ValueError:
        return path
