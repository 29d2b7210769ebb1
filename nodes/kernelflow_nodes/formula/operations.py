"""What the operators and functions do. Each takes and gives whole columns."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from kernelflow.extend import ColumnType
from kernelflow_nodes.cells_by_type import Cells
from kernelflow_nodes.formula.parsing import FormulaError


@dataclass(frozen=True)
class Operation:
    compute: Callable[..., Cells]
    fewest: int = 1
    # None if there is no limit.
    most: int | None = 1


def _type(cells: Cells) -> ColumnType:
    return ColumnType.of(cells.dtype)


def _number(cells: Cells) -> Cells:
    """A condition counts as 1 or 0."""
    if _type(cells) not in (ColumnType.NUMBER, ColumnType.BOOLEAN):
        raise FormulaError(f"needs numbers, but is given {_type(cells)}. Convert the column first.")
    return cells.astype("float64")


def _condition(cells: Cells) -> Cells:
    if _type(cells) is not ColumnType.BOOLEAN:
        raise FormulaError(f"needs a condition, such as x > 0, but is given a {_type(cells)}.")
    return cells.astype("boolean")


def _text(cells: Cells) -> Cells:
    if _type(cells) is not ColumnType.TEXT:
        raise FormulaError(
            f"needs text, but is given a {_type(cells)}. Use Number to String first."
        )
    return cells


def _alike(*columns: Cells) -> list[Cells]:
    """The columns in one type."""
    types = set(map(_type, columns))
    if types == {ColumnType.NUMBER, ColumnType.BOOLEAN}:
        return list(map(_number, columns))
    if types == {ColumnType.DATE, ColumnType.TEXT}:
        try:
            return [pd.to_datetime(cells, format="ISO8601", utc=True) for cells in columns]
        except ValueError:
            raise FormulaError("needs a date written like '2024-12-31'.") from None
    if len(types) > 1:
        raise FormulaError(f"cannot mix {' and '.join(sorted(types))}. Give both one type.")
    return list(columns)


def _numeric(function: Callable[..., Any], fewest: int = 1, most: int | None = 1) -> Operation:
    def compute(*columns: Cells) -> Cells:
        numbers = [_number(cells).to_numpy() for cells in columns]
        # Otherwise a missing number to the power of 0 would be 1.
        result = np.where(np.isnan(numbers).any(axis=0), np.nan, function(*numbers))
        return pd.Series(result, index=columns[0].index)

    return Operation(compute, fewest, most)


def _comparison(compare: Callable[[Any, Any], Cells]) -> Operation:
    def compute(left: Cells, right: Cells) -> Cells:
        return compare(*_alike(left, right)).astype("boolean").mask(left.isna() | right.isna())

    return Operation(compute, 2, 2)


def _if(condition: Cells, then: Cells, otherwise: Cells) -> Cells:
    condition = _condition(condition)
    then, otherwise = _alike(then, otherwise)
    return then.where(condition.fillna(False), otherwise).mask(condition.isna())


def _round(numbers: Any, digits: Any = 0) -> Any:
    """Halves go away from zero, as in a spreadsheet."""
    scale = 10.0 ** np.trunc(digits)
    # 1.005 × 100 falls a hair short of the half that it stands for.
    return np.sign(numbers) * np.floor(np.round(np.abs(numbers) * scale, 9) + 0.5) / scale


def _contains(texts: Cells, parts: Cells) -> Cells:
    pairs = zip(_text(texts).fillna(""), _text(parts).fillna(""), strict=True)
    found = pd.Series([part in text for text, part in pairs], index=texts.index, dtype="boolean")
    return found.mask(texts.isna() | parts.isna())


OPERATORS = {
    "+": _numeric(lambda *terms: sum(terms), 1, 2),
    "-": _numeric(lambda a, b=None: -a if b is None else a - b, 1, 2),
    "*": _numeric(np.multiply, 2, 2),
    "/": _numeric(np.divide, 2, 2),
    "%": _numeric(np.mod, 2, 2),
    "^": _numeric(np.power, 2, 2),
    "==": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "and": Operation(lambda a, b: _condition(a) & _condition(b), 2, 2),
    "or": Operation(lambda a, b: _condition(a) | _condition(b), 2, 2),
    "not": Operation(lambda a: ~_condition(a)),
}
_AS_IN_NUMPY = "abs sign sqrt exp log2 log10 floor ceil sin cos tan asin acos atan sinh cosh tanh"
FUNCTIONS = {
    **{name: _numeric(getattr(np, name)) for name in _AS_IN_NUMPY.split()},
    "ln": _numeric(np.log),
    "round": _numeric(_round, 1, 2),
    "pow": OPERATORS["^"],
    "mod": OPERATORS["%"],
    "atan2": _numeric(np.atan2, 2, 2),
    "min": _numeric(lambda *numbers: np.min(numbers, axis=0), 2, None),
    "max": _numeric(lambda *numbers: np.max(numbers, axis=0), 2, None),
    "if": Operation(_if, 3, 3),
    "is_missing": Operation(lambda cells: cells.isna().astype("boolean")),
    "coalesce": Operation(lambda *columns: reduce(pd.Series.fillna, _alike(*columns)), 2, None),
    "length": Operation(lambda texts: _text(texts).str.len().astype("float64")),
    "lower": Operation(lambda texts: _text(texts).str.lower()),
    "trim": Operation(lambda texts: _text(texts).str.strip()),
    "contains": Operation(_contains, 2, 2),
}
