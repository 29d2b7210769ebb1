"""Reading text, writing safely and fingerprinting files."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import chardet

# Left free, the detector garbles short tables; other code pages are named by the user.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def detect_encoding(content: bytes) -> str:
    """The name of the text's encoding."""
    found = chardet.detect(
        content,
        include_encodings=_ENCODINGS,
        max_bytes=max(len(content), 1),
        no_match_encoding="cp1252",
        empty_input_encoding="utf-8",
    )["encoding"]
    return found if found and found != "ascii" else "utf-8"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It becomes `path` only once whole, so a crash spares the old file."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def portable_path(text: str) -> Path:
    """A path as typed. With this, a workflow written on Windows finds its data everywhere."""
    text = text.replace("\\", "/")
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's content. An untouched file is read only once."""
    status = path.stat()
    return _digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=1024)
def _digest(path: Path, _stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
