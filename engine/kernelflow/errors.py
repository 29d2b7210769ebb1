"""What can go wrong, and how it is worded."""

import difflib
import errno
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

SHOWN_NAMES = 12
_CURES = {
    errno.ENOSPC: "Free some space, or choose another folder.",
    errno.EROFS: "Choose another folder.",
    errno.EACCES: "Check its permissions, and close it in other programs.",
    errno.EISDIR: "Add the file's name to the path.",
    errno.ESPIPE: "Name a file instead.",
    **dict.fromkeys((errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG), "Check the path."),
}


@dataclass(frozen=True)
class Problem:
    """One fault in a workflow, and where to mend it."""

    message: str
    file: Path | None = None
    line: int | None = None
    node: str | None = None
    setting: tuple[str, ...] = ()
    # A missing data file leaves the workflow itself sound, so its other branches may still run.
    fatal: bool = True
    cause: Exception | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        node = f"node '{self.node}'" if self.node is not None else ""
        return ": ".join(part for part in (place, node, self.message) if part)


class WorkflowError(Exception):
    """The workflow, or the way it was called, is invalid. `problems` lists every fault found."""

    problems: tuple[Problem, ...]

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = tuple(problems)


class NodeError(Exception):
    """A node cannot do its job. Give the cause and the cure; the engine adds file, line and node.

    `setting` names the setting to change, with dots to go deeper, if there is one.
    """

    def __init__(self, message: str, setting: str | None = None) -> None:
        super().__init__(message)
        self.setting = setting


class FileError(NodeError):
    """A file that a node reads is missing or unreadable."""


class CodeError(NodeError):
    """A fault in a setting that holds code. Its editor marks the `line`, which counts from 1."""

    def __init__(self, message: str, setting: str | None = None, line: int | None = None) -> None:
        super().__init__(f"Line {line}: {message}" if line else message, setting)
        self.line = line


class Cancelled(BaseException):
    """The user stopped the run. Not an `Exception`, so that no node swallows it by accident."""


def cause_and_cure(error: Exception) -> str:
    """Why a file could not be read or written, in whole sentences."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    return f"{error.strerror}. {_CURES.get(error.errno or 0, '')}".strip()


def listing(names: Iterable[object]) -> str:
    """Quote names for a message, counting those that do not fit."""
    quoted = [f"'{name}'" for name in names]
    hidden = len(quoted) - SHOWN_NAMES
    return ", ".join(quoted[:SHOWN_NAMES]) + (f" and {hidden:,} more" if hidden > 0 else "")


def counted(count: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, or else all of them."""
    names = list(known)
    folded = {candidate.casefold(): candidate for candidate in names}
    if close := difflib.get_close_matches(str(name).casefold(), folded, n=1):
        return f"Did you mean '{folded[close[0]]}'?"
    return f"Choose from {listing(names)}." if names else "There are none to choose from."
