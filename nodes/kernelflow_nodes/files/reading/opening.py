"""What a file's first bytes say that it is, and how far a packed one may unpack."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, cast

from kernelflow.extend import FileError
from kernelflow.extend.provisional import file_digest

# A packed file may unpack to this size, or to so many times its own if that is more.
MAX_UNPACKED_MB = 200
MAX_PACKING_RATIO = 100
_GZIP = b"\x1f\x8b"
_OTHER_KINDS = {
    b"PK\x03\x04": "a workbook or a zip archive. Use the Excel Reader, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel workbook. Use the Excel Reader",
    b"PAR1\x15": "a Parquet file. Use the Parquet Reader",
    b"%PDF-": "a PDF document. Save the table as CSV",
    b"<!DOCTYPE html": "a web page. Download the file itself, or save the table as CSV",
    b"<html": "a web page. Download the file itself, or save the table as CSV",
}


def refuse_other_kinds(path: Path, reader: str) -> None:
    """Raise `FileError` if the file, whatever its name, is empty or for another reader."""
    if not path.stat().st_size:
        raise FileError(f"{path.name} is empty. Choose a file that holds a table.", "path")
    with path.open("rb") as file:
        start = file.read(100).lstrip().lower()
    for signature, kind in _OTHER_KINDS.items():
        if start.startswith(signature.lower()) and reader not in kind:
            raise FileError(f"{path.name} is {kind}.", "path")


def most_unpacked(path: Path) -> int:
    return max(MAX_UNPACKED_MB * 2**20, MAX_PACKING_RATIO * path.stat().st_size)


def too_packed(path: Path, cure: str) -> FileError:
    return FileError(
        f"{path.name} unpacks to over {MAX_UNPACKED_MB} MB, and over {MAX_PACKING_RATIO} times its "
        f"size. If it is meant to, {cure}.",
        "path",
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file's content, unzipped if need be, and the file itself, whose position is progress."""
    with path.open("rb") as file:
        # By content, since browsers unpack some downloads without renaming them.
        if not file.peek().startswith(_GZIP):
            yield file, file
            return
        _check_gzip(path, file_digest(path))
        yield cast("IO[bytes]", gzip.GzipFile(fileobj=file)), file


@lru_cache(maxsize=256)
def _check_gzip(path: Path, _content: str) -> None:
    room = most_unpacked(path)
    try:
        with gzip.open(path) as content:
            while room >= 0 and (block := content.read(2**20)):
                room -= len(block)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FileError(
            f"{path.name} is cut short or damaged ({error}). Download or copy it again.", "path"
        ) from error
    if room < 0:
        raise too_packed(path, "unpack it first")
