"""The nearest rows within one table, between which SMOTE draws new ones."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, spans

Search = Literal["nearest", "knime", "knime_with_self"]
_VALUES_AT_ONCE = 2**15


def row_neighbours(x: Floats, rows: Indices, count: int, search: Search) -> Iterator[Indices]:
    """For each of `rows`, the `count` nearest others and any as near as the last, nearest first.

    Two rows do not differ in a column where one of them has NaN.
    """
    columns, has_gaps = np.ascontiguousarray(x.T), [np.isnan(one).any() for one in x.T]
    for span in spans(len(rows), _VALUES_AT_ONCE // len(x) + 1):
        # Column by column, so that equal distances come out equal.
        squares = np.zeros((span.stop - span.start, len(x)))
        for column, gappy in zip(columns, has_gaps, strict=True):
            steps = column[rows[span], None] - column
            steps *= steps
            squares += np.fmax(steps, 0) if gappy else steps
        for row, distances in zip(rows[span], np.sqrt(squares), strict=True):
            others = np.delete(np.arange(len(x)), [] if search == "knime_with_self" else [row])
            yield (_nearest if search == "nearest" else _as_knime)(others, distances[others], count)


def _nearest(rows: Indices, distances: Floats, count: int) -> Indices:
    limit = np.partition(distances, count - 1)[count - 1] if count < len(rows) else np.inf
    return _within(rows, distances, limit)


def _as_knime(rows: Indices, distances: Floats, count: int) -> Indices:
    """KNIME never puts a row in front of the first that it has met, however far that one is."""
    if len(rows) < 2:
        return rows
    if count == 1:
        return np.append(rows[0], _within(rows[1:], distances[1:], distances[0]))
    return np.append(rows[0], _nearest(rows[1:], distances[1:], count - 1))


def _within(rows: Indices, distances: Floats, limit: float) -> Indices:
    near = np.flatnonzero(distances <= limit)
    return rows[near[np.argsort(distances[near], kind="stable")]]
