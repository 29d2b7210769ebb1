"""The column by which splits and folds stratify, group or order the rows."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    Automatic,
    ColumnOf,
    ColumnType,
    Context,
    NodeError,
    Schema,
    ShowWhen,
    Table,
    counted,
    listing,
)
from kernelflow.extend.provisional import last_text_column, some_rows
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.prepare.java_random import JavaRandom

_BY_COLUMN = ("stratified", "grouped", "time")
SamplingColumn = Annotated[
    str | None,
    ColumnOf(),
    ShowWhen("sampling", _BY_COLUMN),
    Automatic("for classes, the last text column"),
    Field(
        title="By column", description="The classes whose shares to keep, the groups, or the times."
    ),
]


def check_column(table: Schema, column: str | None, sampling: str) -> None:
    """What can be seen before the run."""
    if sampling in ("grouped", "time") and column is None:
        what = "time" if sampling == "time" else "group, such as its customer"
        raise NodeError(f"Set 'column' to the one that has each row's {what}.", "column")
    if column and sampling in _BY_COLUMN:
        table.require(column, setting="column")
    kind = table[column].type if column and column in table else None
    if sampling == "time" and kind in (ColumnType.TEXT, ColumnType.BOOLEAN):
        raise NodeError(
            f"'{column}' is of type {kind}, which has no order in time. Read it as dates, with "
            "the reader's 'date_format' or a String to Date before the rows are dealt: if that "
            "node is in a model's chain, connect it to the input 'table' too.",
            "column",
        )


def class_column(table: Schema, column: str | None) -> str:
    return column or last_text_column(table, "column")


def review_sampling(
    context: Context, table: Table, column: str | None, sampling: str, ids: Iterable[str] = ()
) -> None:
    """`ids` are columns that will be marked as such only later."""
    if column is not None and sampling not in _BY_COLUMN:
        context.warn("'column' has no effect unless 'sampling' is stratified, grouped or time.")
    lagged = [one.name for one in table.schema if one.lagged and not one.role]
    if lagged and sampling in ("random", "stratified"):
        context.warn(
            f"With values of earlier rows in {listing(lagged)}, rows drawn at random let a model "
            "learn from the future, which flatters it. Set 'sampling' to time."
        )
    marked = (one.name for one in table.schema if one.role == "id" or one.name in ids)
    for name in marked if sampling not in ("grouped", "time") else ():
        if table.column(name).dropna().duplicated().any():
            context.warn(
                f"Several rows have the same id in '{name}', so a model may be tested on an id "
                "that it was trained on, which flatters it. Set 'sampling' to grouped, by that "
                "column, or mark it as ignored to confirm."
            )


def shuffled_groups(table: Table, column: str, seed: int) -> Indices:
    """Each row's group, numbered at random."""
    codes = time_steps(table, column)
    return np.array(JavaRandom(seed).shuffled(list(range(codes.max() + 1))))[codes]


def time_steps(table: Table, column: str) -> Indices:
    """The place of each row's value among the column's distinct ones, in their order."""
    codes: Indices = pd.factorize(table.column(column), sort=True)[0]
    if (codes < 0).any():
        rows = table.row_ids[codes < 0]
        raise NodeError(
            f"'{column}' is missing in {counted(len(rows), 'row')} ({some_rows(rows)}), so there "
            "is no telling where they belong. Fill in those cells, or filter the rows out.",
            "column",
        )
    return codes


def cut_into_blocks(steps: Indices, cuts: list[int], column: str) -> Indices:
    """Each row's block, if the rows are put in the order of their steps and cut at these counts.

    The rows of a step stay together, so each cut moves to the nearest place between two steps.
    """
    ends = np.bincount(steps).cumsum()
    if len(ends) <= len(cuts):
        raise NodeError(
            f"'{column}' has {counted(len(ends), 'distinct value')}, too few for "
            f"{len(cuts) + 1:,} parts. Choose another column, or fewer folds.",
            "column",
        )
    lasts = [-1]
    for place, cut in enumerate(cuts):
        # Each block gets a step at least.
        first, beyond = lasts[-1] + 1, len(ends) - len(cuts) + place
        lasts.append(first + int(np.abs(ends[first:beyond] - cut).argmin()))
    return np.searchsorted(lasts[1:], steps)
