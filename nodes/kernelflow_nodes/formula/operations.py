"""What the operators and functions do. Each takes and gives whole columns."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from kernelflow.extend import ColumnType
from kernelflow_nodes.cells_by_type import Cells, as_dates, in_zone_of
from kernelflow_nodes.formula.long_numbers import (
    as_number,
    compared,
    exact_result,
    floats_would_round,
    in_one_number_type,
    is_long,
)
from kernelflow_nodes.formula.parsing import FormulaError


@dataclass(frozen=True)
class Operation:
    compute: Callable[..., Cells]
    fewest: int = 1
    # None if there is no limit.
    most: int | None = 1
    # Whether it gives whole numbers for whole ones, so that every digit of an id matters.
    keeps_digits: bool = False


def _type(cells: Cells) -> ColumnType:
    return ColumnType.of(cells.dtype)


def _number(cells: Cells) -> Cells:
    """A condition counts as 1 or 0."""
    if _type(cells) not in (ColumnType.NUMBER, ColumnType.BOOLEAN):
        raise FormulaError(f"needs numbers, but is given {_type(cells)}. Convert the column first.")
    return as_number(cells)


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


def _date(cells: Cells, model: Cells) -> Cells:
    if _type(cells) is ColumnType.DATE:
        return in_zone_of(cells, model)
    dates = as_dates(cells)
    if dates.count() < cells.count():
        raise FormulaError("needs a date written like '2024-12-31'.")
    return in_zone_of(dates, model, typed=True)


def alike(*columns: Cells) -> list[Cells]:
    """The columns in one type."""
    types = set(map(_type, columns))
    if ColumnType.NUMBER in types and types <= {ColumnType.NUMBER, ColumnType.BOOLEAN}:
        return in_one_number_type(list(map(_number, columns)))
    if ColumnType.DATE in types and types <= {ColumnType.DATE, ColumnType.TEXT}:
        model = next(cells for cells in columns if _type(cells) is ColumnType.DATE)
        return [_date(cells, model) for cells in columns]
    if len(types) > 1:
        raise FormulaError(f"cannot mix {' and '.join(sorted(types))}. Give both one type.")
    return list(columns)


def _numeric(
    function: Callable[..., Any],
    fewest: int = 1,
    most: int | None = 1,
    whole: Callable[..., Any] | None = None,
) -> Operation:
    """`function` takes arrays of floats, and `whole` does the same for Python's integers."""

    def compute(*columns: Cells) -> Cells:
        operands = list(map(_number, columns))
        numbers = [cells.to_numpy(np.float64, na_value=np.nan) for cells in operands]
        # Otherwise a missing number to the power of 0 would be 1.
        result = np.where(np.isnan(numbers).any(axis=0), np.nan, function(*numbers))
        rough = pd.Series(result, index=columns[0].index)
        exact = exact_result(whole, operands, rough) if whole else None
        return rough if exact is None else exact

    return Operation(compute, fewest, most, keeps_digits=whole is not None)


def _comparison(compare: Callable[[Any, Any], Cells]) -> Operation:
    def compute(left: Cells, right: Cells) -> Cells:
        pair = alike(left, right)
        is_rounded = not is_long(pair[0]) and any(map(floats_would_round, (left, right)))
        found = compared(compare, left, right) if is_rounded else compare(*pair)
        return found.astype("boolean").mask(left.isna() | right.isna())

    return Operation(compute, 2, 2)


def _if(condition: Cells, then: Cells, otherwise: Cells) -> Cells:
    condition = _condition(condition)
    then, otherwise = alike(then, otherwise)
    return then.where(condition.fillna(False), otherwise).mask(condition.isna())


def _round(numbers: Any, digits: Any = 0) -> Any:
    """Halves go away from zero, as in a spreadsheet."""
    # Two factors, since 0.01 is not exact and 100 is.
    up, down = (10.0 ** np.clip(np.trunc(sign * digits), 0, 308) for sign in (1, -1))
    scaled = np.abs(numbers) * up / down
    # 1.005 × 100 falls a hair short of the half that it stands for.
    whole = np.floor(scaled + 0.5 + np.minimum(2 * np.spacing(scaled), 1e-3))
    return np.where(scaled < 2**52, np.sign(numbers) * whole * down / up, numbers)


def _round_whole(number: int, digits: int = 0) -> int:
    unit: int = 10 ** min(max(-digits, 0), 30)
    return (abs(number) + unit // 2) // unit * unit * (-1 if number < 0 else 1)


def _add(*terms: Any) -> Any:
    return sum(terms)


def _subtract(first: Any, second: Any = None) -> Any:
    return -first if second is None else first - second


def _contains(texts: Cells, parts: Cells) -> Cells:
    pairs = zip(_text(texts).fillna(""), _text(parts).fillna(""), strict=True)
    found = pd.Series([part in text for text, part in pairs], index=texts.index, dtype="boolean")
    return found.mask(texts.isna() | parts.isna())


OPERATORS = {
    "+": _numeric(_add, 1, 2, _add),
    "-": _numeric(_subtract, 1, 2, _subtract),
    "*": _numeric(np.multiply, 2, 2, operator.mul),
    "/": _numeric(np.divide, 2, 2, lambda a, b: None if a % b else a // b),
    "%": _numeric(np.mod, 2, 2, operator.mod),
    "^": _numeric(np.power, 2, 2, operator.pow),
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
_AS_IN_NUMPY = "sign sqrt exp log2 log10 sin cos tan asin acos atan sinh cosh tanh"
FUNCTIONS = {
    **{name: _numeric(getattr(np, name)) for name in _AS_IN_NUMPY.split()},
    "ln": _numeric(np.log),
    "abs": _numeric(np.abs, whole=abs),
    "floor": _numeric(np.floor, whole=int),
    "ceil": _numeric(np.ceil, whole=int),
    "round": _numeric(_round, 1, 2, _round_whole),
    "pow": OPERATORS["^"],
    "mod": OPERATORS["%"],
    "atan2": _numeric(np.atan2, 2, 2),
    "min": _numeric(lambda *numbers: np.min(numbers, axis=0), 2, None, min),
    "max": _numeric(lambda *numbers: np.max(numbers, axis=0), 2, None, max),
    "if": Operation(_if, 3, 3, keeps_digits=True),
    "is_missing": Operation(lambda cells: cells.isna().astype("boolean")),
    "coalesce": Operation(
        lambda *columns: reduce(pd.Series.fillna, alike(*columns)), 2, None, keeps_digits=True
    ),
    "length": Operation(lambda texts: _text(texts).str.len().astype("float64")),
    "lower": Operation(lambda texts: _text(texts).str.lower()),
    "trim": Operation(lambda texts: _text(texts).str.strip()),
    "contains": Operation(_contains, 2, 2),
}
