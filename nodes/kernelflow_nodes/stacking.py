"""Putting tables one below the other, with their columns matched by name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from kernelflow.extend import Column, ColumnType, Context, NodeError, Schema, Table
from kernelflow.extend.provisional import stack_tables
from kernelflow_nodes.cells_by_type import Cells, in_zone_of, take_or_missing
from kernelflow_nodes.whole_numbers import in_one_type, rounding_warning

KeptColumns = Literal["union", "intersection"]


def stacked_schema(schemas: Mapping[str, Schema], keep: KeptColumns | None, cure: str) -> Schema:
    """The keys name the tables in a message, and `cure` says how to make two types agree."""
    columns: dict[str, Column] = {}
    sources: dict[str, str] = {}
    for source, schema in schemas.items():
        for column in schema:
            name, known = column.name, columns.get(column.name)
            if keep == "intersection" and not all(name in one for one in schemas.values()):
                continue
            if known is None or known.empty:
                columns[name], sources[name] = column, source
            elif not column.empty and known.type is not column.type:
                raise NodeError(
                    f"Column '{name}' is of type {known.type} in {sources[name]} and "
                    f"{column.type} in {source}. {cure}"
                )
            elif not column.empty:
                columns[name] = replace(known, normalized=known.normalized or column.normalized)
    if keep == "intersection" and not columns:
        raise NodeError("The tables have no column in common. Rename some.", "keep_columns")
    return Schema(tuple(columns.values()))


def stack(context: Context, tables: Sequence[Table], schema: Schema) -> Table:
    """All the rows, with just the columns of `schema`, and missing cells where a table has none."""
    indexes = [table.to_pandas().index for table in tables]
    columns = {column.name: _parts(context, tables, column) for column in schema}
    widened = []
    for place, (table, index) in enumerate(zip(tables, indexes, strict=True)):
        own = {name: parts[place].set_axis(index) for name, parts in columns.items()}
        widened.append(table.with_frame(pd.DataFrame(own, index), schema))
    return stack_tables(widened)


def _parts(context: Context, tables: Sequence[Table], column: Column) -> list[Cells]:
    """The column's cells in each table, of one type."""
    name = column.name
    has_it = [name in one.schema and one.schema[name].empty == column.empty for one in tables]
    model = tables[has_it.index(True)].column(name)
    parts = [
        table.column(name) if has else take_or_missing(model, np.full(len(table), -1))
        for table, has in zip(tables, has_it, strict=True)
    ]
    if column.type is ColumnType.DATE:
        return [in_zone_of(part, model) for part in parts]
    if (alike := in_one_type(parts)) is None:
        context.warn(rounding_warning(name))
    return alike or parts
