"""Telling from a file's start that it is meant for another reader, or for none."""

import re
from pathlib import Path

from kernelflow.extend import FileError

START_LENGTH = 4096
_ROW_OF_PAIRS = r"[-+]?[0-9.]+( qid:\d+)?( \d+:[-+0-9.e]+)+ *(#.*)?\r?\n"
# No text table starts like these.
_SIGNATURES = {
    r"PK\x03\x04": "a workbook or a zip archive. Use the Excel Reader, or unpack it",
    r"\xd0\xcf\x11\xe0": "an Excel workbook. Use the Excel Reader",
    r"PAR1\x15": "a Parquet file. Use the Parquet Reader",
    r"(?s:.{257})ustar[\x00 ][0 ][0\x00]": "a tar archive. Unpack it, and choose the table",
    r"%PDF-": "a PDF document. Save the table as CSV",
    r"(?s)\s*<\?xml.*(<Workbook|:Workbook).*urn:schemas-microsoft-com:office:spreadsheet": (
        "a workbook in Excel 2003's XML format. Open it in a spreadsheet, and save it as .xlsx"
    ),
    r"(?i)\s*<(!DOCTYPE html|html|table[ >])": (
        "a web page. Download the file itself, or save the table as CSV"
    ),
    r"\s*<\?xml": "XML. Open it in a spreadsheet, and save the table as CSV",
}
# A text table might, if rarely.
_LIKENESSES = {
    r"(?i)(\s|%.*)*+@relation\s": "in Weka's ARFF format. Use the ARFF Reader",
    r'[\s\[]*+\{\s*+"[^"\n]*"\s*:|\s*+\[ *+([\[\r\n]|[^]\n]*+\]\s*\Z|[^]\n]*,[^]\n]*\]\r?\n\[)': (
        "JSON or JSON Lines. Use the JSON Reader"
    ),
    r"(?s)\s*<(!--|[\w:]+(\s[^<>]*)?>\s*<).*(</|/>)": (
        "XML. Open it in a spreadsheet, and save the table as CSV"
    ),
    rf"(?=(?s:.*?) [0-9]:[-0-9.e]+ \d+:)(#.*\n)*+({_ROW_OF_PAIRS}){{3}}": (
        "in LIBSVM's format. Use the LIBSVM Reader"
    ),
}


def refuse_other_kinds(path: Path, reader: str) -> None:
    """Raise `FileError` if the file, whatever its name, is empty or for another reader."""
    with path.open("rb") as file:
        refuse_start(file.read(START_LENGTH).decode("latin-1"), path, reader)


def refuse_start(start: str, path: Path, reader: str, *, likenesses: bool = True) -> None:
    """The same, given how its content starts."""
    if not start:
        raise FileError(f"{path.name} is empty. Choose a file that holds a table.", "path")
    start = start[:START_LENGTH].removeprefix("\xef\xbb\xbf")
    for sign, kind in (_SIGNATURES | _LIKENESSES if likenesses else _SIGNATURES).items():
        if re.match(sign, start) and reader not in kind:
            doubt = sign in _LIKENESSES and reader == "CSV Reader"
            cure = " If it is a table of delimited text after all, set 'skip_lines: 0'." * doubt
            raise FileError(f"{path.name} is {kind}.{cure}", "path")
