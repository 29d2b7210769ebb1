"""What would trouble a learner in one column, taken by itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kernelflow.extend import ColumnType, Context, Table, counted
from kernelflow.extend.provisional import (
    LARGEST,
    Floats,
    some_rows,
    warn_of_lookalikes,
    warn_of_stray_words,
)

EMPTY, CONSTANT, ID = "Empty", "Constant", "Like an id"
PLACEHOLDER, MISSING = "Code for missing", "Missing cells"
IGNORE = "Mark it as ignored in Column Roles."

_LIKE_AN_ID = {
    ColumnType.NUMBER: "seems to number the rows. Mark it as an id in Column Roles.",
    ColumnType.TEXT: "is different in nearly every row. Mark it as an id in Column Roles, unless "
    "it is text to learn from.",
}
_MANY_CATEGORIES = 50
# More values than this are not labels, and would take long to compare.
_MOST_LABELS = 10_000
_NINES = re.compile(r"-?99+(\.9+)?|-9")
_FEWEST_COUNTED = 10


class Finding(NamedTuple):
    column: str | None
    kind: str
    # The cause and the cure.
    advice: str


def check_column(
    table: Table, name: str, distinct: int, is_target: bool, is_id: bool
) -> Iterator[Finding]:
    cells, kind = table.column(name), table.schema[name].type
    missing = int(cells.isna().sum())
    cure = "Choose another target." if is_target else IGNORE
    if not distinct:
        yield Finding(name, EMPTY, f"'{name}' has no value at all. {cure}")
        return
    # Beside gaps, a single value is a mark that some rows have, and may say much.
    if distinct == 1 and not missing:
        yield Finding(name, CONSTANT, f"'{name}' is the same in every row. {cure}")
        return
    stray = Context()
    if kind is ColumnType.TEXT and warn_of_stray_words(
        stray, table, name, "no number to a learner"
    ):
        yield Finding(name, "Numbers as text", stray.warnings[0])
    elif is_id and not is_target:
        yield Finding(name, ID, f"'{name}' {_LIKE_AN_ID[kind]}")
        return
    elif kind is ColumnType.TEXT:
        yield from _check_text(table, name, distinct)
    elif kind is ColumnType.NUMBER:
        yield from _check_numbers(table, name)
    if missing:
        cure = "Fill them in with Missing Value, or some learners leave out those rows."
        if is_target:
            cure = "No learner can use those rows. Remove them with a Row Filter."
        elif missing > len(table) / 2:
            cure = "Unless the gaps mean something, mark it as ignored in Column Roles."
        gaps = f"{missing:,} of its {len(table):,} cells"
        yield Finding(name, MISSING, f"'{name}' lacks {gaps}. {cure}")


def _check_text(table: Table, name: str, distinct: int) -> Iterator[Finding]:
    if distinct <= _MOST_LABELS:
        alike = Context()
        warn_of_lookalikes(alike, table.column(name).dropna().unique())
        yield from (
            Finding(name, "Labels alike", f"In '{name}', {text}") for text in alike.warnings
        )
    if distinct > _MANY_CATEGORIES:
        yield Finding(
            name,
            "Many categories",
            f"'{name}' has {distinct:,} values, each of which a learner must get to know. Merge "
            "the rare ones, or mark it as ignored in Column Roles.",
        )


def _check_numbers(table: Table, name: str) -> Iterator[Finding]:
    values = table.numbers([name])[:, 0]
    if (beyond := np.abs(values) > LARGEST).any():
        yield Finding(
            name,
            "Infinite values",
            f"'{name}' is infinite, or too large to compute with, in "
            f"{some_rows(table.row_ids[beyond])}. Correct it, or have the reader treat it as "
            "missing.",
        )
    if codes := _codes_for_missing(values[np.abs(values) <= LARGEST]):
        rows = counted(int(np.isin(values, codes).sum()), "row")
        yield Finding(
            name,
            PLACEHOLDER,
            f"'{name}' is {' or '.join(f'{code:.15g}' for code in codes)} in {rows}, unlike its "
            "other values. If that means unknown, add it to the reader's missing marks.",
        )


def _codes_for_missing(values: Floats) -> list[float]:
    """Nines such as −999 that lie apart from all other values, and a −1 among counts."""
    distinct, counts = np.unique(values, return_counts=True)
    ends = {*distinct[:2], *distinct[-2:]}
    nines = sorted(value for value in ends if _NINES.fullmatch(f"{value:.15g}"))
    rest = distinct[~np.isin(distinct, nines)]
    if len(rest) < 2:
        return []
    low, high = rest[0], rest[-1]
    span = high - low
    codes = [one for one in nines if one > high + span or one < low - span or one < 0 <= low]
    # A scale that merely starts at −1 has no heap there.
    if low == -1 and rest[1] >= 0 and len(rest) > _FEWEST_COUNTED:
        heap, *following = counts[distinct >= -1][:4]
        codes += [low] * bool(heap > 3 * max(following))
    return codes
