"""The bytes in which KNIME stores a table's rows."""

import gzip
import io
import re
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

import pyarrow as pa

from kernelflow_nodes.knime.archive import MAX_DATA_BYTES, MB
from kernelflow_nodes.knime.errors import UnsupportedError

MAX_CELLS = 20_000_000
DAMAGED = "The stored table is damaged."
# For a cell of a type that we cannot read. Java's own serialization is never interpreted.
UNREADABLE = object()
_SNAPPY, _SNAPPY_HEADER = b"\x82SNAPPY", 16
# Snappy cannot pack anything to less than this part of its size.
_SNAPPY_RATIO = 32
_MISSING, _FIRST_CLASS, _END_OF_ROW = 0x80, 0x82, b"\x83"
# A row id or a cell ends with `a`, and `b` escapes the next byte.
_BLOCK = re.compile(rb"((?:[^ab]++|b.)*+)a", re.DOTALL)
_ESCAPED = re.compile(rb"b(.)", re.DOTALL)


def _text(content: bytes) -> str:
    """Java's UTF-8, after its length. The largest length announces a longer one."""
    content = content[10:] if content[:2] == b"\xff\xff" else content[2:]
    if content.isascii():
        return content.decode()
    halves = content.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _number(layout: str) -> Callable[[bytes], Any]:
    unpack = struct.Struct(layout).unpack
    return lambda content: unpack(content)[0]


_DECODERS: dict[str, Callable[[bytes], Any]] = {
    "DoubleCell": _number(">d"),
    "IntCell": _number(">i"),
    "LongCell": _number(">q"),
    "BooleanCell": _number(">?"),
    "StringCell": _text,
    "MissingCell": lambda _: None,
}


def read_rows(
    content: bytes, classes: Sequence[str], width: int, has_ids: bool
) -> tuple[list[str], list[list[Any]]]:
    """The row ids, and each column's cells. `classes` are the short names of the cells' types."""
    decoders = {_FIRST_CLASS + index: _DECODERS.get(name) for index, name in enumerate(classes)}
    decoders[_MISSING] = _DECODERS["MissingCell"]
    ids: list[str] = []
    columns: list[list[Any]] = [[] for _ in range(width)]
    # About how many blocks there are shows at once, and exactly only in the end.
    check_cells(content.count(b"a") - content.count(b"ba"))
    try:
        stream = _Blocks(content)
        for row in count(1):
            if stream.ended:
                break
            check_cells(row * (width + 1))
            if has_ids:
                ids.append(_text(stream.next()))
            for cells in columns:
                block = stream.next()
                decode = decoders.get(block[0])
                cells.append(decode(block[1:]) if decode else UNREADABLE)
            stream.end_row()
    except (ValueError, IndexError, EOFError, struct.error) as error:
        raise UnsupportedError(DAMAGED) from error
    return ids, columns


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UnsupportedError(f"The stored table has more than {MAX_CELLS:,} cells.")


class _Blocks:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._position = 0

    @property
    def ended(self) -> bool:
        return self._position >= len(self._content)

    def next(self) -> bytes:
        match = _BLOCK.match(self._content, self._position)
        if match is None:
            raise EOFError
        self._position = match.end()
        return _ESCAPED.sub(rb"\1", match[1]) if b"b" in match[1] else match[1]

    def end_row(self) -> None:
        if not self._content.startswith(_END_OF_ROW, self._position):
            raise ValueError
        self._position += 1


def unpacked(stored: bytes) -> bytes:
    """Its size is known, and checked, before any of it is kept."""
    try:
        if stored.startswith(_SNAPPY):
            _check_size(sum(size for _, size in _snappy_blocks(stored)))
            blocks = _snappy_blocks(stored)
            return b"".join(pa.decompress(*block, "snappy", asbytes=True) for block in blocks)
        if stored.startswith(b"\x1f\x8b"):
            _check_size(gzip.GzipFile(fileobj=io.BytesIO(stored)).seek(MAX_DATA_BYTES + 1))
            return gzip.decompress(stored)
    except (ValueError, EOFError, OSError, zlib.error) as error:
        raise UnsupportedError(DAMAGED) from error
    return stored


def _snappy_blocks(stored: bytes) -> Iterator[tuple[bytes, int]]:
    """Each with its unpacked size."""
    position = _SNAPPY_HEADER
    while position < len(stored):
        length = int.from_bytes(stored[position : position + 4])
        block = stored[position + 4 : position + 4 + length]
        position += 4 + length
        if (size := _leading_number(block)) > _SNAPPY_RATIO * len(block):
            raise ValueError
        yield block, size


def _leading_number(block: bytes) -> int:
    """A Snappy block starts with its unpacked size, seven bits to a byte."""
    number = 0
    for place, byte in enumerate(block[:5]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number
    raise ValueError


def _check_size(size: int) -> None:
    if size > MAX_DATA_BYTES:
        raise UnsupportedError(f"The stored table is larger than {MAX_DATA_BYTES // MB} MB.")
