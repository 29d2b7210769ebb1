"""The Column Roles node."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from kernelflow.extend import (
    TABLE,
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
    listing,
)
from kernelflow.extend.provisional import ALL_TYPES, Sources


class ColumnRoles(RowWiseNode):
    """Marks columns as ids or as ignored, so that they are carried along but never learnt from.

    No later learner takes such a column as a feature or a target, and no step changes it unless it
    is named there. It stays beside the predictions, can group the folds, and can go into a formula.
    """

    info = NodeInfo(
        "Column Roles",
        "Columns",
        "tag-outline",
        ("id", "ignore", "identifier", "meta", "exclude", "skip", "key", "select columns"),
    )
    inputs = {"table": Port(TABLE, "Any rows.")}
    outputs = {"table": Port(TABLE, "The same rows and columns, marked.")}

    ids: Annotated[tuple[str, ...], ColumnOf(types=ALL_TYPES)] = Field(
        default=(), description="Columns that name a row or a group, such as a customer's number."
    )
    ignored: Annotated[tuple[str, ...], ColumnOf(types=ALL_TYPES)] = Field(
        default=(), description="Other columns to leave out, such as what is known only afterwards."
    )

    def sources(self, table: Schema) -> Sources:
        return {}

    def configure(self, table: Schema) -> Specs:
        if twice := [name for name in self.ids if name in self.ignored]:
            raise NodeError(f"{listing(twice)}: give 'ids' or 'ignored', not both.", "ignored")
        return {"table": table.with_columns(self._marked(table))}

    def execute(self, context: Context, table: Table) -> Outputs:
        return {"table": table.with_history(self._marked(table.schema))}

    def _marked(self, table: Schema) -> list[Column]:
        return [
            replace(column, role="id" if column.name in self.ids else "ignored")
            for column in table
            if column.name in (*self.ids, *self.ignored)
        ]
