"""From a table and a learner's settings to the rows that it is fitted on."""

from dataclasses import dataclass
from typing import Any

from kernelflow.errors import NodeError, counted, listing
from kernelflow.modelling.checks import (
    computable_numbers,
    require_rows,
    some_rows,
    warn_if_filled,
    warn_of_stray_words,
)
from kernelflow.modelling.ids import warn_of_ids
from kernelflow.modelling.labels import Classes, distinct_labels
from kernelflow.modelling.predictive import PredictiveSpec
from kernelflow.modelling.roles import Roles, gives_away
from kernelflow.node.base import Context
from kernelflow.node.saved import Floats
from kernelflow.tables.table import ColumnType, Schema, Table


@dataclass(frozen=True)
class Training:
    """The rows that have all that the learner needs."""

    table: Table
    roles: Roles
    # For the model that is to be made.
    spec: PredictiveSpec
    # How many rows each stands for, if not one. All are above 0.
    weights: Floats | None
    # None unless the target holds classes.
    found_classes: Classes | None

    @property
    def x(self) -> Floats:
        """The features as a matrix."""
        return computable_numbers(self.table, self.roles.features)

    @property
    def y(self) -> Floats:
        """The target's numbers."""
        return self.table.numbers([self.spec.target.name])[:, 0]

    @property
    def classes(self) -> Classes:
        assert self.found_classes is not None, "Only a model that `classifies` has classes."
        return self.found_classes


def usable_rows(context: Context, table: Table, roles: Roles, takes_missing: bool = False) -> Table:
    """The rows to learn from. Warns of those that are left out, and of doubtful columns."""
    require_rows(table)
    _review_columns(context, table.schema, roles)
    if roles.weight:
        table = _rows_with_weight(table, roles.weight)
    if roles.automatic:
        _review_choice(context, table, roles)
    needed = [roles.target, roles.weight]
    table = _complete_rows(
        context, table, [*(() if takes_missing else roles.features), *filter(None, needed)]
    )
    if roles.target and table.schema[roles.target].type is ColumnType.NUMBER:
        computable_numbers(table, [roles.target])
    return table


def _rows_with_weight(table: Table, name: str) -> Table:
    """A row of weight 0 is as if it were absent."""
    weights = table.numbers([name])[:, 0]
    if (weights < 0).any():
        rows = some_rows(table.row_ids[weights < 0])
        raise NodeError(f"Weights cannot be negative, but '{name}' is in {rows}.", "weight_column")
    if not weights.any():
        raise NodeError(f"Every weight in '{name}' is 0. Choose another column.", "weight_column")
    return table if weights.all() else table.take(weights != 0)


def _complete_rows(context: Context, table: Table, used: list[str]) -> Table:
    if not (incomplete := table.gaps(used)).any():
        return table
    missing: Any = table.columns(used).isna().to_numpy()
    gaps = [name for name, gap in zip(used, missing.any(axis=0), strict=True) if gap]
    if blank := [name for name, gap in zip(used, missing.all(axis=0), strict=True) if gap]:
        raise NodeError(
            f"None of the {counted(len(table), 'training row')} has a value in "
            f"{listing(blank)}. Fill in such a column, leave it out, or check how the rows "
            "were filtered or split."
        )
    if incomplete.all():
        raise NodeError(
            f"Every row has a missing cell in {listing(gaps)}. Fill them in, or leave such a "
            "column out of 'features'."
        )
    context.warn(
        f"Left out {counted(int(incomplete.sum()), 'row')} of {len(table):,} with a missing "
        f"cell in {listing(gaps)} ({some_rows(table.row_ids[incomplete])}). "
        "Fill in the cells to learn from them too."
    )
    return table.take(~incomplete)


def _review_columns(context: Context, schema: Schema, roles: Roles) -> None:
    """Warn of a column whose history does not suit its role."""
    if roles.target:
        warn_if_filled(context, schema[roles.target])
    if roles.target and (other := schema[roles.target].balanced_by):
        context.warn(
            f"The rows were balanced by '{other}', the last text column, and not by the target "
            f"'{roles.target}'. Set 'column' in the node that did that."
        )
    if roles.target and schema[roles.target].normalized:
        context.warn(
            f"The target '{roles.target}' went through a normalizer, so this model predicts on "
            "the normalized scale. Add it to the normalizer's 'exclude', or predict with a "
            "Pipeline."
        )
    if roles.weight and schema[roles.weight].normalized:
        context.warn(
            f"The weights in '{roles.weight}' went through a normalizer, which changes how much "
            "each row counts. Add the column to the normalizer's 'exclude'."
        )
    if answers := [name for name in roles.features if gives_away(schema[name], roles.target)]:
        context.warn(
            f"Made from the target, and so giving the answer away: {listing(answers)}. Remove "
            "such a column from 'features'."
        )
    if mixed := [name for name in roles.features if roles.target in schema[name].mixes]:
        context.warn(
            f"Leakage: the target '{roles.target}' went into {listing(mixed)}, which gives the "
            "answer away. Leave it, and any column made from it, out of the formula, rules, "
            "'features' or 'columns' of the node that computes them."
        )
    made_from = _first_ingredients(schema, roles.target) if roles.target else []
    # From several columns, a target can be worth learning; from one, it is that column again.
    if len(made_from) == 1 and (
        twins := [name for name in roles.features if made_from[0] in schema.ingredients([name])]
    ):
        context.warn(
            f"Leakage: the target '{roles.target}' is computed from '{made_from[0]}' alone, and so "
            f"is given away by {listing(twins)}. Ignore such a column in Column Roles, or leave it "
            "out of 'features'."
        )


def _first_ingredients(schema: Schema, name: str) -> list[str]:
    """Those that a column mixes, but for any that were only made on the way."""
    return [
        one
        for one in schema[name].mixes
        if one not in schema or one in schema[one].mixes or schema.ingredients([one]) == (one,)
    ]


def _review_choice(context: Context, table: Table, roles: Roles) -> None:
    """The user has named no features, so say which columns may be taken or left by mistake."""
    schema = table.schema
    if empty := [column.name for column in schema if column.empty and not column.role]:
        context.warn(
            f"Empty, and so not used as features: {listing(empty)}. Fill in such a column to use "
            "it, or set 'features' to confirm."
        )
    encoded = {schema[name].encodes for name in roles.features}
    settled = {*schema.names(ColumnType.NUMBER), *empty, *encoded, *roles.features, roles.target}
    ignored = [name for name in schema.in_use() if name not in settled]
    ignored = [
        name
        for name in ignored
        if not warn_of_stray_words(context, table, name, "not used as a feature")
    ]
    if roles.target:  # As the last text column, it may have become the target unasked.
        warn_of_stray_words(context, table, roles.target, "taken for classes")
    if ignored and not roles.carries_labels:
        what = "Neither numbers nor text" if roles.reads_categories else "Not numeric"
        context.warn(
            f"{what}, and so not used as features: {listing(ignored)}. Convert such a column "
            "to use it, or set 'features' to confirm."
        )
    for name in roles.features if roles.reads_categories else ():
        warn_of_stray_words(context, table, name, "taken for categories")
    warn_of_ids(context, table, roles.features, roles.reads_categories)


def warn_of_idle_classes(context: Context, table: Table, target: str, weight: str) -> None:
    heaviest = table.column(weight).groupby(table.column(target)).max()
    if idle := distinct_labels(heaviest.index[heaviest == 0].to_series(), "sorted"):
        context.warn(
            f"Every row of {listing(idle)} has weight 0, so the model will never predict such a "
            "class. Weigh some of its rows, or remove them to confirm."
        )
