"""From a table and a learner's settings to the arrays that it is fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field

from kernelflow.errors import counted, listing
from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    Column,
    ColumnOf,
    ColumnType,
    Context,
    NodeError,
    Port,
    Schema,
    Table,
)
from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm.checks import checked_rows
from kernelflow_nodes.checks import finite_numbers, require_rows, some_rows, warn_if_filled
from kernelflow_nodes.kernels.base import KernelSettings, Offer
from kernelflow_nodes.kernels.basis import Basis
from kernelflow_nodes.kernels.numeric import OnNumbers, OnVectors
from kernelflow_nodes.kernels.rows import Rows
from kernelflow_nodes.learn.advice import warn_of_ids, warn_of_scale
from kernelflow_nodes.predict.predictive_model import PREDICTIVE_MODEL, PredictiveSpec
from kernelflow_nodes.resources import as_node_errors, resources_of

INPUTS = {"table": Port(TABLE, "The training rows.")}
MODEL_PORT = Port(PREDICTIVE_MODEL, "For a Predictor.")
NUMERIC_COLUMN = ColumnOf(types=(ColumnType.NUMBER,))
ClassTarget = Annotated[
    str | None,
    ColumnOf(types=(ColumnType.TEXT, ColumnType.NUMBER, ColumnType.BOOLEAN)),
    Automatic("the last text column"),
    Field(description="The column of classes to predict."),
]
NumericTarget = Annotated[
    str | None,
    NUMERIC_COLUMN,
    Automatic("the last numeric column"),
    Field(description="The column of numbers to predict."),
]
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


def usable_numbers(schema: Schema, target: str | None = None) -> list[str]:
    """The numeric columns that are features unless the user says otherwise."""
    return [
        column.name
        for column in schema
        if column.type is ColumnType.NUMBER
        and column.name != target
        and not (column.empty or _gives_away(column, target) or _is_true_probability(column))
    ]


def last_numeric_column(schema: Schema, besides: str | None = None) -> str:
    """Where a table's numbers to predict usually are: before any that nodes have appended."""
    names = [name for name in schema.names(ColumnType.NUMBER) if name != besides]
    if not names:
        raise NodeError("The table has no numeric column to predict.", "target")
    return ([name for name in names if not _is_derived(schema[name])] or names)[-1]


@dataclass(frozen=True)
class Roles:
    """Which columns a learner uses for what."""

    # Placed on its columns, which are the `features`.
    kernel: KernelSettings
    features: tuple[str, ...]
    text_features: tuple[str, ...]
    target: str | None
    weight: str | None
    # The node's own setting `features`, if it is given.
    chosen: Sequence[str] | None
    # Whether the kernel, or a part of it, takes whatever numeric columns there are.
    automatic: bool
    # Whether text columns are expected to ride along, as the classes do through a clustering.
    carries_labels: bool = False

    @classmethod
    def assign(
        cls,
        schema: Schema,
        kernel: KernelSettings,
        features: Sequence[str] | None,
        target: str | None = None,
        weight: str | None = None,
        spared: Sequence[str] = (),
    ) -> "Roles":
        """The `spared` columns, and their encodings, are features only if they are chosen."""
        if features is None:
            names = [
                name
                for name in usable_numbers(schema, target)
                if name not in (weight, *spared) and schema[name].encodes not in spared
            ]
        else:
            names = list(dict.fromkeys(features))
        if target in names:
            raise NodeError(f"'{target}' is the target. Remove it from 'features'.", "features")
        placed = kernel.placed(Offer(schema, tuple(names), target), "kernel")
        reads = placed.reads()
        texts = tuple(name for name, kind in reads.items() if kind is ColumnType.TEXT)
        automatic = features is None and any(
            isinstance(leaf, OnNumbers) and leaf.columns is None for leaf in kernel.leaves()
        )
        return cls(placed, tuple(reads), texts, target, weight, features, automatic)

    def spec(
        self,
        schema: Schema,
        target: Column | None = None,
        *,
        decision_values: bool = False,
        probabilities: bool = False,
    ) -> PredictiveSpec:
        """Of the model. A learner without a target says what its model predicts."""
        target = target or schema[str(self.target)]
        return PredictiveSpec(
            self.features,
            tuple(name for name in self.features if schema[name].normalized),
            Column(target.name, target.type, normalized=target.normalized),
            decision_values,
            probabilities,
            self.text_features,
        )


