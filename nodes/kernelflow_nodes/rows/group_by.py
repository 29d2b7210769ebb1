"""The GroupBy node."""

from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from kernelflow.extend import (
    TABLE,
    Advanced,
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
    unique_name,
)
from kernelflow_nodes.cells_by_type import Cells

Aggregation = Literal[
    "mean",
    "median",
    "sum",
    "sd",
    "variance",
    "min",
    "max",
    "first",
    "last",
    "count",
    "unique_count",
]
Aggregations = Annotated[
    tuple[Aggregation, ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
Groups = Annotated[
    tuple[str, ...], ColumnOf(), Field(description="The columns whose values make a group.")
]
UsualAggregation = Annotated[
    Aggregation,
    Field(description="What to compute of each column. The sd and variance are a sample's."),
]
AggregatedColumns = Annotated[
    tuple[str, ...] | None,
    ColumnOf(),
    Automatic("all numeric, unless per column"),
    Field(description="The columns to compute it of."),
]
AggregationsByColumn = Annotated[
    dict[str, Aggregations],
    ColumnOf(),
    Advanced(),
    Field(description="Aggregations by column, like {mass: [mean, sd], city: first}."),
]
_OF_NUMBERS = ("mean", "median", "sum", "sd", "variance")
_OF_SAME_TYPE = ("min", "max", "first", "last")
_IN_PANDAS = {"sd": "std", "variance": "var", "unique_count": "nunique"}


class GroupBy(Node):
    """Sums up each group of rows in one row.

    The result has the groups in sorted order, the number of rows in each, and a column such as
    `Mean(mass)` for each aggregation. Missing cells are passed over, but a missing group value
    makes a group of its own. Without `groups`, the whole table is one group.
    """

    info = NodeInfo(
        "GroupBy", "Rows", "group", ("aggregate", "summarize", "mean", "sum", "count", "group by")
    )
    inputs = {"table": Port(TABLE, "The rows to group.")}
    outputs = {"table": Port(TABLE, "A row for each group.")}

    groups: Groups = ()
    aggregation: UsualAggregation = "mean"
    columns: AggregatedColumns = None
    per_column: AggregationsByColumn = {}
    count_rows: bool = Field(default=True, description="Add the column Rows, each group's size.")

    @property
    def learns_from_rows(self) -> bool:
        """Joined back to its rows, a group's mean of the target gives their answers away."""
        return True

    def configure(self, table: Schema) -> Specs:
        if not table.complete:
            return {}
        columns = [Column(name, table[name].type) for name in dict.fromkeys(self.groups)]
        if self.count_rows:
            columns.append(Column(unique_name("Rows", self.groups), ColumnType.NUMBER))
        for new, (name, how) in self._aggregations(table).items():
            if how in _OF_NUMBERS:
                setting = "per_column" if name in self.per_column else "columns"
                table.require(name, ColumnType.NUMBER, ColumnType.BOOLEAN, setting=setting)
            columns.append(
                Column(new, table[name].type if how in _OF_SAME_TYPE else ColumnType.NUMBER)
            )
        if not columns:
            raise NodeError("The result would have no column. Set 'groups' or 'columns'.", "groups")
        return {"table": Schema(tuple(columns))}

    def execute(self, context: Context, table: Table) -> Outputs:
        names = list(dict.fromkeys(self.groups))
        keys: Any = [table.column(name) for name in names] or np.zeros(len(table))
        grouped = table.to_pandas().groupby(keys, dropna=False)
        sizes = grouped.size()
        columns = {unique_name("Rows", names): sizes} if self.count_rows else {}
        for new, (name, how) in self._aggregations(table.schema).items():
            with np.errstate(all="ignore"):
                columns[new] = _aggregate(grouped[name], table.column(name), how)
            if how in _OF_NUMBERS and table.column(name).dtype.kind == "f":
                _review(context, grouped[name], table.column(name), how, columns[new], new)
        frame = pd.DataFrame(columns, index=sizes.index)
        return {"table": Table(frame.reset_index(drop=not names))}

    def _aggregations(self, schema: Schema) -> dict[str, tuple[str, str]]:
        """Each new column's name, with the column that it sums up, and how."""
        names = self.columns
        if names is None:
            numeric = [] if self.per_column else schema.names(ColumnType.NUMBER)
            names = tuple(name for name in numeric if name not in self.groups)
        wanted = dict.fromkeys(names, (self.aggregation,)) | self.per_column
        return {
            unique_name(f"{_title(how)}({name})", self.groups): (name, how)
            for name, hows in wanted.items()
            for how in hows
        }


def _aggregate(groups: Any, cells: Cells, how: str) -> Any:
    if how != "sum":
        return groups.agg(_IN_PANDAS.get(how, how))
    # Beyond 64 bits, a sum of integers would wrap around.
    if cells.dtype.kind in "iu" and cells.astype("float64").abs().sum() >= 2**63:
        groups = cells.astype("float64").groupby(groups.ngroup())
    return groups.sum(min_count=1).array


def _review(context: Context, groups: Any, cells: Cells, how: str, results: Any, new: str) -> None:
    """Infinity less infinity is undefined, and a sum of huge numbers overflows."""
    figures = pd.Series(results).to_numpy(np.float64, na_value=np.nan)
    if np.isfinite(figures).all():
        return
    is_infinite = np.isinf(cells.to_numpy(np.float64, na_value=np.nan))
    has_infinity = np.bincount(groups.ngroup(), is_infinite, len(figures)) > 0
    has_enough = groups.count().to_numpy() >= (2 if how in ("sd", "variance") else 1)
    for faulty, fault, cause in [
        (
            np.isnan(figures) & has_enough & has_infinity,
            "is undefined, and so missing,",
            "infinite",
        ),
        (~np.isfinite(figures) & has_enough & ~has_infinity, "overflowed", "huge"),
    ]:
        if faulty.any():
            context.warn(
                f"'{new}' {fault} in {counted(int(faulty.sum()), 'group')} where '{cells.name}' "
                f"has {cause} values. Remove them with a Row Filter."
            )


def _title(aggregation: str) -> str:
    return "SD" if aggregation == "sd" else aggregation.replace("_", " ").capitalize()
