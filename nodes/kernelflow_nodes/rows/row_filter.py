"""The Row Filter node."""

import operator as operators
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    ColumnOf,
    ColumnType,
    Context,
    FilteringNode,
    InsteadOf,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    ShowWhen,
    Specs,
    Table,
    counted,
    suggest,
)
from kernelflow.extend.provisional import Mask
from kernelflow_nodes.cells_by_type import Cells, as_texts, in_zone_of, stand_in, typed_value
from kernelflow_nodes.formula.evaluation import Formula
from kernelflow_nodes.formula.long_numbers import among, is_long
from kernelflow_nodes.formula.patterns import match_whole, wildcards_as_regex

_COMPARE = {
    "equals": operators.eq,
    "not_equals": operators.ne,
    "less_than": operators.lt,
    "at_most": operators.le,
    "greater_than": operators.gt,
    "at_least": operators.ge,
}
_ON_TEXT = ("contains", "like", "regex")


class RowFilter(FilteringNode):
    """Keeps the rows that meet a condition, or those that do not.

    Test one column with `column`, `operator` and `value`, or write a `condition` as in Math
    Formula: `age >= 18 and city != "Oslo"`, or `row_number() <= 100`. A missing cell meets no
    test but `missing`. The rows keep their order and their ids.
    """

    info = NodeInfo(
        "Row Filter",
        "Rows",
        "filter-outline",
        ("where", "select", "subset", "query", "remove", "drop"),
    )
    inputs = {"table": Port(TABLE, "The rows to test.")}
    outputs = {"table": Port(TABLE, "The rows that are kept.")}
    metrics = {"rows": "The number of rows kept.", "removed": "The number of rows removed."}

    column: Annotated[str | None, ColumnOf()] = Field(
        default=None, description="The column to test."
    )
    operator: Literal[
        "equals",
        "not_equals",
        "less_than",
        "at_most",
        "greater_than",
        "at_least",
        "between",
        "one_of",
        "contains",
        "like",
        "regex",
        "missing",
        "not_missing",
    ] = Field(
        default="equals",
        description="How to test it. Like takes the wildcards * and ?; it and regex match the "
        "whole cell.",
    )
    value: Annotated[str | None, ShowWhen("operator", (*_COMPARE, *_ON_TEXT, "between"))] = Field(
        default=None, description="What to compare with; for between, the lowest value kept."
    )
    upper: Annotated[str | None, ShowWhen("operator", ("between",))] = Field(
        default=None, title="Up to", description="The highest value kept."
    )
    values: Annotated[tuple[str, ...] | None, ShowWhen("operator", ("one_of",))] = Field(
        default=None, description="The values that match."
    )
    condition: Annotated[str | None, InsteadOf("column")] = Field(
        default=None, description="A formula instead of one column's test, like a > 1 and b < 5."
    )
    keep: Literal["matching", "others"] = Field(
        default="matching", description="Which rows to keep."
    )

    def configure(self, table: Schema) -> Specs:
        if self.condition is not None:
            kind = Formula(self.condition, "condition").result_type(table)
            if kind not in (None, ColumnType.BOOLEAN):
                message = (
                    f"The condition gives a {kind}, not true or false. Compare it, as in x > 0."
                )
                raise NodeError(message, "condition")
        elif self.column is None:
            raise NodeError("Choose a 'column' to test, or write a 'condition'.", "column")
        elif self.column in table:
            self._test(stand_in(table[self.column].type))
        return {"table": table}

    def obstacle(self) -> str | None:
        return None if self.condition is None else Formula(self.condition, "condition").obstacle()

    def tests(self, table: Schema) -> Sequence[str]:
        if self.condition is None:
            return [str(self.column)]
        return Formula(self.condition, "condition").columns(table)

    def keeps(self, context: Context, table: Table) -> Mask:
        if self.condition is None:
            matching = self._test(table.column(str(self.column)))
        else:
            matching = Formula(self.condition, "condition").evaluate(table, context)
        kept: Mask = matching.to_numpy(bool, na_value=False) == (self.keep == "matching")
        return kept

    def execute(self, context: Context, table: Table) -> Outputs:
        kept = table.take(self.keeps(context, table))
        report_kept(context, table, kept, self._unknown_text(table))
        return {"table": kept}

    def _test(self, cells: Cells) -> Cells:
        match self.operator:
            case "missing":
                return cells.isna()
            case "not_missing":
                return cells.notna()
            case "one_of":
                return among(
                    cells, [self._typed(one, cells, "values") for one in self._given("values")]
                )
            case "between":
                low, high = (
                    self._typed(self._given(end), cells, end) for end in ("value", "upper")
                )
                return cells.between(low, high)
            case "contains" | "like" | "regex":
                return self._search(as_texts(cells), self._given("value"))
        value = self._typed(self._given("value"), cells, "value")
        result: Cells = _COMPARE[self.operator](cells, value) & cells.notna()
        return result

    def _given(self, setting: str) -> Any:
        if (value := getattr(self, setting)) is None:
            raise NodeError(f"The operator {self.operator} needs '{setting}'. Set it.", setting)
        return value

    def _typed(self, text: str, cells: Cells, setting: str) -> Any:
        value = typed_value(text, ColumnType.of(cells.dtype), str(self.column), setting)
        if isinstance(value, pd.Timestamp):
            return in_zone_of(pd.Series([value]), cells, typed=True)[0]
        if isinstance(value, float) and value.is_integer() and is_long(cells):
            return int(value)  # Beside a float, a long id would be rounded.
        return value

    def _search(self, texts: Cells, pattern: str) -> Cells:
        if self.operator == "contains":
            return texts.str.contains(pattern, regex=False, na=False)
        try:
            like = self.operator == "like"
            return match_whole(texts, wildcards_as_regex(pattern) if like else f"(?s){pattern}")
        except ValueError as error:
            raise NodeError(f"{error}. Correct it, or use the operator like.", "value") from error

    def _unknown_text(self, table: Table) -> str | None:
        """A text that is in no row is usually a typing mistake."""
        if self.column is None or table.schema[self.column].type is not ColumnType.TEXT:
            return None
        wanted = {"equals": [self.value], "not_equals": [self.value], "one_of": self.values}
        cells = table.column(self.column)
        for text in wanted.get(self.operator) or ():
            if len(table) and not (cells == text).any():
                hint = suggest(text, cells.dropna().unique()[:1000])
                return f"No row has '{text}' in '{self.column}'. {hint}"
        return None


def report_kept(context: Context, table: Table, kept: Table, hint: str | None = None) -> None:
    if hint:
        context.warn(hint)
    elif len(table) and not len(kept):
        context.warn(f"The filter keeps none of the {counted(len(table), 'row')}. Check its test.")
    context.record(rows=len(kept), removed=len(table) - len(kept))
