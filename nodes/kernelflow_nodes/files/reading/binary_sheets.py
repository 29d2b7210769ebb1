"""The error cells of .xls and .xlsb, which the library that reads them gives as empty."""

import io
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path

from kernelflow_nodes.safe_xml import parse_xml

# A cell's row and column, counted from 0.
Place = tuple[int, int]
# The kinds of record in [MS-XLSB]: BrtRowHdr, BrtCellError and BrtFmlaError, BrtBundleSh.
_ROW, _ERRORS, _SHEET = 0, (3, 11), 156


def xls_errors(path: Path, name: str) -> list[Place] | None:
    """None if the file is too damaged to tell."""
    import xlrd

    try:
        with xlrd.open_workbook(
            file_contents=path.read_bytes(), on_demand=True, ragged_rows=True, logfile=io.StringIO()
        ) as book:
            sheet = book.sheet_by_name(name)
    except Exception:  # It has no one kind for damage.
        return None
    return [
        (row, column)
        for row in range(sheet.nrows)
        for column, kind in enumerate(sheet.row_types(row))
        if kind == xlrd.XL_CELL_ERROR
    ]


def xlsb_errors(archive: zipfile.ZipFile, name: str) -> list[Place] | None:
    """Likewise."""
    row, errors = 0, []
    try:
        for kind, body in _records(archive.read(_part_of(archive, name))):
            if kind == _ROW:
                [row] = struct.unpack_from("<I", body)
            elif kind in _ERRORS:
                errors.append((row, struct.unpack_from("<I", body)[0]))
    except (LookupError, struct.error):
        return None
    return errors


def _part_of(archive: zipfile.ZipFile, name: str) -> str:
    links = parse_xml(archive.read("xl/_rels/workbook.bin.rels"))
    targets = {link.get("Id"): link.get("Target") for link in links}
    for kind, body in _records(archive.read("xl/workbook.bin")):
        if kind == _SHEET:
            # After two numbers come two texts, each behind its length: the link and the name.
            end = 12 + 2 * struct.unpack_from("<I", body, 8)[0]
            if body[end + 4 :] == name.encode("utf-16-le"):
                return f"xl/{targets[body[12:end].decode('utf-16-le')]}"
    raise KeyError(name)


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    place = 0
    while place < len(content):
        kind, place = _short_number(content, place)
        size, place = _short_number(content, place)
        yield kind, content[place : place + size]
        place += size


def _short_number(content: bytes, place: int) -> tuple[int, int]:
    """Seven bits in each byte, and the eighth says that more follow. Also where it ends."""
    number = 0
    for shift in (0, 7, 14, 21):
        byte, place = content[place], place + 1
        number |= (byte & 127) << shift
        if byte < 128:
            break
    return number, place
