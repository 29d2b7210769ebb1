"""The Date Difference node."""

from typing import Annotated, Literal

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
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    RowWiseNode,
    Schema,
    Specs,
    Table,
)
from kernelflow.extend.provisional import Sources
from kernelflow_nodes.cells_by_type import Cells, as_dates, in_zone_of
from kernelflow_nodes.computed_columns import (
    ReplacesColumn,
    ResultColumn,
    as_integers,
    require_result_name,
    result_column,
)

_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_MONTHS = {"months": 1, "years": 12}
_DateColumn = Annotated[str | None, ColumnOf(types=(ColumnType.DATE,)), Automatic("the fixed date")]


class DateDifference(RowWiseNode):
    """Computes the time from one date to another, such as an age or the days until a delivery.

    Give two columns, or one and a fixed date. Weeks and shorter units come with their fraction;
    months and years are those completed, as in an age. An end before its start gives a negative
    number, and a missing date a missing one.
    """

    info = NodeInfo(
        "Date Difference",
        "Columns",
        "calendar-expand-horizontal",
        ("time", "duration", "age", "between", "since", "elapsed", "subtract", "timedelta"),
    )
    inputs = {"table": Port(TABLE, "Rows with dates.")}
    outputs = {"table": Port(TABLE, "The rows with the difference.")}

    start: _DateColumn = Field(default=None, description="The column to count from.")
    end: _DateColumn = Field(default=None, description="The column to count to.")
    fixed_date: Annotated[str | None, Automatic("none")] = Field(
        default=None, description="A date like 2024-12-31, in place of one of the two columns."
    )
    unit: Literal["seconds", "minutes", "hours", "days", "weeks", "months", "years"] = Field(
        default="days", description="What to count."
    )
    column: ResultColumn = "difference"
    replace: ReplacesColumn = False

    def sources(self, table: Schema) -> Sources:
        return {self.column: [name for name in (self.start, self.end) if name is not None]}

    def configure(self, table: Schema) -> Specs:
        self._fixed()
        require_result_name(table, self.column, self.replace)
        if self.replace and self.column not in table and not table.complete:
            return {}
        return {"table": table.with_columns([self._column(table)])}

    def execute(self, context: Context, table: Table) -> Outputs:
        start, end = self._ends(table)
        if self.unit in _SECONDS:
            counts: Cells = (end - start).dt.total_seconds() / _SECONDS[self.unit]
        else:
            counts = as_integers(np.trunc(_whole_months(start, end) / _MONTHS[self.unit]))
        return {"table": table.with_columns({self.column: counts}, [self._column(table.schema)])}

    def _fixed(self) -> Cells:
        """One cell, which is missing if two columns are given."""
        if (self.start, self.end, self.fixed_date).count(None) != 1:
            raise NodeError("Set 'start' and 'end', or one of them and 'fixed_date'.", "start")
        dates = as_dates(pd.Series([self.fixed_date], dtype="str"))
        if self.fixed_date is not None and dates.hasnans:
            raise NodeError(
                f"'{self.fixed_date}' is no date. Write it like 2024-12-31 or 2024-12-31 17:45.",
                "fixed_date",
            )
        return dates

    def _ends(self, table: Table) -> tuple[Cells, Cells]:
        """In one time zone, and in microseconds, as nanoseconds overflow after 292 years."""
        given = [table.column(name) for name in self.sources(table.schema)[self.column]]
        if self.fixed_date is not None:
            fixed = self._fixed().repeat(len(table)).set_axis(given[0].index)
            given.insert(self.start is not None, fixed)
        start, end = (dates.dt.as_unit("us") for dates in given)
        if not (start.count() and end.count()):
            # An empty column has no time zone, whatever its dates would have had.
            return start.dt.tz_localize(None), end.dt.tz_localize(None)
        if self.start is None:
            return in_zone_of(start, end, typed=True), end
        return start, in_zone_of(end, start, typed=self.end is None)

    def _column(self, schema: Schema) -> Column:
        read, meaning = self.sources(schema)[self.column], f"{self.fixed_date} {self.unit}"
        return result_column(schema, self.column, ColumnType.NUMBER, read, self.info.title, meaning)


def _whole_months(start: Cells, end: Cells) -> Cells:
    """A month is complete once the same day of the month and time of day has come."""
    months = 12 * (end.dt.year - start.dt.year) + end.dt.month - start.dt.month
    rest = np.sign((_into_month(end) - _into_month(start)).dt.total_seconds())
    whole: Cells = months + rest * (months * rest < 0)
    return whole


def _into_month(dates: Cells) -> Cells:
    clock = dates.dt.tz_localize(None)
    time: Cells = clock - clock.dt.normalize() + pd.to_timedelta(clock.dt.day, unit="D")
    return time
