"""Finding a column that tells the target by itself.

Sorted by such a column, neighbouring rows have the same target. That holds for a copy, a threshold,
a curve or a telling gap alike, so no model need be fitted.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.extend import ColumnType, Context, Table
from kernelflow.extend.provisional import Floats
from kernelflow_nodes.cells_by_type import Cells, as_texts
from kernelflow_nodes.plots.data_explorer.column_checks import Finding

_ROWS_SAMPLED = 50_000
# Neighbours that differ less than this share of what they would by chance give the target away.
_TELLING = 0.02
# With fewer rows than this outside the commonest value, any order may be luck.
_FEWEST_ROWS = 10
_MOST_NUMBERED_CLASSES = 10
_ROWS_FOR_EACH_CATEGORY = 5


def holds_classes(table: Table, name: str) -> bool:
    is_number = table.schema[name].type is ColumnType.NUMBER
    return not is_number or table.column(name).nunique() <= _MOST_NUMBERED_CLASSES


def giveaways(context: Context, table: Table, names: list[str], target: str) -> Iterator[Finding]:
    known = np.flatnonzero(table.column(target).notna())
    # Shuffled, since the rows may have come sorted by the target.
    rows = table.take(np.random.default_rng(0).permutation(known)[:_ROWS_SAMPLED])
    answers, classes = rows.column(target), holds_classes(table, target)
    can_tell = len(rows) - answers.value_counts().max() >= _FEWEST_ROWS
    ranks = np.asarray(answers.rank(), np.float64)
    for place, name in enumerate(names):
        context.progress(place / len(names))
        if name == target:
            continue
        if target in (*table.schema.ingredients([name]), table.schema[name].predicts):
            cause = f"was made from '{target}'. Mark"
        elif can_tell and _unexplained(ranks[_order(rows.column(name), ranks)], classes) < _TELLING:
            cause = (
                f"alone tells '{target}' almost without fail. Unless it is known beforehand, mark"
            )
        elif classes and (pattern := _telling_gaps(rows.column(name), answers)):
            cause = f"{pattern}. Unless that is known beforehand, mark"
        else:
            continue
        yield Finding(
            name, "Gives the target away", f"'{name}' {cause} it as ignored in Column Roles."
        )


def _telling_gaps(cells: Cells, answers: Cells) -> str | None:
    """Gaps may give one class of several away, as the days overdue do the loans that were paid."""
    gaps = cells.isna()
    if (fewer := min(gaps.sum(), (~gaps).sum())) < _FEWEST_ROWS:
        return None
    for state, marked in (("is missing", gaps), ("has a value", ~gaps)):
        label = answers[marked].mode()
        if (marked != (answers == label[0])).sum() <= _TELLING * fewer:
            return f"{state} just where '{answers.name}' is '{as_texts(label)[0]}'"
    return None


def _order(cells: Cells, ranks: Floats) -> NDArray[np.intp]:
    """The rows by their values, with ties left as they are."""
    is_text = ColumnType.of(cells.dtype) is ColumnType.TEXT
    codes, values = cells.factorize(sort=not is_text)
    if is_text and len(values) * _ROWS_FOR_EACH_CATEGORY <= len(cells):
        # Categories have no order, so those with the same answers are put side by side.
        return np.lexsort((codes, pd.Series(ranks).groupby(codes).transform("mean")))
    return np.argsort(codes, kind="stable")


def _unexplained(ranks: Floats, classes: bool) -> float:
    """How much neighbours differ: 1 as in a random order, 0 if they are sorted."""
    steps = np.diff(ranks)
    if not classes:
        return float((steps**2).mean() / (2 * ranks.var()))
    shares = np.unique(ranks, return_counts=True)[1] / len(ranks)
    unavoidable, by_chance = len(shares) - 1, len(ranks) * (1 - (shares**2).sum())
    if by_chance - unavoidable < _FEWEST_ROWS:
        return 1
    return float((np.count_nonzero(steps) - unavoidable) / (by_chance - unavoidable))
