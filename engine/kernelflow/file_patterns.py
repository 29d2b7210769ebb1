"""Paths such as `sales/*.csv`, which stand for several files."""

import fnmatch
import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path

from kernelflow.errors import FileError
from kernelflow.settings.hints import ReadsFile

# A lone character in brackets is a name, such as that of the download data[1].csv.
_WILDCARD = re.compile(r"[*?]|\[[^]/]{2,}]")
# Hidden files, among them our drafts, and the locks that Excel keeps beside an open workbook.
_PASSED_OVER = (".", "~$")


@dataclass(frozen=True)
class ReadsFiles(ReadsFile):
    """The path may be a pattern, and then all the files that match it are read."""


def fixed_part(path: Path) -> Path:
    """As much of the path as names one file or folder. What exists is never a pattern."""
    found = Path()
    for part in path.parts:
        if _WILDCARD.search(part) and not os.path.lexists(found / part):
            break
        found /= part
    return found


def is_pattern(path: Path) -> bool:
    return fixed_part(path) != path


def matching_files(path: Path) -> dict[str, Path]:
    """The files in sorted order, by their names below the fixed part. A plain path is its own."""
    folder = fixed_part(path)
    if folder == path:
        return {path.name: path}
    for pattern in _readings(path.relative_to(folder)):
        found = _found(pattern, folder)
        names = sorted({one.as_posix() for one in found if not one.name.startswith(_PASSED_OVER)})
        if files := {name: folder / name for name in names if (folder / name).is_file()}:
            return files
    return {}


def required_files(path: Path, setting: str) -> dict[str, Path]:
    """Like `matching_files`, but raises `FileError` if there are none."""
    if files := matching_files(path):
        return files
    raise FileError(
        f"No file matches {path}. Check the folder and the pattern; in a workflow file they are "
        "relative to that file.",
        setting,
    )


def searched_folders(pattern: Path) -> set[Path]:
    """Those in which a new file or folder could add to what the pattern matches."""
    top = fixed_part(pattern)
    below = pattern.relative_to(top)
    steps = [one for one in (below, *below.parents) if one != below or one.name == "**"]
    found = (top / name for step in steps for one in _readings(step) for name in _found(one, top))
    return {top, *filter(Path.is_dir, found)}


def would_match(pattern: Path, file: Path) -> bool:
    """Whether the pattern takes in this file, once it has been written."""
    folder = fixed_part(pattern)
    real_folder, real_file = (Path(os.path.realpath(one)) for one in (folder, file))
    if folder == pattern or not real_file.is_relative_to(real_folder):
        return False
    names = real_file.relative_to(real_folder).parts
    readings = _readings(pattern.relative_to(folder))
    is_seen = not any(name.startswith(_PASSED_OVER) for name in names)
    return is_seen and any(_fits(Path(one).parts, names) for one in readings)


def _found(pattern: str, folder: Path) -> list[Path]:
    # Unlike Path.glob, this passes over hidden folders.
    return list(map(Path, glob.glob(pattern, root_dir=folder, recursive=True)))  # noqa: PTH207


def _readings(pattern: Path) -> list[str]:
    """Brackets are first taken as part of a name, and only then as a choice of characters."""
    return list(dict.fromkeys([str(pattern).replace("[", "[[]"), str(pattern)]))


def _fits(parts: tuple[str, ...], names: tuple[str, ...]) -> bool:
    if not parts or not names:
        return not parts and not names
    if parts[0] == "**":
        return len(parts) == 1 or _fits(parts[1:], names) or _fits(parts, names[1:])
    return fnmatch.fnmatch(names[0], parts[0]) and _fits(parts[1:], names[1:])
