"""Which rows to show, and in what order."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from kernelflow.errors import NodeError, suggest
from kernelflow.tables.table import Column, ColumnType, Table
from kernelflow_gui.inspectors.tables.cells import as_arrow, as_texts
from kernelflow_gui.inspectors.tables.model import MISSING, Positions

FILTER_HELP = (
    "Type text to find in any column, or conditions joined by “and”:\n"
    "age >= 18 and city = Oslo\n"
    "Compare with =, !=, <, <=, > or >=.\n"
    "name: ann finds part of a cell; age = missing finds gaps.\n"
    "Put text in quotes to take it as it is."
)
Mask = NDArray[np.bool_]
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_SIGN = re.compile("|".join([*_COMPARISONS, ":"]))
_AND_OUTSIDE_QUOTES = re.compile(r'\s+and\s+(?=[^"]*(?:"[^"]*"[^"]*)*$)', re.IGNORECASE)


@dataclass(frozen=True)
class RowQuery:
    filter: str = ""
    sort_by: str | None = None
    descending: bool = False

    def positions(self, table: Table) -> Positions | None:
        """None stands for all rows as they are. Raises `NodeError` for a faulty filter."""
        kept = _matching(table, self.filter) if self.filter.strip() else None
        if self.sort_by is None:
            return None if kept is None else np.flatnonzero(kept)
        if table.schema[self.sort_by].type is ColumnType.VECTOR:
            raise NodeError(
                f"'{self.sort_by}' holds vectors, which have no order. Sort by another column."
            )
        direction = "descending" if self.descending else "ascending"
        order = pc.array_sort_indices(as_arrow(table.column(self.sort_by)), order=direction)
        ordered: Positions = np.asarray(order).astype(np.intp)
        return ordered if kept is None else ordered[kept[ordered]]


def _matching(table: Table, text: str) -> Mask:
    kept = np.ones(len(table), dtype=bool)
    for term in _AND_OUTSIDE_QUOTES.split(text.strip()):
        kept &= _matching_term(table, term)
    return kept


def _matching_term(table: Table, term: str) -> Mask:
    columns = {column.name.casefold(): column for column in table.schema}
    # A name may itself hold a sign, as "P (species=setosa)" does, so try each from the right.
    signs = list(_SIGN.finditer(term))
    for sign in reversed(signs):
        name = _unquoted(term[: sign.start()].strip())
        if column := table.schema[name] if name in table.schema else columns.get(name.casefold()):
            return _compared(table, column, sign[0], term[sign.end() :].strip())
    found = _anywhere(table, _unquoted(term))
    name = term[: signs[0].start()].strip() if signs else ""
    if name and not found.any() and not term.startswith('"'):
        raise NodeError(f"There is no column '{name}'. {suggest(name, table.schema.names())}")
    return found


def _compared(table: Table, column: Column, sign: str, typed: str) -> Mask:
    values, wanted = table.column(column.name), _unquoted(typed)
    if not typed:  # Still being typed.
        return np.ones(len(table), dtype=bool)
    if sign == ":":
        return _containing(values, wanted)
    if typed.lower() == MISSING and sign in ("=", "==", "!="):
        return (values.notna() if sign == "!=" else values.isna()).to_numpy()
    if column.type is ColumnType.VECTOR:
        raise NodeError(
            f"'{column.name}' holds vectors. To find a word, type “{column.name}: word”."
        )
    try:
        left, right = _comparable(values, column.type, wanted)
    except ValueError:
        raise NodeError(
            f"'{column.name}' holds {column.type}s, and '{wanted}' is not one."
        ) from None
    met: Mask = (_COMPARISONS[sign](left, right) & values.notna()).to_numpy(bool, na_value=False)
    return met


def _comparable(values: "pd.Series[Any]", kind: ColumnType, wanted: str) -> tuple[Any, Any]:
    match kind:
        case ColumnType.NUMBER:
            return values, int(wanted) if wanted.isdecimal() else float(wanted)
        case ColumnType.DATE:
            return values, pd.Timestamp(wanted, tz=values.dt.tz)
        case ColumnType.BOOLEAN:
            return values, bool(("false", "true").index(wanted.lower()))
        case _:
            return values.astype("str").str.lower(), wanted.lower()


def _anywhere(table: Table, text: str) -> Mask:
    could_be_figure = re.fullmatch(r"[-+.:\de ]*\d[-+.:\de ]*", text)
    found = np.zeros(len(table), dtype=bool)
    for column in table.schema:
        if could_be_figure or column.type in (ColumnType.TEXT, ColumnType.BOOLEAN):
            found |= _containing(table.column(column.name), text)
    return found


def _containing(values: "pd.Series[Any]", text: str) -> Mask:
    return np.asarray(pc.match_substring(as_texts(values), text, ignore_case=True).fill_null(False))


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
