"""Which rows a plot draws, and what it says of the others."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from kernelflow.extend import (
    Advanced,
    ColumnOf,
    ColumnType,
    Context,
    Metrics,
    NodeError,
    Table,
    counted,
    listing,
)
from kernelflow.extend.provisional import require_rows, some_rows

MOST_CLASSES = 30
# A text column with more values than this holds names, not classes.
_MOST_AUTOMATIC_CLASSES = 12
# Thinning leaves a rare class at least this many of its rows.
_RARE_ROWS = 10
# An axis that reaches further overflows.
_AS_GOOD_AS_INFINITE = 1e300

NUMERIC = ColumnOf(types=(ColumnType.NUMBER,))
DEFAULT_MAX_POINTS = 3000
MaxPoints = Annotated[
    int,
    Advanced(),
    Field(ge=10, description="A larger table is thinned to about this many rows for drawing."),
]
METRICS = {
    "rows": "The number of rows that can be drawn.",
    "drawn": "How many of them are drawn.",
    "missing": "The number of rows left out for a missing or infinite value.",
}


def drawable(context: Context, table: Table, names: Sequence[str]) -> Table:
    """The rows that have a finite value in each of these columns."""
    require_rows(table)
    absent = {name: _absent(table, name) for name in names}
    gaps = np.any([np.zeros(len(table), bool), *absent.values()], axis=0)
    where = listing([name for name, cells in absent.items() if cells.any()])
    if gaps.all():
        raise NodeError(
            f"Every row has a missing or infinite value in {where}. Fill in the cells, or choose "
            "other columns."
        )
    missing = int(gaps.sum())
    context.record(rows=len(table) - missing, missing=missing)
    if not missing:
        return table
    context.warn(
        f"Not drawn: {counted(missing, 'row')} with a missing or infinite value in {where} "
        f"({some_rows(table.row_ids[gaps])}). Fill in the cells to see them."
    )
    return table.take(~gaps)


def thinned(context: Context, table: Table, most: int, classes: str | None = None) -> Table:
    """A random sample, the same every time, in which no class vanishes."""
    if len(table) > most:
        order = np.random.default_rng(0).permutation(len(table))
        kept = np.arange(len(table)) < most
        if classes:
            codes = pd.Series(pd.factorize(table.column(classes))[0][order])
            kept |= codes.groupby(codes).cumcount().to_numpy() < _RARE_ROWS
        table = table.take(np.sort(order[kept]))
    context.record(drawn=len(table))
    return table


def row_notes(metrics: Metrics) -> list[str]:
    """What a plot must admit about its rows."""
    figures: Any = metrics
    notes = []
    if figures.get("drawn", figures["rows"]) < figures["rows"]:
        notes.append(f"Thinned: {figures['drawn']:,} of {figures['rows']:,} rows are drawn.")
    if figures["missing"]:
        notes.append(f"Left out, being missing or infinite: {counted(figures['missing'], 'row')}.")
    return notes


def usual_classes(table: Table) -> str | None:
    """The last column that looks like classes. True classes go before predicted ones."""
    names = table.schema.in_use(ColumnType.TEXT, ColumnType.BOOLEAN)
    names.sort(key=lambda name: not table.schema[name].predicts)
    fitting = (n for n in names[::-1] if 0 < table.column(n).nunique() <= _MOST_AUTOMATIC_CLASSES)
    return next(fitting, None)


def require_few_classes(table: Table, name: str, setting: str | None = None) -> None:
    if (count := table.column(name).nunique()) > MOST_CLASSES:
        raise NodeError(
            f"'{name}' has {count:,} distinct values, and a plot can tell {MOST_CLASSES} apart. "
            "Choose another column, or filter the rows.",
            setting,
        )


def floats(table: Table, name: str) -> NDArray[np.float64]:
    """With NaN for a value that is missing or infinite."""
    values = table.numbers([name])[:, 0]
    return np.where(np.abs(values) < _AS_GOOD_AS_INFINITE, values, np.nan)


def has_infinite(table: Table, name: str) -> bool:
    return bool((np.abs(table.numbers([name])) >= _AS_GOOD_AS_INFINITE).any())


def extent(values: NDArray[np.float64], padding: float = 0) -> tuple[float, float]:
    """Their range, and a share of it beyond each end. Values that are all alike get some room."""
    low, high = float(values.min()), float(values.max())
    least = 1e-12 * max(-low, high)
    beyond = padding * (high - low) if high - low > least else max(1e3 * least, 0.5)
    return low - beyond, high + beyond


def _absent(table: Table, name: str) -> NDArray[np.bool_]:
    if table.schema[name].type is ColumnType.NUMBER:
        return np.isnan(floats(table, name))
    return table.column(name).isna().to_numpy()
