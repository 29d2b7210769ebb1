"""Finding the files that a workflow reads, and naming those of the imported workflow."""

import posixpath
import re
import shutil
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import unquote

from kernelflow_nodes.knime.archive import Archive
from kernelflow_nodes.knime.config import Config
from kernelflow_nodes.knime.errors import UnsupportedError

# The folder for placeholders' settings that are too long for the workflow file.
ORIGINALS = "original"
# A workflow is not trusted to name any other file outside the folder that it came in.
_DATA_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".xls", ".xlsx", ".xlsm", ".parquet", ".pmml")
_RELATIVE_TO = {"knime.workflow": "", "knime.workflow.data": "data"}
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
_LONGEST_NAME = 55


@dataclass(frozen=True)
class Location:
    """Where a node's file was for its author. An address is never fetched."""

    path: str
    # Whether `path` starts at the workflow's own folder.
    is_relative: bool = False

    @classmethod
    def from_url(cls, url: str) -> "Location":
        url = url.replace("\\", "/")
        if match := re.fullmatch(r"knime://knime\.workflow/(.*)", url):
            return cls(unquote(match[1]), is_relative=True)
        return cls(unquote(url.partition("?")[0]) if re.match(r"\w\w+:", url) else url)

    @classmethod
    def chosen_in(cls, settings: Config) -> "Location":
        """From the file chooser that all nodes since KNIME 4.3 have, wherever it is kept."""
        for _, part in settings.walk():
            if "file_system_type" in part and (path := part.text("path", "").replace("\\", "/")):
                base = _RELATIVE_TO.get(part.text("file_system_specifier", ""))
                if part.get("file_system_type") == "RELATIVE" and base is not None:
                    return cls(posixpath.join(base, path), is_relative=True)
                return cls.from_url(path)
        raise UnsupportedError("No file is chosen in it.")

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


class DataFiles:
    """Paths come as they are written in the imported workflow, which is in `folder`."""

    def __init__(self, archive: Archive, source: Path, folder: Path) -> None:
        self.archive = archive
        self.folder = folder
        self._top = archive.top_folder()
        self._source = source.resolve()
        self._paths: dict[object, str] = {}
        self._taken: set[str] = set()

    def path_for(self, subfolder: str, name: str, owner: object) -> str:
        """A path inside the folder that `owner` has to itself, whatever `name` holds."""
        if (subfolder, owner) not in self._paths:
            stem, dot, suffixes = _portable(name).partition(".")
            paths = (f"{subfolder}/{stem}{f'_{n}' * (n > 1)}{dot}{suffixes}" for n in count(1))
            path = next(path for path in paths if path.casefold() not in self._taken)
            self._taken.add(path.casefold())
            self._paths[subfolder, owner] = path
        return self._paths[subfolder, owner]

    def to_write(self, path: str) -> Path:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / path

    def fetch(self, location: Location) -> tuple[str, str] | None:
        """Copy the file in, if it can be found. Returns its new path, and where it was."""
        for found in self._candidates(location):
            if isinstance(found, str) and found in self.archive:
                path = self.path_for("data", location.name, found)
                self.to_write(path).write_bytes(self.archive.read(found))
                return path, "the archive"
            if isinstance(found, Path) and (file := self._permitted(found)):
                path = self.path_for("data", location.name, file)
                shutil.copyfile(file, self.to_write(path))
                return path, str(file)
        return None

    def _candidates(self, location: Location) -> Iterator[str | Path]:
        """Names in the archive and paths on disk, the likeliest first."""
        # Read as Windows would, so that no drive or server is taken for a folder's name.
        path = PureWindowsPath(location.path)
        parts = [part for part in path.parts if part != ".." and not PureWindowsPath(part).anchor]
        if location.is_relative and not path.anchor:
            yield posixpath.normpath(posixpath.join(self._top, location.path))
            # A zip stands where its workflow's folder was.
            own_folder = self._source / self._top if self._source.is_dir() else self._source
            yield Path(posixpath.normpath(posixpath.join(own_folder.as_posix(), location.path)))
        beside = [self._source.parent, self._source.parent / "data"]
        for start in range(max(len(parts) - 3, 0), len(parts)):
            yield beside[0].joinpath(*parts[start:])
        name = _folded(location.name)
        for folder in beside:
            yield from (one for one in sorted(folder.glob("*")) if _folded(one.name) == name)
        yield from (one for one in self.archive if _folded(posixpath.basename(one)) == name)

    def _permitted(self, path: Path) -> Path | None:
        try:
            file = path.resolve()
            if not file.is_file():
                return None
        except (OSError, ValueError, RuntimeError):
            return None
        if file.is_relative_to(self._source.parent):
            hidden = any(part[0] == "." for part in file.relative_to(self._source.parent).parts)
            return None if hidden else file
        return file if file.name.lower().endswith(_DATA_SUFFIXES) else None


def _portable(name: str) -> str:
    """A name that Windows, macOS and Linux can all hold, and that has no variable in it."""
    name = re.sub(r"[^\w .()+,-]", "_", unicodedata.normalize("NFC", name))
    name = name.strip(" .")[-_LONGEST_NAME:].lstrip(" .") or "file"
    return f"_{name}" if _RESERVED_ON_WINDOWS.match(name) else name


def _folded(name: str) -> str:
    """macOS writes é as e and an accent."""
    return unicodedata.normalize("NFC", name).casefold()
