"""Opening a file of text for a reader, and saying where its encoding is in doubt."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kernelflow.extend import FileError
from kernelflow.extend.provisional import open_text
from kernelflow_nodes.files.reading.formats import START_LENGTH, refuse_start
from kernelflow_nodes.files.reading.unpacking import open_bytes

_CURE = "Set 'encoding' to the one it was saved in, such as windows-1252 or windows-1250"


@contextmanager
def open_text_file(
    path: Path, encoding: str | None
) -> Iterator[tuple[io.TextIOWrapper, Callable[[], float]]]:
    """The file's text, and a way to ask what share of it has been read."""
    with open_bytes(path) as (content, share_read), open_text(content, encoding) as text:
        try:
            yield text, share_read
        except UnicodeError as error:
            place = getattr(error, "start", 0)
            near = getattr(error, "object", b"")[max(place - 20, 0) : place + 20]
            raise FileError(
                f"{path.name} has bytes that are not {encoding_name(text.encoding)} text, in "
                f"{repr(near)[1:]}. {_CURE}; or, if it is not a text file, save it as one.",
                "encoding",
            ) from error


def check_start(path: Path, encoding: str | None, reader: str, *, likenesses: bool = True) -> None:
    """Raise `FileError` if the file is empty, no text, or for another reader."""
    with open_bytes(path) as (content, _):
        start = content.read(START_LENGTH)
    refuse_start(start.decode("latin-1"), path, reader, likenesses=False)
    # Half a character at the end must not count.
    with open_bytes(path) as (content, _), open_text(content, encoding, "replace") as text:
        first = text.read(START_LENGTH)
    refuse_zero_bytes(first, path)
    refuse_start(first, path, reader, likenesses=likenesses)


def refuse_zero_bytes(text: str, path: Path) -> None:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(
            f"{path.name} is not a text file, or is damaged: line {line} has a zero byte. Save it "
            "as text or, if it is UTF-16 without a byte order mark, set 'encoding' to utf-16-le.",
            "path",
        )


def encoding_name(encoding: str) -> str:
    return encoding.lower().removesuffix("-sig").replace("cp1252", "windows-1252")


def encoding_notes(text: str, used: str, chosen: str | None) -> list[str]:
    """Any bytes pass for Windows-1252, so only a person can tell whether they are."""
    if chosen or used != "cp1252":
        return []
    odd = re.search(r"[^\x00-\x7f]", text)
    near = text[max(odd.start() - 20, 0) : odd.end() + 20] if odd else ""
    word = next((word for word in re.split(r'[ \t\r\n,;|"]', near) if not word.isascii()), "")
    return [f"The file is not UTF-8. It was read as Windows-1252, which gives '{word}'. {_CURE}."]