@dataclass(frozen=True)
class TrainingSet:
    """The rows that have all that the learner needs, and the kernel fitted to them."""

    table: Table
    basis: Basis
    # The kernel and the rows as the mathematics takes them.
    kernel: Kernel
    x: Floats
    weights: Floats | None
    resources: Resources


def training_set(context: Context, table: Table, roles: Roles, memory_mb: int) -> TrainingSet:
    require_rows(table)
    _review_columns(context, table, roles)
    table = _complete_rows(context, table, roles)
    weights = _weights(table, roles.weight) if roles.weight else None
    rows = Rows.of(table, roles.features, roles.text_features)
    resources = resources_of(context, memory_mb)
    with as_node_errors():
        if rows.names:
            rows = replace(rows, values=checked_rows(rows.values))
        basis = Basis.fit(roles.kernel, rows, resources)
        kernel, x, _ = basis.bind(resources=resources)
    for leaf in roles.kernel.leaves():
        if isinstance(leaf, OnVectors):
            names = list(leaf.reads())
            warn_of_scale(context, rows.numbers(leaf.columns), names, by_distance=leaf.by_distance)
    return TrainingSet(table, basis, kernel, x, weights, resources)


def _complete_rows(context: Context, table: Table, roles: Roles) -> Table:
    used = [*roles.features, *(name for name in (roles.target, roles.weight) if name)]
    missing: Any = table.columns(used).isna().to_numpy()
    if missing.any():
        incomplete = missing.any(axis=1)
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
        table = table.take(~incomplete)
    return table


def _is_true_probability(column: Column) -> bool:
    """Whether it is the probability that the classes were drawn from, and not a predictor's."""
    return column.probability_of is not None and column.backs is None


def _is_derived(column: Column) -> bool:
    return bool(column.encodes or column.mixes or column.predicts or column.backs)


def _gives_away(column: Column, target: str | None) -> bool:
    """Whether One to Many made the column from the target."""
    return target is not None and column.encodes == target


def _review_columns(context: Context, table: Table, roles: Roles) -> None:
    schema, used = table.schema, set(roles.features)
    if roles.target:
        warn_if_filled(context, schema[roles.target])
    if roles.target and schema[roles.target].normalized:
        context.warn(
            f"The target '{roles.target}' went through a normalizer, so predictions will be on "
            "the normalized scale. Add it to the normalizer's 'exclude'."
        )
    if roles.weight and schema[roles.weight].normalized:
        context.warn(
            f"The weights in '{roles.weight}' went through a normalizer, which changes how much "
            "each row counts. Add the column to the normalizer's 'exclude'."
        )
    if answers := [name for name in roles.features if _gives_away(schema[name], roles.target)]:
        context.warn(
            f"Made from the target, and so giving the answer away: {listing(answers)}. Remove "
            "such a column from 'features'."
        )
    if mixed := [name for name in roles.features if roles.target in schema[name].mixes]:
        context.warn(
            f"Leakage: the target '{roles.target}' went into {listing(mixed)}, which gives the "
            "answer away. Leave it, and any column made from it, out of the 'features' or "
            "'columns' of the node that computes them."
        )
    if unread := [name for name in dict.fromkeys(roles.chosen or ()) if name not in used]:
        context.warn(
            f"In 'features', but not read by this kernel: {listing(unread)}. Remove such a column, "
            "or use a sum or product with a part that reads it."
        )
    if not roles.automatic:
        return
    if empty := [column.name for column in schema if column.empty]:
        context.warn(
            f"Empty, and so not used as features: {listing(empty)}. Fill in such a column to use "
            "it, or set 'features' to confirm."
        )
    encoded = {schema[name].encodes for name in roles.features}
    settled = {*schema.names(ColumnType.NUMBER), *empty, *encoded, *used, roles.target}
    ignored = [name for name in schema.names() if name not in settled]
    if ignored and not roles.carries_labels:
        context.warn(
            f"Not numeric, and so not used as features: {listing(ignored)}. Convert such a column "
            "to use it, or set 'features' to confirm."
        )
    warn_of_ids(
        context, table, [name for name in roles.features if name not in roles.text_features]
    )


def _weights(table: Table, name: str) -> Floats:
    weights = finite_numbers(table, [name])[:, 0]
    if (weights < 0).any():
        rows = some_rows(table.row_ids[weights < 0])
        raise NodeError(f"Weights cannot be negative, but '{name}' is in {rows}.", "weight_column")
    if not weights.any():
        raise NodeError(f"Every weight in '{name}' is 0. Choose another column.", "weight_column")
    return weights
