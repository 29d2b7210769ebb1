"""Turning bytes into text."""

import codecs
import io
from typing import IO

# Left free, the detector garbles short tables, and without a mark it gets UTF-16's byte order
# wrong. Those encodings are named by the user.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_SAMPLE_BYTES, _LONGEST_LINE = 2**22, 2**20


def open_text(
    content: IO[bytes], encoding: str | None = None, errors: str = "strict"
) -> io.TextIOWrapper:
    """The text, with its line ends as they are. Its `encoding` tells which was used."""
    import chardet

    sample = b"" if encoding else content.read(_SAMPLE_BYTES) + content.readline(_LONGEST_LINE)
    content.seek(0)
    # ASCII says nothing of the encoding.
    if not sample.isascii():
        encoding = chardet.detect(
            sample, include_encodings=_ENCODINGS, max_bytes=len(sample), no_match_encoding="cp1252"
        )["encoding"]
    name = codecs.lookup(encoding or "utf-8").name
    # This flavour of UTF-8 also reads past a byte order mark.
    return io.TextIOWrapper(content, "utf-8-sig" if name == "utf-8" else name, errors, newline="")


def decoded(content: bytes, errors: str = "strict") -> str:
    return open_text(io.BytesIO(content), errors=errors).read()
