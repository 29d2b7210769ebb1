"""Columns of each type, made and read so that a missing cell changes neither type nor value."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.extend import Column, ColumnType, NodeError, Table
from kernelflow.extend.provisional import all_missing, as_text

Cells: TypeAlias = "pd.Series[Any]"
Value = bool | int | float | str
EXAMPLES = {ColumnType.NUMBER: "3.14", ColumnType.BOOLEAN: "true", ColumnType.DATE: "2024-12-31"}
# Only with the year first, since 01/02/2024 is one day in London and another in Boston.
_DATE = r"[0-9]{4}([-/.][0-9]{1,2}){2}([ T][0-9]{1,2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,9})?)?)?"
_ZONE = r" ?(Z|[-+][0-9]{2}(:?[0-9]{2})?)"


def table_as_read(frame: pd.DataFrame, untyped: Iterable[str]) -> Table:
    """The table, in which those of the `untyped` columns that have no value are marked as empty."""
    empty = [name for name in untyped if len(frame) and frame[name].isna().all()]
    return Table(frame, [Column(name, ColumnType.NUMBER, empty=True) for name in empty])


def stand_in(kind: ColumnType) -> Cells:
    """No cells, to try a setting on. Dates get a time zone, as the real ones may have one."""
    cells = all_missing(kind, pd.RangeIndex(0))
    return cells.dt.tz_localize("UTC") if kind is ColumnType.DATE else cells


def take_or_missing(cells: Cells, positions: NDArray[np.intp]) -> Cells:
    """The cells at these positions, numbered from 0, with a missing one for each -1."""
    if cells.dtype.kind in "iub" and (positions < 0).any():
        cells = cells.convert_dtypes()
    return pd.Series(cells.array.take(positions, allow_fill=True))


def as_texts(cells: Cells) -> Cells:
    """Each cell as people write it: 3, not 3.0."""
    texts = cells if cells.dtype == "str" else cells.astype("str")
    return texts.str.removesuffix(".0") if cells.dtype.kind == "f" else texts


def as_booleans(texts: Cells) -> Cells:
    """Missing where a text is neither true nor false."""
    return texts.str.strip().str.lower().map({"true": True, "false": False}).astype("boolean")


def as_dates(texts: Cells) -> Cells:
    """Missing where a text is no date. If any has a time zone, all must, and they become UTC."""
    texts = texts.str.strip()
    zoned = bool(texts.str.fullmatch(_DATE + _ZONE).any())
    texts = texts.where(texts.str.fullmatch(_DATE + _ZONE * zoned))
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=zoned)
    return dates if dates.dt.unit == "ns" else dates.dt.as_unit("us")


CONVERTERS = {ColumnType.BOOLEAN: as_booleans, ColumnType.DATE: as_dates}


def in_zone_of(dates: Cells, model: Cells, *, typed: bool = False) -> Cells:
    """The same moments in the time zone of `model`, since a column has only one.

    Dates that the user `typed` without a zone are taken to be in it.
    """
    zone = model.dt.tz
    if typed and dates.dt.tz is None:
        return dates.dt.tz_localize(zone, np.ones(len(dates), bool), nonexistent="shift_forward")
    if (zone is None) != (dates.dt.tz is None):
        raise NodeError(
            f"Dates with a time zone cannot be mixed with dates without one, as in '{model.name}'. "
            "Give both one or neither, or convert them with Number to String."
        )
    return dates if zone is None else dates.dt.tz_convert(zone)


def typed_value(value: Value, kind: ColumnType, column: str, setting: str) -> Any:
    """A value from a setting, as a cell of a column of this type."""
    text = as_text(value)
    if kind is ColumnType.TEXT:
        return text
    if kind is ColumnType.VECTOR:
        raise NodeError(
            f"Column '{column}' holds vectors, which no typed value can stand for. "
            "Choose another column.",
            setting,
        )
    if kind is ColumnType.NUMBER:
        cell = _as_number(text)
    else:
        [cell] = CONVERTERS[kind](pd.Series([text], dtype="str")).tolist()
    if pd.isna(cell):
        raise mistyped(text, kind, column, setting)
    return cell


def mistyped(text: str, kind: ColumnType, column: str, setting: str) -> NodeError:
    return NodeError(
        f"Column '{column}' is of type {kind}, but '{text}' is not. "
        f"Write it like {EXAMPLES[kind]}.",
        setting,
    )


def _as_number(text: str) -> Any:
    try:
        return int(text) if len(text) < 300 and text.strip("-+ ").isdecimal() else float(text)
    except ValueError:
        return None
