"""Finding the predictions of several models in one table, and the rows that all have scored."""

import re
from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import Field

from kernelflow.extend import Automatic, Column, ColumnOf, ColumnType, Context, Table
from kernelflow_nodes.evaluation.comparing import scorable

PredictedColumns = Annotated[
    tuple[str, ...] | None,
    ColumnOf(),
    Automatic("every model's"),
    Field(description="The columns of predictions whose models to show."),
]
ROW_COUNTS = {
    "rows": "The number of rows scored.",
    "missing": "The number of rows that lack the true value, or any model's answer.",
}
MODEL = Column("Model", ColumnType.TEXT)
# How Test & Score names a column after its model.
_OF_MODEL = re.compile(r"Prediction \(.*\) \[(.+)\]", re.DOTALL)


def is_compared(column: Column) -> bool:
    """Whether it holds the predictions of one of Test & Score's models."""
    return bool(column.predicts and _OF_MODEL.fullmatch(column.name))


def model_names(columns: Sequence[str]) -> list[str]:
    """The ids that Test & Score has put into these columns' names, or else the names themselves."""
    names = [found[1] if (found := _OF_MODEL.fullmatch(one)) else one for one in columns]
    return names if len(set(names)) == len(names) else list(columns)


def scorable_by_all(
    context: Context, table: Table, actual: str, by_model: Iterable[Iterable[str]]
) -> Table:
    """The rows that have the true value and each model's answer, so that the figures compare."""
    rows = table
    for columns in by_model:
        own = context.fresh()
        rows = scorable(own, rows, actual, *columns)
        context.warnings += [one for one in own.warnings if one not in context.warnings]
    context.record(rows=len(rows), missing=len(table) - len(rows))
    return rows
