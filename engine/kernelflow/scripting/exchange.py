"""The files by which a script's process gets its work and answers: JSON and Arrow, never pickle."""

import json
import traceback
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa

SCRIPT_FILE = "script.py"
# The name under which the script leaves its result.
OUTPUT = "output"


@dataclass
class _Message:
    def write(self, scratch: Path) -> None:
        (scratch / f"{type(self).__name__}.json").write_text(json.dumps(asdict(self)))

    @classmethod
    def read(cls, scratch: Path) -> Self:
        return cls(**json.loads((scratch / f"{cls.__name__}.json").read_text()))


@dataclass
class Order(_Message):
    folder: str
    # The name of each DataFrame, and that of its index.
    index_names: dict[str, str]
    variables: dict[str, Any]
    seed: int


@dataclass
class Answer(_Message):
    error: str | None = None
    line: int | None = None
    warnings: list[str] = field(default_factory=list)
    # The input whose row ids the output's index holds, if any.
    source: str | None = None
    files_read: list[str] = field(default_factory=list)


def write_frame(frame: pd.DataFrame, scratch: Path, name: str) -> None:
    rows = pa.Table.from_pandas(frame, preserve_index=True)
    with (scratch / f"{name}.arrow").open("wb") as file, pa.ipc.new_file(file, rows.schema) as out:
        out.write_table(rows)


def read_frame(scratch: Path, name: str) -> pd.DataFrame:
    with (scratch / f"{name}.arrow").open("rb") as file:
        frame: pd.DataFrame = pa.ipc.open_file(file).read_all().to_pandas()
    return frame


def last_words(error: BaseException) -> str:
    """An exception as a traceback's end has it, on one line."""
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    return traceback.format_exception_only(error)[0].strip().partition("\n")[0]
