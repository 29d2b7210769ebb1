"""A cell's value as text."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.tables.vectors import Vector
from kernelflow.yaml_text.scalars import as_text

MOST_DECIMALS = 4
_SAMPLED_ROWS = 200
_LONGEST_TEXT = 300
_ENTRIES_IN_FULL = 40


def decimals_for(values: "pd.Series[Any]") -> int:
    """As few decimals as show the first numbers exactly, so that the points line up."""
    if values.dtype.kind != "f":
        return 0
    sample = values.iloc[:_SAMPLED_ROWS].to_numpy(dtype=float, na_value=np.nan)
    sample = sample[np.abs(sample) < 1e12]
    exact = (count for count in range(MOST_DECIMALS) if (sample.round(count) == sample).all())
    return next(exact, MOST_DECIMALS)


def short_text(value: Any, decimals: int = 0) -> str:
    """What a cell shows. Numbers are rounded, but never to a false zero."""
    if isinstance(value, Vector):
        return repr(value)
    if not isinstance(value, float):
        text = full_text(value).replace("\n", " ↵ ")
        return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
    if abs(value) < 1e12 and round(value, decimals) == value:
        return f"{value:.{decimals}f}"
    if 1e-3 <= abs(value) < 1e12:
        text = f"{value:.{MOST_DECIMALS}f}"
        exact = float(text) == value and decimals < MOST_DECIMALS
        return text.rstrip("0") if exact else text
    return f"{value:.{MOST_DECIMALS}g}"


def full_text(value: Any) -> str:
    if isinstance(value, Vector):
        return value.shown(_ENTRIES_IN_FULL)
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return as_text(value)


def as_arrow(values: "pd.Series[Any]") -> Any:
    """A column for Arrow's functions, which leave the GIL to the interface while they work."""
    if values.dtype.kind == "O":
        values = values.astype("str")
    return pa.array(values, from_pandas=True)


def as_texts(values: "pd.Series[Any]") -> Any:
    """A column as Arrow texts, with every digit of its numbers."""
    texts = as_arrow(values).cast(pa.large_string())
    if values.dtype.kind == "M":
        return pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?$", "")
    return texts
