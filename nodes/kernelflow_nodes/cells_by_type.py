"""Columns of each type, made and read so that a missing cell changes neither type nor value."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.extend import ColumnType, NodeError

Cells: TypeAlias = "pd.Series[Any]"
Value = bool | int | float | str
DTYPES: dict[ColumnType, Any] = {
    ColumnType.NUMBER: "float64",
    ColumnType.TEXT: "str",
    ColumnType.BOOLEAN: "boolean",
    ColumnType.DATE: "datetime64[us]",
}


def all_missing(kind: ColumnType, index: "pd.Index[Any]") -> Cells:
    cells: Cells = pd.Series(None, index=index, dtype=DTYPES[kind])
    return cells


def take_or_missing(cells: Cells, positions: NDArray[np.intp]) -> Cells:
    """The cells at these positions, numbered from 0, with a missing one for each -1."""
    if cells.dtype.kind in "iub" and (positions < 0).any():
        cells = cells.convert_dtypes()
    return pd.Series(cells.array.take(positions, allow_fill=True))


def as_texts(cells: Cells) -> Cells:
    """Each cell as people write it: 3, not 3.0."""
    texts = cells.astype("str")
    return texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts


def typed_value(value: Value, kind: ColumnType, column: str, setting: str) -> Any:
    """A value from a setting, as a cell of a column of this type."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    try:
        match kind:
            case ColumnType.TEXT:
                return text
            case ColumnType.NUMBER:
                return int(text) if text.removeprefix("-").isdecimal() else float(text)
            case ColumnType.BOOLEAN:
                return {"true": True, "false": False}[text.strip().lower()]
            case ColumnType.DATE:
                return pd.to_datetime(text.strip(), format="ISO8601")
    except (ValueError, KeyError):
        example = {"number": "3.14", "boolean": "true", "date": "2024-12-31"}[kind]
        raise NodeError(
            f"Column '{column}' is of type {kind}, but '{text}' is not. Write it like {example}.",
            setting,
        ) from None
