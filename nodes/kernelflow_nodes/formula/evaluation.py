"""Running a formula on a table."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from kernelflow.extend import ColumnType, Context, NodeError, Schema, Table, counted, suggest
from kernelflow.extend.provisional import DTYPES
from kernelflow_nodes.cells_by_type import Cells, stand_in
from kernelflow_nodes.formula.long_numbers import (
    as_number,
    floats_would_round,
    is_long,
    number_written,
)
from kernelflow_nodes.formula.operations import FUNCTIONS, OPERATORS
from kernelflow_nodes.formula.parsing import FormulaError, Step, parse

_CONSTANTS = {"pi": math.pi, "e": math.e, "true": True, "false": False}
_ROW_NUMBER = "row_number"


class Formula:
    """The formula in a setting. Any mistake in it is a `NodeError` about that setting."""

    def __init__(self, text: str, setting: str) -> None:
        self._setting = setting
        with self._as_node_error():
            self._steps = parse(text)

    def columns(self, schema: Schema) -> list[str]:
        """The columns of `schema` that it reads."""
        return [name for name in dict.fromkeys(self._names()) if name in schema]

    def obstacle(self) -> str | None:
        """Why it would give a row another result in another table."""
        counts = any(step.kind == "function" and step.text == _ROW_NUMBER for step in self._steps)
        return f"its {_ROW_NUMBER}() depends on the other rows" if counts else None

    def result_type(self, schema: Schema) -> ColumnType | None:
        """Check the formula on no rows. None if it may use a column that is not yet known."""
        if not schema.complete and any(name not in schema for name in self._names()):
            return None
        frame = pd.DataFrame({name: stand_in(schema[name].type) for name in schema.names()})
        return ColumnType.of(self.evaluate(Table(frame), Context()).dtype)

    def evaluate(self, table: Table, context: Context) -> Cells:
        index = table.to_pandas().index
        stack: list[Cells] = []
        # A large product that is rounded on its way, as in x^9 / 7, is nobody's id.
        has_ids, rounding = False, None
        with self._as_node_error(), np.errstate(all="ignore"):
            for done, step in enumerate(self._steps):
                context.progress(done / len(self._steps))
                if step.kind == "function" and step.text == _ROW_NUMBER and not step.operands:
                    stack.append(pd.Series(np.arange(1.0, len(table) + 1), index=index))
                elif step.kind in ("operator", "function"):
                    first = len(stack) - step.operands
                    result = _apply(step, stack[first:])
                    if has_ids and not rounding and _rounds(step, stack[first:], result):
                        rounding = step.text
                    stack[first:] = [as_number(result) if is_long(result) else result]
                else:
                    stack.append(_value(step, table, index))
                    has_ids |= is_long(stack[-1])
        if rounding:
            context.warn(
                f"At '{rounding}', whole numbers beyond 2⁵³ were rounded to about 16 digits, since "
                "not every result is a whole number of 64 bits. To divide ids exactly, write "
                "(id - id % 10) / 10."
            )
        return stack[0]

    def _names(self) -> list[str]:
        return [step.text for step in self._steps if step.kind in ("name", "column")]

    @contextmanager
    def _as_node_error(self) -> Iterator[None]:
        try:
            yield
        except FormulaError as error:
            raise NodeError(str(error), self._setting) from error


def _value(step: Step, table: Table, index: "pd.Index[int]") -> Cells:
    if step.kind == "number":
        return number_written(step.text).repeat(len(index)).set_axis(index)
    if step.kind == "text":
        return pd.Series(step.text, index=index, dtype="str")
    if step.text in table.schema:
        kind, cells = table.schema[step.text].type, table.column(step.text)
        if kind is ColumnType.VECTOR:
            raise FormulaError(
                f"A formula cannot read the vectors of '{step.text}'. Use another column."
            )
        if kind is ColumnType.NUMBER:
            return as_number(cells)
        return cells if kind is ColumnType.DATE else cells.astype(DTYPES[kind])
    if step.kind == "name" and (constant := _CONSTANTS.get(step.text.lower())) is not None:
        return pd.Series(
            constant, index=index, dtype="boolean" if isinstance(constant, bool) else "float64"
        )
    quotes = " Text goes in quotes." if step.kind == "name" else ""
    hint = suggest(step.text, table.schema.names())
    raise FormulaError(f"The table has no column '{step.text}'. {hint}{quotes}")


def _rounds(step: Step, operands: list[Cells], result: Cells) -> bool:
    keeps_digits = (OPERATORS | FUNCTIONS)[step.text].keeps_digits
    return keeps_digits and not is_long(result) and any(map(floats_would_round, operands))


def _apply(step: Step, operands: list[Cells]) -> Cells:
    name = step.text
    if name == "log":
        raise FormulaError("'log' has base 10 in some tools and e in others. Write log10 or ln.")
    if name == _ROW_NUMBER:
        raise FormulaError(f"'{name}' takes no values. Write {name}().")
    operation = (OPERATORS if step.kind == "operator" else FUNCTIONS).get(name)
    if operation is None:
        raise FormulaError(
            f"There is no function '{name}'. {suggest(name, [*FUNCTIONS, _ROW_NUMBER])}"
        )
    fewest, most = operation.fewest, operation.most
    if not fewest <= len(operands) <= (most or math.inf):
        more = "" if most == fewest else f" or {most or 'more'}"
        raise FormulaError(f"'{name}' takes {counted(fewest, 'value')}{more}, not {len(operands)}.")
    try:
        return operation.compute(*operands)
    except FormulaError as error:
        raise FormulaError(f"'{name}' {error}") from None
