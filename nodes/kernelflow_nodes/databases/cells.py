"""From the values that a driver gives to a table's columns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa

from kernelflow.extend import Table, unique_name
from kernelflow.extend.provisional import table_of

MOMENT, MOMENT_IN_UTC = pa.timestamp("us"), pa.timestamp("us", "UTC")


@dataclass
class FetchedColumn:
    name: str
    # What the database says that it holds. SQLite does not keep to that.
    declared: pa.DataType | None = None
    # In Arrow's form where they are of one type, which takes a fraction of the memory.
    _parts: list[Any] = field(default_factory=list)

    def extend(self, values: Sequence[Any]) -> None:
        try:
            part = pa.array(values)
        except (pa.ArrowException, OverflowError, TypeError):
            part = values
        if getattr(getattr(part, "type", None), "tz", None):
            part = part.cast(MOMENT_IN_UTC)
        self._parts.append(part)

    def cells(self, warn: Callable[[str], None]) -> "pd.Series[Any]":
        column = self._joined()
        if column is None:
            values = [one for part in self._parts for one in _as_list(part)]
            if not all(one is None or isinstance(one, Decimal) for one in values):
                return pd.Series(values, dtype=object)
            # Arrow's decimals have no NaN, no infinity and at most 76 digits.
            if any(one and one.is_finite() and Decimal(repr(float(one))) != one for one in values):
                warn(f"Column '{self.name}' has long decimals, which were rounded.")
            column = pa.array([None if one is None else float(one) for one in values])
        return pd.Series(pd.arrays.ArrowExtensionArray(self._as_declared(column)))

    def _joined(self) -> pa.ChunkedArray | None:
        if all(isinstance(part, pa.Array) for part in self._parts):
            with suppress(pa.ArrowException):
                parts = [pa.table({"cells": part}) for part in self._parts or [pa.nulls(0)]]
                return pa.concat_tables(parts, promote_options="permissive")["cells"]
        return None

    def _as_declared(self, column: Any) -> Any:
        """SQLite keeps booleans as 0 and 1, and dates as text."""
        if column.type == pa.null():
            return column.cast(self.declared or pa.float64())
        if self.declared == pa.bool_() and column.type == pa.int64():
            is_boolean = set(column.unique().to_pylist()) <= {0, 1, None}
            return column.cast(pa.bool_()) if is_boolean else column
        if self.declared == MOMENT and column.type == pa.string():
            for kind in (MOMENT, MOMENT_IN_UTC):
                with suppress(pa.ArrowInvalid):
                    return column.cast(kind)
        return column


def table_from(columns: Sequence[FetchedColumn], warn: Callable[[str], None]) -> Table:
    cells: dict[str, Any] = {}
    names = {column.name for column in columns}
    for column in columns:
        if (name := column.name) in cells:
            column.name = unique_name(name, names | cells.keys())
            warn(f"Another column '{name}' became '{column.name}'. Name it in the query, with AS.")
        cells[column.name] = column.cells(warn)
    return table_of(pd.DataFrame(cells), warn)


def _as_list(part: Any) -> Sequence[Any]:
    values: Sequence[Any] = part.to_pylist() if isinstance(part, pa.Array) else part
    return values
