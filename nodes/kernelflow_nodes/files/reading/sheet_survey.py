"""A look at a workbook's own XML, for two things that the library which reads it leaves out.

It holds every cell between A1 and the last value in memory, however far out that is. And it gives
an error such as #DIV/0! as an empty cell.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from kernelflow.extend import FileError, counted, listing
from kernelflow_nodes.files.reading.unpacking import most_unpacked, too_packed
from kernelflow_nodes.safe_xml import XmlError, parse_xml

# A sheet may span this many cells, or so many times those with a value if that is more.
MAX_SPANNED_CELLS = 5_000_000
MAX_SPARSENESS = 10
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, XmlError)

_CELL = rb'<c r="([A-Z]{1,3})([0-9]{1,8})"'
_FILLED = re.compile(_CELL + rb"[^<>/]*+><(?!/)")
_ERROR = re.compile(_CELL + rb'[^<>]* t="e"')
_UNCOMPUTED = re.compile(
    _CELL + rb'(?![^<>]* t=")[^<>/]*+><f[^<]*+(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)
_ODS_TAG = re.compile(r"<table:(table|table-row|(?:covered-)?table-cell)(?=[ />])([^>]*)>")


def check_workbook(path: Path) -> None:
    """Raise `FileError` if merely opening it would take too much memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > most_unpacked(path):
            raise too_packed(path, "save the sheet as CSV")
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as content:
                _check_opendocument(content)


def survey_sheet(path: Path, name: str) -> list[str]:
    """For .xlsx: warnings of cells without a value. Raises `FileError` if one lies too far out."""
    filled = last_row = 0
    letters: set[bytes] = set()
    errors, uncomputed = [], []
    for block in _blocks(path, name):
        if cells := _FILLED.findall(block):
            filled += len(cells)
            last_row = max(last_row, int(cells[-1][1]))
            letters.update(column for column, _ in cells)
        errors += _ERROR.findall(block) if b't="e"' in block else []
        uncomputed += _UNCOMPUTED.findall(block) if b"<f" in block else []
    _check_span(name, filled, last_row, max(map(_column_number, letters), default=0))
    return [
        f"{counted(len(cells), 'cell')} with {what} became missing: "
        f"{listing(b''.join(cell).decode() for cell in cells)}. {cure}"
        for cells, what, cure in [
            (errors, "an error such as #DIV/0!", "Correct or clear such cells."),
            (uncomputed, "a formula but no result", "Open and save the file in a spreadsheet."),
        ]
        if cells
    ]


def column_letters(number: int) -> str:
    """'A' for 1, 'AA' for 27."""
    return column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def _check_span(name: str, filled: int, last_row: int, last_column: int) -> None:
    if last_row * last_column > max(MAX_SPANNED_CELLS, MAX_SPARSENESS * filled):
        raise FileError(
            f"Sheet '{name}' has only {counted(filled, 'value')}, but they reach row {last_row:,} "
            f"and column {column_letters(last_column)}. Delete the stray cells far from the table.",
            "path",
        )


def _check_opendocument(content: IO[bytes]) -> None:
    """All its sheets are read at once. A row or cell has no address, and may stand for many."""
    name = ""
    filled = row = column = last_row = last_column = 0
    for block in _cut_after(b">", content):
        for tag, attributes in _ODS_TAG.findall(block.decode(errors="replace")):
            given = dict(re.findall(r'table:([-\w]+)="([^"]*)"', attributes))
            if tag == "table":
                _check_span(name, filled, last_row, last_column)
                name, filled, row, last_row, last_column = given.get("name", ""), 0, 0, 0, 0
            elif tag == "table-row":
                row, column = row + int(given.get("number-rows-repeated", 1)), 0
            else:
                column += int(given.get("number-columns-repeated", 1))
                if "value-type" in attributes:
                    filled, last_row, last_column = filled + 1, row, max(last_column, column)
    _check_span(name, filled, last_row, last_column)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _blocks(path: Path, name: str) -> Iterator[bytes]:
    """The sheet's XML, cut between rows. Nothing if the workbook is of another format."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if part := _part_of(archive, name):
            with archive.open(part) as content:
                yield from _cut_after(b"</row>", content)


def _cut_after(end: bytes, content: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while block := content.read(2**22):
        whole, found, rest = (rest + block).rpartition(end)
        yield whole + found


def _part_of(archive: zipfile.ZipFile, name: str) -> str | None:
    try:
        sheets = parse_xml(archive.read("xl/workbook.xml")).iter("sheet")
        links = parse_xml(archive.read("xl/_rels/workbook.xml.rels"))
    except KeyError:
        return None
    own = [sheet.attrib for sheet in sheets if sheet.get("name") == name]
    ids = {value for attributes in own for key, value in attributes.items() if key.endswith("}id")}
    targets = (link.get("Target", "") for link in links if link.get("Id") in ids)
    parts = (target[1:] if target.startswith("/") else f"xl/{target}" for target in targets)
    return next((part for part in parts if part in archive.namelist()), None)
