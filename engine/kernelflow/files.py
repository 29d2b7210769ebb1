"""Writing files safely, and fingerprinting them."""

import errno
import hashlib
import os
import re
import secrets
import shutil
import stat
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

# The files that are being written now, on any thread.
_drafts: set[Path] = set()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It becomes `path` only once whole, so a crash spares the old file."""
    target = path.resolve()
    # It keeps the suffix, which tells some libraries the format.
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name[-70:]}")
    _drafts.add(draft)
    try:
        if target.exists():
            # Renaming the draft would replace a device or a read-only file without a word.
            if not _regular_status(target).st_mode & stat.S_IWUSR:
                raise PermissionError(errno.EACCES, "The file is read-only")
        elif not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
        _drafts.discard(draft)


def remove_drafts() -> None:
    """For a process that ends without waiting for its threads, which would have done so."""
    for draft in _drafts.copy():
        with suppress(OSError):
            draft.unlink()


def _regular_status(path: Path) -> os.stat_result:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, "It is a folder, not a file", str(path))
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.ESPIPE, "It is a pipe or a device, not a file", str(path))
    return status


def file_identity(path: Path) -> Hashable:
    """The same for all names of a file: through links, and in any case where case is ignored."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return Path(os.path.realpath(path))


def is_garbled(path: str) -> bool:
    """Whether it has control characters, as "data\\train.csv" has when YAML has read it."""
    return re.search(r"[\x00-\x1f\x85]", path) is not None


def portable_path(text: str) -> Path:
    """A path as typed. With this, a workflow written on Windows finds its data everywhere."""
    text = text.replace("\\", "/")
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's content. An untouched file is read only once."""
    status = _regular_status(path)
    return _digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=1024)
def _digest(path: Path, _stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
