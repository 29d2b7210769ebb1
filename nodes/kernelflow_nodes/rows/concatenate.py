"""The Concatenate node."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
    ColumnType,
    Context,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Table,
    listing,
)
from kernelflow.extend.provisional import stack_tables
from kernelflow_nodes.cells_by_type import in_zone_of, take_or_missing


class Concatenate(Node):
    """Puts the rows of one table below those of another.

    Columns are matched by name, and must have the same type. The rows keep their ids unless that
    would repeat one; then all are numbered anew.
    """

    info = NodeInfo(
        "Concatenate",
        "Rows",
        "table-row-plus-after",
        ("append", "stack", "union", "combine", "concat", "rbind"),
    )
    inputs = {
        "first": Port(TABLE, "The rows that come first."),
        "second": Port(TABLE, "The rows that follow."),
    }
    outputs = {"table": Port(TABLE, "The rows of both.")}

    keep_columns: Annotated[
        Literal["union", "intersection"] | None, Automatic("union, with a warning if they differ")
    ] = Field(default=None, description="Keep the columns of either table, or only those of both.")

    def configure(self, first: Schema, second: Schema) -> Specs:
        if not (first.complete and second.complete):
            return {}
        return {"table": self._schema(first, second)}

    def execute(self, context: Context, first: Table, second: Table) -> Outputs:
        schema = self._schema(first.schema, second.schema)
        lone = [
            name for name in schema.names() if (name in first.schema) != (name in second.schema)
        ]
        if lone and self.keep_columns is None:
            context.warn(
                f"Only one table has {listing(lone)}, so the other's rows have missing cells "
                "there. Rename such a column, or set 'keep_columns' to union or intersection."
            )
        first, second = _widened(first, second, schema), _widened(second, first, schema)
        dates = {
            name: in_zone_of(second.column(name), first.column(name))
            for name in schema.names(ColumnType.DATE)
        }
        return {"table": stack_tables([first, second.with_columns(dates) if dates else second])}

    def _schema(self, first: Schema, second: Schema) -> Schema:
        columns = {column.name: column for column in first}
        for column in second:
            columns[column.name] = (
                _merged(first[column.name], column) if column.name in first else column
            )
        if self.keep_columns == "intersection":
            columns = {name: columns[name] for name in columns if name in first and name in second}
            if not columns:
                raise NodeError("The tables have no column in common. Rename some.", "keep_columns")
        return Schema(tuple(columns.values()))


def _merged(one: Column, other: Column) -> Column:
    if one.empty or other.empty:
        return other if one.empty else one
    if one.type is not other.type:
        raise NodeError(
            f"Column '{one.name}' is of type {one.type} in the first table and {other.type} in the "
            "second. Convert one with Number to String or String to Number."
        )
    return replace(one, normalized=one.normalized or other.normalized)


def _widened(table: Table, other: Table, schema: Schema) -> Table:
    """`table` with just the columns of `schema`. Those it lacks take their type from `other`."""
    index, nowhere = table.to_pandas().index, np.full(len(table), -1)
    columns = {
        name: table.column(name)
        if name in table.schema and table.schema[name].empty == schema[name].empty
        else take_or_missing(other.column(name), nowhere).set_axis(index)
        for name in schema.names()
    }
    return table.with_frame(pd.DataFrame(columns), schema)
