"""From a table and a learner's settings to the arrays that it is fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from kernelflow.errors import counted, listing
from kernelflow.extend import (
    Advanced,
    Automatic,
    Column,
    ColumnOf,
    ColumnType,
    Context,
    NodeError,
    Schema,
    Table,
)
from kernelflow_ml.arrays import Floats
from kernelflow_nodes.checks import finite_numbers, require_rows, some_rows
from kernelflow_nodes.learn.advice import warn_of_ids

NUMERIC_COLUMN = ColumnOf(types=(ColumnType.NUMBER,))
Features = Annotated[
    tuple[str, ...] | None,
    NUMERIC_COLUMN,
    Automatic("all other numeric columns"),
    Field(description="The columns to learn from."),
]
WeightColumn = Annotated[
    str | None,
    NUMERIC_COLUMN,
    Advanced(),
    Automatic("all rows count alike"),
    Field(description="How much each row counts: 2 is as if it were there twice."),
]


@dataclass(frozen=True)
class Roles:
    """Which columns a learner uses for what."""

    features: tuple[str, ...]
    target: str | None
    weight: str | None
    features_chosen: bool

    @classmethod
    def assign(
        cls, schema: Schema, features: Sequence[str] | None, target: str | None, weight: str | None
    ) -> "Roles":
        if features is None:
            names = [
                name
                for name in schema.names(ColumnType.NUMBER)
                if name not in (target, weight)
                and not schema[name].empty
                and not _gives_away(schema[name], target)
            ]
        else:
            names = list(dict.fromkeys(features))
        if target in names:
            raise NodeError(f"'{target}' is the target. Remove it from 'features'.", "features")
        if not names:
            raise NodeError(
                "There is no numeric column to learn from. Check 'features', and the column types "
                "where the table is read.",
                "features",
            )
        return cls(tuple(names), target, weight, features is not None)


@dataclass(frozen=True)
class TrainingSet:
    """The rows that have all that the learner needs."""

    table: Table
    x: Floats
    weights: Floats | None


def training_set(context: Context, table: Table, roles: Roles) -> TrainingSet:
    require_rows(table)
    _review_columns(context, table, roles)
    used = [*roles.features, *(name for name in (roles.target, roles.weight) if name)]
    missing: Any = table.to_pandas()[used].isna().to_numpy()
    if missing.any():
        incomplete = missing.any(axis=1)
        gaps = [name for name, gap in zip(used, missing.any(axis=0), strict=True) if gap]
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
        table = table.take(~incomplete)
    weights = _weights(table, roles.weight) if roles.weight else None
    return TrainingSet(table, finite_numbers(table, roles.features), weights)


def _gives_away(column: Column, target: str | None) -> bool:
    """Whether One to Many made the column from the target."""
    return target is not None and column.encodes == target


def _review_columns(context: Context, table: Table, roles: Roles) -> None:
    schema = table.schema
    if roles.target and schema[roles.target].normalized:
        context.warn(
            f"The target '{roles.target}' went through a normalizer, so predictions will be on "
            "the normalized scale. Add it to the normalizer's 'exclude'."
        )
    if answers := [name for name in roles.features if _gives_away(schema[name], roles.target)]:
        context.warn(
            f"Made from the target, and so giving the answer away: {listing(answers)}. Remove "
            "such a column from 'features'."
        )
    if roles.features_chosen:
        return
    if empty := [column.name for column in schema if column.empty]:
        context.warn(
            f"Empty, and so not used as features: {listing(empty)}. Fill in such a column to use "
            "it, or set 'features' to confirm."
        )
    encoded = {schema[name].encodes for name in roles.features}
    settled = {*schema.names(ColumnType.NUMBER), *empty, *encoded, roles.target}
    if ignored := [name for name in schema.names() if name not in settled]:
        context.warn(
            f"Not numeric, and so not used as features: {listing(ignored)}. Convert such a column "
            "to use it, or set 'features' to confirm."
        )
    warn_of_ids(context, table, roles.features)


def _weights(table: Table, name: str) -> Floats:
    weights = finite_numbers(table, [name])[:, 0]
    if (weights < 0).any():
        rows = some_rows(table.row_ids[weights < 0])
        raise NodeError(f"Weights cannot be negative, but '{name}' is in {rows}.", "weight_column")
    if not weights.any():
        raise NodeError(f"Every weight in '{name}' is 0. Choose another column.", "weight_column")
    return weights
