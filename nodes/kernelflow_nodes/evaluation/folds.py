"""The ways to deal rows into folds, and their settings.

Folds are counted from 0. In time order, the earliest rows are never tested, and have −1.
"""

import heapq
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import Context, NodeError, ShowWhen, Table, counted, listing
from kernelflow.extend.provisional import require_rows, stack_tables
from kernelflow_ml.arrays import Indices, Mask
from kernelflow_nodes.prepare.java_random import JavaRandom
from kernelflow_nodes.prepare.sampling import rows_by_class
from kernelflow_nodes.prepare.strata import (
    class_column,
    cut_into_blocks,
    shuffled_groups,
    time_steps,
)

FoldCount = Annotated[
    int,
    ShowWhen("sampling", ("random", "stratified", "linear", "grouped", "time")),
    Field(ge=2, description="The number of folds."),
]
Sampling = Annotated[
    Literal["random", "stratified", "linear", "leave_one_out", "grouped", "time"],
    Field(
        description="At random; at random but keeping each class's share; in consecutive blocks; "
        "each row a fold of its own; with each group's rows in one fold; or in time order, always "
        "trained on earlier rows."
    ),
]
FoldSeed = Annotated[
    int,
    ShowWhen("sampling", ("random", "stratified", "grouped")),
    Field(description="The same seed gives the same folds every time."),
]


def fold_count(table: Table, folds: int, sampling: Sampling) -> int:
    require_rows(table)
    count = max(len(table), 2) if sampling == "leave_one_out" else folds
    if count > len(table):
        rows = counted(len(table), "row")
        raise NodeError(f"{rows} cannot fill {count:,} folds. Use fewer folds.", "folds")
    return count


def deal_folds(
    context: Context, table: Table, count: int, sampling: Sampling, column: str | None, seed: int
) -> Indices:
    """Each row's fold."""
    match sampling:
        case "random":
            return random_folds(len(table), count, seed)
        case "linear":
            return linear_folds(len(table), count)
        case "leave_one_out":
            return np.arange(len(table))
        case "grouped":
            return grouped_folds(table, str(column), count, seed)
        case "time":
            size = len(table) // (count + 1)
            cuts = [len(table) - size * later for later in range(count, 0, -1)]
            return cut_into_blocks(time_steps(table, str(column)), cuts, str(column)) - 1
        case "stratified":
            labels = table.column(class_column(table.schema, column))
            sizes = labels.value_counts()
            if rare := list(sizes.index[sizes < count]):
                context.warn(
                    f"There are fewer rows of {listing(rare)} than folds, so that some test "
                    "parts have none. Use fewer folds."
                )
            return stratified_folds(labels, count, seed)


def training_rows(folds: Indices, fold: int) -> Mask:
    """Those of the other folds or, in time order, of the earlier ones."""
    return np.less(folds, fold) if folds.min() < 0 else np.not_equal(folds, fold)


def pool_folds(context: Context, parts: Sequence[Table]) -> Table:
    """The folds' predictions in one table. A class that a fold never met has probability 0."""
    pooled, zeros = stack_tables(parts), {}
    for column in (one for one in pooled.schema if one.probability_of is not None and one.backs):
        lacking = [column.name not in part.schema for part in parts]
        if any(lacking):
            rows = np.repeat(lacking, list(map(len, parts)))
            if column.backs in pooled.schema:
                rows &= ~pooled.gaps([str(column.backs)])
            zeros[column.name] = pooled.column(column.name).mask(rows, 0.0).array
            context.warn(
                f"No training row was of class '{column.probability_of}' in "
                f"{counted(sum(lacking), 'fold')}, so its probability is 0 there. Get more rows "
                "of that class, or merge it with another."
            )
    return pooled.with_columns(zeros) if zeros else pooled


def linear_folds(total: int, count: int) -> Indices:
    return np.minimum((np.arange(total) / (total / count)).astype(np.intp), count - 1)


# Inside a search, an X-Partitioner deals the same folds for every trial.
@lru_cache(maxsize=4)
def _shuffled_folds(total: int, count: int, seed: int) -> Indices:
    generator, folds = JavaRandom(seed), linear_folds(total, count).tolist()
    # Not a fair shuffle, but KNIME's.
    for position in range(total):
        other = generator.next_int(total)
        folds[position], folds[other] = folds[other], folds[position]
    return np.array(folds)


def random_folds(total: int, count: int, seed: int) -> Indices:
    return _shuffled_folds(total, count, seed).copy()


@lru_cache(maxsize=4)
def _shuffled_places(sizes: tuple[int, ...], seed: int) -> list[Indices]:
    return [np.array(JavaRandom(seed).shuffled(list(range(size))), np.intp) for size in sizes]


def stratified_folds(labels: "pd.Series[Any]", count: int, seed: int) -> Indices:
    classes = rows_by_class(labels)
    places = _shuffled_places(tuple(map(len, classes)), seed)
    order = np.concatenate([np.take(*pair) for pair in zip(classes, places, strict=True)])
    folds = np.empty(len(order), dtype=np.intp)
    folds[order] = np.arange(len(order)) % count
    return folds


def grouped_folds(table: Table, column: str, count: int, seed: int) -> Indices:
    """The largest groups first, each to the fold that has the fewest rows so far."""
    groups = shuffled_groups(table, column, seed)
    sizes = np.bincount(groups)
    if len(sizes) < count:
        raise NodeError(
            f"The {counted(len(sizes), 'group')} in '{column}' cannot fill {count:,} folds. Use "
            "fewer folds.",
            "folds",
        )
    folds, filled = np.empty(len(sizes), np.intp), [(0, fold) for fold in range(count)]
    for group in np.argsort(-sizes, kind="stable").tolist():
        rows, folds[group] = filled[0]
        heapq.heapreplace(filled, (rows + int(sizes[group]), filled[0][1]))
    return folds[groups]
