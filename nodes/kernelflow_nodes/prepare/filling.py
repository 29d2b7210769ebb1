"""The Missing Value node's model: what stands in for each column's missing cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from kernelflow.extend import (
    Column,
    ColumnType,
    Context,
    FittedStep,
    NodeError,
    PortType,
    Schema,
    Summary,
    Table,
    counted,
    listing,
)
from kernelflow.extend.provisional import (
    Mask,
    SavedState,
    Sources,
    StepSpec,
    all_missing,
    saved_names,
    saved_value,
)
from kernelflow_nodes.cells_by_type import Cells, Value, typed_value

NumberMethod = Literal["mean", "rounded_mean", "median", "min", "max"]
Method = NumberMethod | Literal["most_frequent", "remove_row", "keep"]


@dataclass(frozen=True)
class Fill:
    column: str
    type: ColumnType
    method: str
    # None if the fitted rows had no value to go by.
    value: Value | None
    # Whether the user asked for this column by name, and so means it even if it is the target.
    named: bool = False

    def applied_to(self, cells: Cells) -> Any:
        """Of cells with gaps, if it has a value."""
        if ColumnType.of(cells.dtype) is not self.type:
            cells = all_missing(self.type, cells.index)
        value = self._typed_value
        if not isinstance(value, float):
            return cells.array.fillna(value)
        if cells.dtype.kind in "iu" and value.is_integer():
            return cells.array.fillna(int(value))
        numbers = cells.to_numpy(np.float64, na_value=np.nan)
        return np.where(np.isnan(numbers), value, numbers)

    @cached_property
    def _typed_value(self) -> Any:
        assert self.value is not None
        return typed_value(self.value, self.type, self.column, "values")


@dataclass(frozen=True)
class FillingSpec(StepSpec):
    # The columns that are filled in.
    columns: tuple[Column, ...]

    def applied_to(self, table: Schema) -> Schema | None:
        for column in self.columns:
            if column.name in table and not table[column.name].empty:
                table.require(column.name, column.type)
        # Only the run tells whether an empty column gets values, and so a type.
        return None if any(column.empty for column in table) else table


FILLING = PortType("missing value model", FillingSpec)


@dataclass(frozen=True)
class Filling(FittedStep):
    title: ClassVar[str] = "Missing Value"
    reversible: ClassVar[bool] = True

    fills: tuple[Fill, ...]
    # A row is removed if it has no value in one of these.
    required: tuple[str, ...]

    @property
    def spec(self) -> FillingSpec:
        return FillingSpec(tuple(Column(fill.column, fill.type) for fill in self.fills))

    def sources(self) -> Sources:
        return {fill.column: [fill.column] for fill in self.fills}

    def tests(self) -> Sequence[str]:
        return self.required

    def keeps(self, context: Context, table: Table) -> Mask:
        required = [name for name in self.required if name in table.schema]
        removed = table.gaps(required) if required else np.zeros(len(table), bool)
        if len(table) and removed.all():
            gaps = listing(name for name in required if table.column(name).hasnans)
            context.warn(f"No row is left: each has a missing cell in {gaps}. Use 'exclude'.")
        context.record(removed=int(removed.sum()))
        return ~removed

    def transform(self, context: Context, table: Table) -> Table:
        fills = [f for f in self.fills if f.column in table.schema and table.gaps([f.column]).any()]
        if blank := [fill.column for fill in fills if fill.value is None]:
            context.warn(
                f"{listing(blank)} had no value in the fitted rows, and so cannot be filled in. "
                "Give a fixed value, or leave such a column out."
            )
        fills = [fill for fill in fills if fill.value is not None]
        context.record(filled=sum(int(table.gaps([fill.column]).sum()) for fill in fills))
        values = {fill.column: fill.applied_to(table.column(fill.column)) for fill in fills}
        like = [replace(table.schema[f.column], empty=False, filled=not f.named) for f in fills]
        return table.with_columns(values, like) if values else table

    def to_state(self) -> dict[str, Any]:
        fills = {
            f.column: {"type": f.type.value, "method": f.method, "value": f.value, "named": f.named}
            for f in self.fills
        }
        return {"fills": fills, "required_columns": list(self.required)}

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        fills = saved_value(state, "fills", dict[str, dict[str, Any]])
        required = saved_names(state, "required_columns")
        return cls(tuple(map(_saved_fill, fills, fills.values())), required)

    def describe(self) -> Summary:
        rules = [
            (
                fill.column,
                fill.method.replace("_", " "),
                None if fill.value is None else str(fill.value),
            )
            for fill in self.fills
        ] + [(name, "remove row", None) for name in self.required]
        frame = pd.DataFrame(rules, columns=["Column", "Method", "Value"], dtype="str")
        headline = f"Handles missing cells in {counted(len(rules), 'column')}"
        return Summary(headline, tables={"Rules": Table(frame)})


def _saved_fill(column: str, saved: SavedState) -> Fill:
    kind = ColumnType(saved_value(saved, "type", str))
    method = saved_value(saved, "method", NumberMethod | Literal["most_frequent", "fixed"])
    if (value := saved_value(saved, "value", Value | None)) is not None:
        try:
            typed_value(value, kind, column, "values")
        except NodeError as error:
            raise ValueError(f"the value for '{column}' is no {kind}") from error
    return Fill(column, kind, method, value, saved_value(saved, "named", bool))


def fit_value(cells: Cells, method: str) -> Value | None:
    """What `method` makes of a column's finite values, in a form fit for JSON."""
    present = cells.dropna() if cells.hasnans else cells
    if present.empty:
        return None
    if method == "rounded_mean":
        return math.floor(present.mean() + 0.5)
    if method == "most_frequent":
        # As in KNIME, a tie goes to the value that reached the top count first.
        running = present.groupby(present, sort=False).cumcount()
        value = present.iloc[[int(running.argmax())]].tolist()[0]
    else:
        value = getattr(present, method)()
        value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, Value) else str(value)
