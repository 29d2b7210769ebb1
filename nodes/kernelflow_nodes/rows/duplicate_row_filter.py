"""The Duplicate Row Filter node."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    ColumnOf,
    Context,
    Metrics,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    ShowWhen,
    Specs,
    Summary,
    Table,
    counted,
    listing,
)
from kernelflow.extend.provisional import ALL_TYPES, title_of

_BY_VALUE = ("min", "max")


class DuplicateRowFilter(Node):
    """Keeps one of each set of rows that are alike.

    Two missing cells are alike. The rows keep their order and their ids.

    Put it straight after the reader, before any split or folds: a row whose copy was among the
    training rows flatters the score. A model's chain starts after this node, so the folds are dealt
    from the rows that it keeps, and a pipeline still predicts every row that it is given.
    """

    info = NodeInfo(
        "Duplicate Row Filter",
        "Rows",
        "content-duplicate",
        ("unique", "distinct", "deduplicate", "drop_duplicates", "repeated", "copies"),
    )
    inputs = {"table": Port(TABLE, "All the rows, before any split.")}
    outputs = {
        "table": Port(TABLE, "The rows that are kept."),
        "duplicates": Port(TABLE, "The rows that are removed."),
    }
    metrics = {"rows": "The number of rows kept.", "removed": "The number of rows removed."}

    columns: Annotated[
        tuple[str, ...] | None,
        ColumnOf(types=ALL_TYPES),
        Automatic("all but ids and ignored columns"),
    ] = Field(default=None, min_length=1, description="The columns in which rows must be alike.")
    keep: Literal["first", "last", "min", "max"] = Field(
        default="first",
        description="Which row of each set to keep: by its place, or by its value in a column.",
    )
    by: Annotated[str | None, ColumnOf(), ShowWhen("keep", _BY_VALUE)] = Field(
        default=None,
        description="That column. Of rows that tie the first is kept, and a missing cell loses.",
    )

    def configure(self, table: Schema) -> Specs:
        if self.keep in _BY_VALUE and self.by in (None, *(self.columns or ())):
            raise NodeError(
                f"To keep the {self.keep}, set 'by' to a column that is not among 'columns'.", "by"
            )
        if table.complete and not self._compared(table):
            raise NodeError(
                "There is no column to compare but ids and ignored ones. Set 'columns'.", "columns"
            )
        return {"table": table, "duplicates": table}

    def execute(self, context: Context, table: Table) -> Outputs:
        schema = table.schema
        removed = self._repeated(table, self._compared(schema))
        context.record(rows=int((~removed).sum()), removed=int(removed.sum()))
        if self.columns is None and removed.any():
            self._warn_of_other_ids(context, table, removed)
        if steps := dict.fromkeys(map(title_of, schema.preparation(schema.names()))):
            context.warn(
                f"These rows have been through {listing(steps)}. A model's chain starts after this "
                "node, so a pipeline would lack such a step, and folds would not fit it anew. "
                "Remove the duplicates first."
            )
        return {"table": table.take(~removed), "duplicates": table.take(removed)}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        kept, removed = int(metrics["rows"] or 0), int(metrics["removed"] or 0)
        return Summary(
            f"Removed {counted(removed, 'duplicate')} of {counted(kept + removed, 'row')}"
        )

    def _compared(self, schema: Schema) -> list[str]:
        by = self.by if self.keep in _BY_VALUE else None
        return [name for name in dict.fromkeys(self.columns or schema.in_use()) if name != by]

    def _repeated(self, table: Table, names: list[str]) -> NDArray[np.bool_]:
        rows = table.columns(names)
        if self.by and self.keep in _BY_VALUE:
            cells = table.column(self.by).sort_values(ascending=self.keep == "min", kind="stable")
            return rows.loc[cells.index].duplicated().loc[rows.index].to_numpy()
        return rows.duplicated(keep="last" if self.keep == "last" else "first").to_numpy()

    def _warn_of_other_ids(
        self, context: Context, table: Table, removed: NDArray[np.bool_]
    ) -> None:
        """Two customers may be alike in all that is known of them, and still be two."""
        if not (
            marked := [
                column.name for column in table.schema if column.role and column.name != self.by
            ]
        ):
            return
        exact = self._repeated(table, self._compared(table.schema) + marked)
        if count := int((removed & ~exact).sum()):
            context.warn(
                f"Removed {counted(count, 'row')} that differed only in ids or ignored columns "
                f"({listing(marked)}). Set 'columns' to compare those too, or to confirm."
            )
