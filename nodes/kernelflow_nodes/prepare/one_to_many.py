"""The One to Many and One to Many (Apply) nodes."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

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
    listing,
    unique_name,
)
from kernelflow.extend.provisional import (
    codes_of,
    require_rows,
    warn_of_lookalikes,
    warn_of_stray_words,
)
from kernelflow_nodes.cells_by_type import as_texts
from kernelflow_nodes.prepare.encoding import ENCODING, Encoding, EncodingSpec

_MOST_COLUMNS, _MOST_CELLS = 20_000, 500_000_000
# With this many rows and no two alike, a column is an id and no category.
_FEWEST_IDS = 20


class OneToMany(Node):
    """Turns each category of a column into a column of zeros and ones, which a learner can use.

    The new columns are named like `island=Dream`, and a missing cell gives zeros in all of them.
    The original columns stay, so any of them can still be the target: a learner leaves out the
    columns that were made from its target. Fit it on the training rows, and give its model to a
    One to Many (Apply) for the test rows.
    """

    info = NodeInfo(
        "One to Many",
        "Prepare",
        "table-split-cell",
        ("one-hot", "dummy", "encode", "categorical", "nominal", "get_dummies", "OneHotEncoder"),
    )
    inputs = {"table": Port(TABLE, "The rows to take the categories from, and to encode.")}
    outputs = {
        "table": Port(TABLE, "The rows with a column for each category."),
        "model": Port(ENCODING, "Each column's categories."),
    }

    columns: Annotated[
        tuple[str, ...] | None, ColumnOf(), Automatic("all text and boolean columns")
    ] = Field(default=None, description="The columns to encode.")
    exclude: Annotated[tuple[str, ...], ColumnOf()] = Field(
        default=(), description="Columns not to encode."
    )
    remove_originals: bool = Field(
        default=False, description="Drop the encoded columns. Then put the target in 'exclude'."
    )
    max_categories: Annotated[int, Advanced()] = Field(
        default=100, ge=1, description="A column with more, such as one of names, is not encoded."
    )
    prefix: Annotated[bool, Advanced()] = Field(
        default=True,
        description="Name a new column `island=Dream`. If off it is `Dream`, as in KNIME, or "
        "`Dream_island` where columns share a category.",
    )

    def configure(self, table: Schema) -> Specs:
        removed = self._names(table) if self.remove_originals else []
        kept = tuple(column for column in table if column.name not in removed)
        return {"table": Schema(kept, complete=False), "model": EncodingSpec(self.remove_originals)}

    def execute(self, context: Context, table: Table) -> Outputs:
        require_rows(table)
        names = self._names(table.schema)
        if not names:
            context.warn(
                "There is no text or boolean column to encode. For numbers, set 'columns'."
            )
        columns: dict[str, dict[str, str]] = {}
        taken = set(table.schema.names())
        categories = {name: self._categories(context, table, name) for name in names}
        every = [category for own in categories.values() for category in own]
        _require_room([name for name in names if categories[name]], len(every), table)
        plain = "{category}" if len(set(every)) == len(every) else "{category}_{name}"
        pattern = "{name}={category}" if self.prefix else plain
        for name in names:
            for category in categories[name]:
                new = unique_name(pattern.format(name=name, category=category), taken)
                columns.setdefault(name, {})[category] = new
                taken.add(new)
        model = Encoding(columns, self.remove_originals)
        return {"table": _encoded(context, model, table), "model": model}

    def _names(self, schema: Schema) -> list[str]:
        names = self.columns
        if names is None:
            categorical = schema.names(ColumnType.TEXT, ColumnType.BOOLEAN)
            names = tuple(name for name in categorical if not schema[name].predicts)
        return [name for name in schema.names() if name in names and name not in self.exclude]

    def _categories(self, context: Context, table: Table, name: str) -> list[str]:
        distinct = table.column(name).dropna().drop_duplicates()
        if self.columns is None:
            warn_of_stray_words(context, table, name, "taken for categories")
        if len(distinct) > self.max_categories:
            message = (
                f"'{name}' has {len(distinct):,} categories, too many to be encoded. Put it in "
                "'exclude', or raise 'max_categories'."
            )
            if self.columns is not None:
                raise NodeError(message, "max_categories")
            context.warn(message)
            return []
        if self.columns is None and len(distinct) == len(table) >= _FEWEST_IDS:
            context.warn(
                f"Encoded, but looks like a row id: '{name}'. A model learns nothing real from "
                "that. Put it in 'exclude', or set 'columns' to confirm it."
            )
        categories = as_texts(distinct.sort_values()).tolist()
        warn_of_lookalikes(context, categories)
        return categories


class OneToManyApply(Node):
    """Gives new rows the same columns of zeros and ones as a One to Many node gave its own.

    A category that the fitted rows did not have gives zeros in all of them, and a warning.
    Encoded columns that the table lacks, such as the target, are passed over.
    """

    info = NodeInfo(
        "One to Many (Apply)",
        "Prepare",
        "table-arrow-right",
        ("one-hot", "dummy", "encode", "transform", "test"),
    )
    inputs = {
        "model": Port(ENCODING, "From a One to Many node."),
        "table": Port(TABLE, "The rows to encode."),
    }
    outputs = {"table": Port(TABLE, "The rows with a column for each fitted category.")}

    def configure(self, model: EncodingSpec, table: Schema) -> Specs:
        return {} if model.removes_originals else {"table": replace(table, complete=False)}

    def execute(self, context: Context, model: Encoding, table: Table) -> Outputs:
        return {"table": _encoded(context, model, table)}


def _require_room(names: list[str], count: int, table: Table) -> None:
    if count > _MOST_COLUMNS or count * len(table) > _MOST_CELLS:
        raise NodeError(
            f"Encoding {listing(names)} would make {count:,} columns of {len(table):,} rows, and "
            f"the limits are {_MOST_COLUMNS:,} columns and {_MOST_CELLS:,} cells. Leave out a "
            "column of ids or names, or use fewer rows."
        )


def _encoded(context: Context, model: Encoding, table: Table) -> Table:
    names = [name for name in model.columns if name in table.schema]
    _require_room(names, sum(len(model.columns[name]) for name in names), table)
    values, like = {}, []
    for name in names:
        texts = as_texts(table.column(name))
        codes = codes_of(texts, list(model.columns[name]))
        if len(unseen := texts[(codes < 0) & texts.notna()]):
            context.warn(
                f"'{name}' has {listing(unseen.unique())} in {counted(len(unseen), 'row')}, which "
                "the fitted rows did not have. Such a row gets 0 for every category."
            )
        for code, new in enumerate(model.columns[name].values()):
            values[new] = (codes == code).astype(np.int64)
            like.append(Column(new, ColumnType.NUMBER, encodes=name))
    if clashes := [new for new in values if new in table.schema]:
        raise NodeError(f"The table has {listing(clashes)} already. Connect rows not yet encoded.")
    table = table.with_columns(values, like) if values else table
    return table.with_frame(
        table.to_pandas().drop(columns=names if model.removes_originals else [])
    )
