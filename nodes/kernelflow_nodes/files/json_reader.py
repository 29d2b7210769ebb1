"""The JSON Reader node."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import Field

from kernelflow.extend import (
    Advanced,
    Automatic,
    Context,
    FileError,
    NodeInfo,
    Schema,
    Table,
)
from kernelflow.extend.provisional import ReadsFiles, file_digest
from kernelflow_nodes.cells_by_type import Cells, table_as_read
from kernelflow_nodes.files.reading.json_file import (
    Number,
    Record,
    as_json,
    flattened,
    parse_records,
    unique_keys,
)
from kernelflow_nodes.files.reading.layout import name_columns
from kernelflow_nodes.files.reading.number_styles import exact_numbers
from kernelflow_nodes.files.reading.settings import Encoding
from kernelflow_nodes.files.reading.text_file import check_start, encoding_notes, open_text_file
from kernelflow_nodes.files.sizes import check_size
from kernelflow_nodes.files.table_reader import PATH_HELP, PREVIEW_ROWS, Glimpse, TableReader

_KINDS = {Number: "numbers", str: "text", bool: "booleans", list: "lists"}


class JsonReader(TableReader):
    """Reads a table from a JSON list of records, or from JSON Lines. The file may be packed.

    Each key is a column, and a record within a record gives columns such as `address.city`.
    Numbers, text and booleans keep their type, and `null` or an absent key is a missing cell. A
    column that holds lists, or several types, becomes text, with a warning.
    """

    info = NodeInfo(
        "JSON Reader", "Files", "code-json", ("load", "open", "import", "jsonl", "ndjson", "data")
    )

    path: Annotated[Path, ReadsFiles((".json", ".jsonl", ".ndjson"))] = Field(description=PATH_HELP)
    records: Annotated[str | None, Automatic("the whole file"), Advanced()] = Field(
        default=None, description="The key that holds the list of records, like data or page.items."
    )
    encoding: Encoding = None

    def schema_of(self, path: Path) -> Schema:
        return self.read(Context(), path).schema

    def read(self, context: Context, path: Path) -> Table:
        table, notes = _read(path, self.encoding, self.records, file_digest(path))
        for note in notes:
            context.warn(note)
        return table

    def glimpse(self, path: Path) -> Glimpse:
        table = self.read(Context(), path)
        return table.take(np.arange(len(table))[:PREVIEW_ROWS]), {"Rows": f"{len(table):,}"}


@lru_cache(maxsize=2)
def _read(
    path: Path, chosen: str | None, key: str | None, _content: str
) -> tuple[Table, list[str]]:
    """Any record may bring a new key, so only the whole file tells the columns."""
    check_start(path, chosen, "JSON Reader")
    with open_text_file(path, chosen) as (file, _):
        text, encoding = file.read(), file.encoding
    context = Context(warnings=encoding_notes(text, encoding, chosen))
    try:
        records, notes = parse_records(text, path.name, key)
        context.warnings += notes
        return _table(context, records, path.name), context.warnings
    except RecursionError as error:
        raise FileError(f"{path.name} is nested too deep. Save a flat table.", "path") from error
    except UnicodeError as error:
        message = f"A text in {path.name} has half a character, such as \\ud83d alone. Remove it."
        raise FileError(message, "path") from error


def _table(context: Context, records: list[Record], source: str) -> Table:
    columns: dict[str, dict[int, Any]] = defaultdict(dict)
    for row, record in enumerate(records):
        is_nested = dict in map(type, record.values())
        for key, value in (unique_keys(list(flattened(record))) if is_nested else record).items():
            columns[key][row] = value
    # A null in place of a record is a gap in that record's columns.
    parents = {key[:at] for key in columns for at, mark in enumerate(key) if mark == "."}
    for key in parents & columns.keys():
        if all(value is None for value in columns[key].values()):
            del columns[key]
    check_size(len(records), len(columns), source, "path")
    cells = {
        name: _cells(context, name, list(map(column.get, range(len(records)))))
        for name, column in zip(name_columns(list(columns))[0], columns.values(), strict=True)
    }
    return table_as_read(pd.DataFrame(cells, pd.RangeIndex(len(records))), cells)


def _cells(context: Context, name: str, values: list[Any]) -> Cells:
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {bool}:
        return pd.Series(values, dtype="boolean" if None in values else "bool")
    if kinds <= {Number}:
        return exact_numbers(context, name, pa.array(values, pa.string()))
    if kinds != {str}:
        held = " and ".join(word for kind, word in _KINDS.items() if kind in kinds)
        context.warn(
            f"Column '{name}' holds {held}, and was read as text. Give its values one plain type "
            "in the file, or use String to Number."
        )
        values = [one if one is None or isinstance(one, str) else as_json(one) for one in values]
    cells: Cells = pa.array(values, pa.string()).to_pandas().astype("str")
    return cells
