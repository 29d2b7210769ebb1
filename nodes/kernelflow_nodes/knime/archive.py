"""A KNIME workflow's files, in a zip or in a folder. Nothing is ever unpacked by its own name."""

import io
import os
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from kernelflow.errors import cause_and_cure
from kernelflow_nodes.knime.config import Config, parse_config
from kernelflow_nodes.knime.errors import ArchiveError, UnsupportedError
from kernelflow_nodes.safe_xml import UnsafeXmlError, XmlError

WORKFLOW_FILE = "workflow.knime"
MB = 2**20
MAX_FILES = 100_000
MAX_BYTES = 4096 * MB
MAX_DATA_BYTES = 512 * MB
MAX_XML_BYTES = 32 * MB
MAX_ALL_XML_BYTES = 256 * MB
# What zipfile raises for content that is damaged, encrypted or packed in a way it does not know.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class _File(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]


class Archive:
    """Names have forward slashes, and start at the top of the zip or folder."""

    def __init__(self, files: dict[str, _File], outer: "Archive | None" = None) -> None:
        self._files = files
        # The limit for all XML holds for the outermost archive, with those within it.
        self._outermost = outer or self
        self._xml_bytes = 0

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def top_folder(self) -> str:
        """The folder of the outermost workflow."""
        found = [name for name in self if posixpath.basename(name) == WORKFLOW_FILE]
        if not found:
            raise ArchiveError(f"It holds no {WORKFLOW_FILE}. Export a workflow from KNIME.")
        return posixpath.dirname(min(found, key=lambda name: (name.count("/"), len(name), name)))

    def read(self, name: str) -> bytes:
        """Raises `UnsupportedError` for a file that is absent, damaged or too large."""
        if name not in self:
            raise UnsupportedError(f"The archive lacks {name}.")
        size, open_file = self._files[name]
        if size > MAX_DATA_BYTES:
            raise UnsupportedError(f"{name} is larger than {MAX_DATA_BYTES // MB} MB.")
        try:
            with open_file() as file:
                return file.read(size)
        except _DAMAGE as error:
            raise UnsupportedError(f"{name} is damaged ({error}).") from error

    def config(self, name: str) -> Config:
        size = self._files[name].size if name in self else 0
        self._outermost._xml_bytes += size
        if size > MAX_XML_BYTES or self._outermost._xml_bytes > MAX_ALL_XML_BYTES:
            raise ArchiveError(
                f"{name} exceeds the limit for settings: {MAX_XML_BYTES // MB} MB a file, and "
                f"{MAX_ALL_XML_BYTES // MB} MB in all. Export a part of the workflow."
            )
        try:
            return parse_config(self.read(name))
        except UnsafeXmlError as error:
            raise ArchiveError(f"{name} {error}. KNIME writes no such file.") from error
        except XmlError as error:
            raise UnsupportedError(f"{name} {error}.") from error

    def inner(self, name: str) -> "Archive":
        """A zip within this archive."""
        try:
            return Archive(_zipped_files(zipfile.ZipFile(io.BytesIO(self.read(name)))), self)
        except _DAMAGE as error:
            raise UnsupportedError(f"{name} is damaged ({error}).") from error


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with ExitStack() as stack:
        try:
            if path.is_dir():
                files = _folder_files(path)
            else:
                files = _zipped_files(stack.enter_context(zipfile.ZipFile(path)))
        except OSError as error:
            raise ArchiveError(f"Cannot open it: {cause_and_cure(error)}") from error
        except _DAMAGE as error:
            raise ArchiveError(
                "This is not a KNIME workflow, or it is damaged. In KNIME, export the workflow "
                "as a .knwf file."
            ) from error
        yield Archive(files)


def member(folder: str, name: str) -> str:
    """The name of a file within `folder`. Raises `ArchiveError` if it would lie outside."""
    if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
        raise ArchiveError(f"The name '{name}' leads out of the workflow. KNIME writes none such.")
    return posixpath.normpath(posixpath.join(folder, name.replace("\\", "/")))


def _zipped_files(zipped: zipfile.ZipFile) -> dict[str, _File]:
    entries = zipped.infolist()
    _check_count(len(entries))
    if sum(entry.file_size for entry in entries) > MAX_BYTES:
        raise ArchiveError(
            f"It unpacks to more than {MAX_BYTES // MB:,} MB. In KNIME, export it again with "
            "'Reset workflow before export'."
        )
    # zipfile would unpack any other method's data all at once, however much that is.
    if any(one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for one in entries):
        raise zipfile.BadZipFile("it is not packed by deflate")
    return {
        member("", entry.filename): _File(entry.file_size, partial(zipped.open, entry))
        for entry in entries
        if not entry.is_dir()
    }


def _folder_files(top: Path) -> dict[str, _File]:
    files: dict[str, _File] = {}
    for folder, _, names in os.walk(top):
        _check_count(len(files) + len(names))
        # A link could lead to any file of the user's.
        for path in (Path(folder, name) for name in names):
            if path.is_file() and not path.is_symlink():
                name = path.relative_to(top).as_posix()
                files[name] = _File(path.stat().st_size, partial(_opened, path))
    return files


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def _check_count(count: int) -> None:
    if count > MAX_FILES:
        raise ArchiveError(f"It holds more than {MAX_FILES:,} files. Export a single workflow.")
