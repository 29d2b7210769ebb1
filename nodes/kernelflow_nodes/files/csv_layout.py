"""Everything about a CSV file that its first rows tell."""

import codecs
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from kernelflow.extend import FileError
from kernelflow.files import detect_encoding, file_digest
from kernelflow_nodes.files.csv_dialect import Dialect, detect_dialect, excel_delimiter, open_bytes
from kernelflow_nodes.files.table_layout import SAMPLE_CELLS, Choices, TableLayout, find_table

SAMPLE_BYTES = 2**22


@dataclass(frozen=True)
class CsvChoices(Choices):
    delimiter: str | None
    quote: str
    comment: str
    encoding: str | None


@dataclass(frozen=True)
class Layout(TableLayout):
    encoding: str
    dialect: Dialect


def detect_layout(path: Path, choices: CsvChoices) -> Layout:
    return _detect(path, choices, file_digest(path))


@lru_cache(maxsize=256)
def _detect(path: Path, choices: CsvChoices, _content: str) -> Layout:
    text, encoding = _read_sample(path, choices.encoding)
    dialect = detect_dialect(text, choices.delimiter, choices.quote, choices.comment)
    rows = dialect.sample(text, SAMPLE_CELLS)[1 if excel_delimiter(text) else 0 :]
    table = find_table(rows, choices, path.name, dialect.delimiter)
    return Layout(**vars(table), encoding=encoding, dialect=dialect)


def _read_sample(path: Path, chosen: str | None) -> tuple[str, str]:
    with open_bytes(path) as (content, _):
        sample = content.read(SAMPLE_BYTES)
    encoding = chosen or detect_encoding(sample)
    # This flavour of UTF-8 also reads past a byte order mark.
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    text = sample.decode(encoding, errors="replace")
    if "\0" in text:
        raise FileError(
            f"{path.name} is not a text file. Save it as CSV or, if it is text, set 'encoding'.",
            "path",
        )
    if len(sample) == SAMPLE_BYTES:
        text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1] or text
    return text, encoding
