"""The figures and the histogram of each column."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kernelflow.tables.table import Column, ColumnType, Table
from kernelflow.tables.vectors import VectorArray
from kernelflow_gui.inspectors.tables.cells import as_arrow, full_text

BARS = 16
FIGURES = ("Missing", "Distinct", "Minimum", "Median", "Maximum", "Mean", "Deviation", "Commonest")


@dataclass(frozen=True)
class ColumnStatistics:
    column: Column
    # Those of `FIGURES` that the column has.
    figures: dict[str, Any]
    # The rows in equal ranges of numbers, or else with each of the commonest values or words.
    bars: dict[str, int] = field(default_factory=dict)


def table_statistics(table: Table) -> list[ColumnStatistics]:
    return [_of_column(column, table.column(column.name)) for column in table.schema]


def _of_column(column: Column, values: "pd.Series[Any]") -> ColumnStatistics:
    if isinstance(values.array, VectorArray):
        bars = values.array.commonest(BARS)
        counts = {"Missing": int(values.isna().sum()), "Distinct": values.nunique()}
        return ColumnStatistics(column, counts | _commonest(bars), bars)
    given = as_arrow(values).drop_null()
    figures: dict[str, Any] = {"Missing": len(values) - len(given), "Distinct": 0}
    if not len(given):
        return ColumnStatistics(column, figures)
    if column.type is ColumnType.NUMBER:
        more, bars = _of_numbers(np.sort(np.asarray(given)))
    else:
        more, bars = _of_values(given)
    if column.type is ColumnType.DATE:
        more |= {"Minimum": values.min(), "Maximum": values.max()}
    return ColumnStatistics(column, figures | more, bars)


def _of_numbers(ordered: Any) -> tuple[dict[str, Any], dict[str, int]]:
    middle = ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]
    with np.errstate(all="ignore"):
        figures = {
            "Distinct": 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1])),
            "Minimum": ordered[0].item(),
            "Median": float(middle.mean()),
            "Maximum": ordered[-1].item(),
            "Mean": float(ordered.mean()),
        }
        if len(ordered) > 1:
            figures["Deviation"] = float(ordered.std(ddof=1))
        return figures, _histogram(ordered[np.isfinite(ordered)].astype(float, copy=False))


def _histogram(ordered: Any) -> dict[str, int]:
    if not len(ordered) or ordered[0] == ordered[-1]:
        return {f"{value:.6g}": len(ordered) for value in ordered[:1]}
    edges = np.linspace(ordered[0], ordered[-1], BARS + 1)
    counts = np.diff(np.searchsorted(ordered, edges[:-1]), append=len(ordered))
    # As many digits as tell the edges apart.
    digits = next((n for n in range(3, 17) if len({f"{e:.{n}g}" for e in edges}) > BARS), 17)
    return {
        f"{edges[bar]:.{digits}g} to {edges[bar + 1]:.{digits}g}": int(counts[bar])
        for bar in range(BARS)
    }


def _of_values(given: Any) -> tuple[dict[str, Any], dict[str, int]]:
    counted = pc.value_counts(given)
    commonest = counted.take(pc.array_sort_indices(counted.field("counts"), "descending")[:BARS])
    bars = {full_text(entry["values"]): entry["counts"] for entry in commonest.to_pylist()}
    return {"Distinct": len(counted)} | _commonest(bars), bars


def _commonest(bars: dict[str, int]) -> dict[str, Any]:
    name = next(iter(bars), None)
    return {} if name is None else {"Commonest": f"{name} ({bars[name]:,})"}
