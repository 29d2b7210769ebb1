"""The Lag node."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
    ColumnOf,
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
    counted,
    listing,
)
from kernelflow.extend.provisional import some_rows
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.cells_by_type import take_or_missing
from kernelflow_nodes.computed_columns import require_new


class Lag(Node):
    """Gives each row the values of earlier rows, such as yesterday's sales, to forecast from.

    A new column is named like `sales(-1)`. It counts rows, not days, and is missing where there is
    no row so far back. The rows keep their order.

    A model's chain starts after this node, since a fold or a new row lacks its history. So lag the
    whole table before any split, and give a saved model rows that have been through a Lag.
    """

    info = NodeInfo(
        "Lag",
        "Columns",
        "history",
        ("shift", "previous", "time series", "forecast", "lag column", "autoregression"),
    )
    inputs = {"table": Port(TABLE, "All the rows of one series, or of several.")}
    outputs = {"table": Port(TABLE, "The rows with the earlier values.")}

    columns: Annotated[tuple[str, ...], ColumnOf()] = Field(
        min_length=1, description="The columns whose earlier values to append."
    )
    lags: tuple[int, ...] = Field(
        default=(1,), min_length=1, max_length=1000, description="How many rows back, like 1, 2, 7."
    )
    time_column: Annotated[
        str | None,
        ColumnOf(types=(ColumnType.DATE, ColumnType.NUMBER)),
        Automatic("the order of the rows"),
    ] = Field(default=None, description="The column that says which rows are earlier.")
    groups: Annotated[tuple[str, ...], ColumnOf()] = Field(
        default=(),
        description="Columns, such as the shop, whose values each have their own series.",
    )

    def configure(self, table: Schema) -> Specs:
        if not all(1 <= lag < 2**31 for lag in self.lags):
            raise NodeError("A lag counts rows back from 1, which is the row before.", "lags")
        if any(name not in table for name in self.columns):
            return {}
        columns = [column for _, _, column in self._columns(table)]
        require_new(table, [one.name for one in columns], "Rename it, or leave it out.", "lags")
        return {"table": table.with_columns(columns)}

    def execute(self, context: Context, table: Table) -> Outputs:
        order, series = self._in_order(context, table)
        # How many rows of its own series come before each.
        before = np.arange(len(order)) - np.searchsorted(series, series)
        values, columns = {}, list(self._columns(table.schema))
        for done, (name, lag, column) in enumerate(columns):
            context.progress(done / len(columns))
            places, earlier = np.flatnonzero(before >= lag), np.full(len(table), -1)
            earlier[order[places]] = order[places - lag]
            values[column.name] = take_or_missing(table.column(name), earlier).array
        if len(order) and before.max() < max(self.lags):
            context.warn(
                f"The longest series has {counted(int(before.max()) + 1, 'row')}, so the lag of "
                f"{max(self.lags):,} is missing in every row. Check 'lags' and 'groups'."
            )
        return {"table": table.with_columns(values, [column for _, _, column in columns])}

    def _in_order(self, context: Context, table: Table) -> tuple[Indices, Indices]:
        """The rows' positions, series by series and the earliest first; and their series."""
        keys = [*self.groups, *filter(None, [self.time_column])]
        if (lost := table.gaps(keys)).any():
            context.warn(
                f"A cell of {listing(keys)} is missing in {counted(int(lost.sum()), 'row')} "
                f"({some_rows(table.row_ids[lost])}). Such a row is in no series, and gets no "
                "earlier values."
            )
        rows = table.take(~lost)
        series = np.zeros(len(rows), np.intp)
        times: Indices = np.arange(len(rows))
        if self.groups:
            series[:] = rows.to_pandas().groupby(list(self.groups), sort=False).ngroup()
        if self.time_column:
            times = pd.factorize(rows.column(self.time_column), sort=True)[0]
        order = np.lexsort((times, series))
        follows = np.diff(series[order]) == 0
        if len(ties := np.flatnonzero(follows & (np.diff(times[order]) == 0))):
            first, second = rows.row_ids[order[ties[0] : ties[0] + 2]]
            raise NodeError(
                f"Rows {first} and {second} have the same '{self.time_column}', so neither is the "
                "earlier. Set 'groups' to what tells them apart, or sum them up with a GroupBy.",
                "groups",
            )
        dates = [] if self.time_column else table.schema.names(ColumnType.DATE)
        steps = (rows.column(name).take(order).diff().iloc[1:][follows] for name in dates)
        if dates and all((step <= pd.Timedelta(0)).any() for step in steps):
            context.warn(
                f"The rows were taken as they come, though {listing(dates)} does not rise from "
                "each to the next. Set 'time_column', and 'groups' if there are several series."
            )
        return np.flatnonzero(~lost)[order], series[order]

    def _columns(self, schema: Schema) -> Iterator[tuple[str, int, Column]]:
        """An earlier value of the target gives nothing away, so such a column mixes no other."""
        for name in dict.fromkeys(self.columns):
            old = schema[name]
            for lag in dict.fromkeys(self.lags):
                new = Column(f"{name}(-{lag})", old.type, lagged=True, normalized=old.normalized)
                yield name, lag, replace(new, prepared_by=old.prepared_by)
