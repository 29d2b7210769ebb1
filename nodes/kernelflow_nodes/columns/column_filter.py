"""The Column Filter node."""

from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    Column,
    ColumnOf,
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
from kernelflow.extend.provisional import ALL_TYPES, Sources


class ColumnFilter(RowWiseNode):
    """Keeps some columns and drops the others.

    A column is kept if it passes every setting that is given. The columns stay in their order.
    """

    info = NodeInfo(
        "Column Filter",
        "Columns",
        "table-column-remove",
        ("select", "drop", "remove", "keep", "delete"),
    )
    inputs = {"table": Port(TABLE, "The rows with all their columns.")}
    outputs = {"table": Port(TABLE, "The rows with the kept columns.")}

    columns: Annotated[tuple[str, ...] | None, ColumnOf(types=ALL_TYPES), Automatic("all")] = Field(
        default=None, description="The columns to keep."
    )
    exclude: Annotated[tuple[str, ...], ColumnOf(types=ALL_TYPES)] = Field(
        default=(), description="The columns to drop."
    )
    pattern: Annotated[str | None, Advanced(), Automatic("any name")] = Field(
        default=None,
        description="Keep only names like petal_*, where * is any text and ? one character.",
    )
    column_type: Annotated[
        Literal["number", "text", "boolean", "date"] | None, Advanced(), Automatic("any type")
    ] = Field(default=None, description="Keep only columns of this type.")

    def sources(self, table: Schema) -> Sources:
        return {}

    def configure(self, table: Schema) -> Specs:
        kept = self._kept(table)
        if not kept and table.complete:
            raise NodeError("No column is left. Keep at least one.", "columns")
        all_known = self.columns is not None and all(name in table for name in self.columns)
        return {"table": replace(table, columns=kept, complete=table.complete or all_known)}

    def execute(self, context: Context, table: Table) -> Outputs:
        return {"table": table.select([column.name for column in self._kept(table.schema)])}

    def _kept(self, table: Schema) -> tuple[Column, ...]:
        # A bracket is common in names, as in `mass [g]`, and so stands for itself.
        pattern = (self.pattern or "*").replace("[", "[[]")
        chosen = set(table.names() if self.columns is None else self.columns) - set(self.exclude)
        return tuple(
            column
            for column in table
            if column.name in chosen
            and fnmatchcase(column.name, pattern)
            and self.column_type in (None, column.type)
        )
