"""A packed file's content, and how far it may unpack."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from kernelflow.extend import FileError, counted, listing
from kernelflow.extend.provisional import file_digest

PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
# A packed file may unpack to this size, or to so many times its own if that is more.
MAX_UNPACKED_MB = 200
MAX_PACKING_RATIO = 100
# Folders, and what macOS and Windows put beside a file.
_EXTRA = re.compile(r"/$|(^|/)(__MACOSX/|\._[^/]*$|(\.DS_Store|Thumbs\.db|desktop\.ini)$)")
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def most_unpacked(path: Path) -> int:
    return max(MAX_UNPACKED_MB * 2**20, MAX_PACKING_RATIO * path.stat().st_size)


def too_packed(path: Path, cure: str) -> FileError:
    return FileError(
        f"{path.name} unpacks to over {MAX_UNPACKED_MB} MB, and over {MAX_PACKING_RATIO} times its "
        f"size. If it is meant to, {cure}.",
        "path",
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    """The file's content, unpacked if need be, and a way to ask what share of it has been read."""
    size = max(path.stat().st_size, 1)
    with path.open("rb") as file:
        # By content, since browsers unpack some downloads without renaming them.
        start = file.peek()
        unpack = next((one for sign, one in _UNPACKERS.items() if re.match(sign, start)), None)
        if unpack:
            _check_packed(path, unpack, file_digest(path))
        yield unpack(file) if unpack else file, lambda: file.tell() / size


def _only_member(file: IO[bytes]) -> IO[bytes]:
    archive, name = zipfile.ZipFile(file), Path(file.name).name
    members = [one for one in archive.namelist() if not _EXTRA.search(one)]
    if _WORKBOOK_PARTS.intersection(members):
        raise FileError(f"{name} is a workbook. Use the Excel Reader.", "path")
    if len(members) != 1:
        raise FileError(
            f"{name} holds {counted(len(members), 'file')}{': ' * bool(members)}"
            f"{listing(members)}. Unpack it, and choose the table.",
            "path",
        )
    try:
        return archive.open(members[0])
    except RuntimeError as error:
        message = f"{name} has a password, or is packed in an unusual way. Unpack it first."
        raise FileError(message, "path") from error


_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"PK(\x03\x04|\x05\x06)": _only_member,
}


@lru_cache(maxsize=256)
def _check_packed(path: Path, unpack: Callable[[IO[bytes]], Any], _content: str) -> None:
    room = most_unpacked(path)
    try:
        with path.open("rb") as file, unpack(file) as content:
            while room >= 0 and (block := content.read(2**20)):
                room -= len(block)
    except _DAMAGE as error:
        raise FileError(
            f"{path.name} is cut short or damaged ({error}). Download or copy it again.", "path"
        ) from error
    if room < 0:
        raise too_packed(path, "unpack it first")
