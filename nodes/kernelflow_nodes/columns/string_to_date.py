"""The String to Date node."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    ColumnOf,
    ColumnType,
    Context,
    NodeInfo,
    Outputs,
    Port,
    RowWiseNode,
    Schema,
    Specs,
    Table,
)
from kernelflow.extend.provisional import Sources
from kernelflow_nodes.cells_by_type import Cells, as_texts
from kernelflow_nodes.columns.conversion import present_texts, report_invalid, retyped
from kernelflow_nodes.date_formats import checked_format, dates_in_format, example_in


class StringToDate(RowWiseNode):
    """Turns text such as `31.12.2024`, or numbers such as 20241231, into dates.

    The format has the codes %Y or %y for the year; %m, or %b for its English name, for the month;
    %d for the day; %H, %M, %S and %f for the time, or %I and %p; and %z for a time zone. Dates like
    `2024-12-31 17:45` need no format. Blanks and marks such as NA become missing cells.
    """

    info = NodeInfo(
        "String to Date",
        "Columns",
        "calendar-import",
        ("convert", "parse", "type", "time", "timestamp", "to_datetime", "strptime"),
    )
    inputs = {"table": Port(TABLE, "The rows with dates written as text.")}
    outputs = {"table": Port(TABLE, "The rows with those columns as dates.")}

    columns: Annotated[tuple[str, ...], ColumnOf(types=(ColumnType.TEXT, ColumnType.NUMBER))] = (
        Field(min_length=1, description="The columns to convert.")
    )
    date_format: Annotated[
        str | None, Automatic("like 2024-12-31"), AfterValidator(checked_format)
    ] = Field(default=None, description="How the dates are spelt, such as %d.%m.%Y %H:%M.")
    invalid: Literal["fail", "missing"] = Field(
        default="fail", description="At text that is not a date: stop, or leave the cell missing."
    )

    def sources(self, table: Schema) -> Sources:
        return {name: [name] for name in self.columns}

    def configure(self, table: Schema) -> Specs:
        return {"table": table.with_columns(retyped(table, self.columns, ColumnType.DATE))}

    def execute(self, context: Context, table: Table) -> Outputs:
        values = {name: self._dates(context, table.column(name)) for name in self.columns}
        like = retyped(table.schema, self.columns, ColumnType.DATE)
        return {"table": table.with_columns(values, like)}

    def _dates(self, context: Context, cells: Cells) -> Cells:
        # The order of day and month is never guessed: in a pipeline, it would vary with the rows.
        texts = present_texts(as_texts(cells))
        dates = dates_in_format(texts, self.date_format)
        what = f"date like {example_in(self.date_format)}"
        report_invalid(context, texts[dates.isna()].dropna(), what, "'date_format'", self.invalid)
        return dates
