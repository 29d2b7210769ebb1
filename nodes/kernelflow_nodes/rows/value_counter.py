"""The Value Counter node."""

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
    Metrics,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Summary,
    Table,
    counted,
    unique_name,
)
from kernelflow.extend.provisional import SCALAR_TYPES

_SHOWN = 10


class ValueCounter(Node):
    """Counts how often each value of a column occurs.

    The commonest comes first, and values that tie are sorted. The missing cells count as one value.
    """

    info = NodeInfo(
        "Value Counter", "Rows", "counter", ("frequency", "value_counts", "tally", "class balance")
    )
    inputs = {"table": Port(TABLE, "The rows to count.")}
    outputs = {"table": Port(TABLE, "Each value, with its Count and its Share of the rows.")}
    metrics = {
        "column": "The column that is counted.",
        "distinct": "The number of distinct values.",
        "missing": "The number of missing cells.",
    }

    column: Annotated[str | None, ColumnOf(), Automatic("the last text column")] = Field(
        default=None, description="The column to count."
    )

    @property
    def learns_from_rows(self) -> bool:
        """Joined back to their rows, the target's counts give the answers away."""
        return True

    def configure(self, table: Schema) -> Specs:
        if not table.complete:
            return {}
        name = self.column or usual_category(table, "column")
        figures = (Column(new, ColumnType.NUMBER) for new in _new_names(name))
        return {"table": Schema((Column(name, table[name].type), *figures))}

    def execute(self, context: Context, table: Table) -> Outputs:
        name = self.column or usual_category(table.schema, "column")
        cells = table.column(name)
        counts = cells.groupby(cells, dropna=False).size().astype("int64")
        counts = counts.sort_values(ascending=False, kind="stable")
        missing = int(cells.isna().sum())
        context.record(column=name, distinct=len(counts) - bool(missing), missing=missing)
        count, share = _new_names(name)
        frame = pd.DataFrame({count: counts, share: counts / len(table)})
        return {"table": Table(frame.reset_index())}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        counts = outputs["table"]
        assert isinstance(counts, Table)
        title = "Values" if len(counts) <= _SHOWN else f"The {_SHOWN} commonest"
        return Summary(
            f"{counted(int(metrics['distinct'] or 0), 'value')} of '{metrics['column']}'",
            tables={title: counts.take(np.arange(min(len(counts), _SHOWN)))},
        )


def usual_category(schema: Schema, setting: str) -> str:
    """The last text column or, failing that, the last of any type."""
    if names := schema.in_use(ColumnType.TEXT) or schema.in_use(*SCALAR_TYPES):
        return names[-1]
    raise NodeError(f"The table has no column but ids and ignored ones. Set '{setting}'.", setting)


def _new_names(column: str) -> list[str]:
    return [unique_name(name, [column]) for name in ("Count", "Share")]
