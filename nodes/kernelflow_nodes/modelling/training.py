"""From a table and a learner's settings to the arrays that it is fitted on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelflow.extend import (
    TABLE,
    ColumnType,
    Context,
    NodeError,
    Port,
    Schema,
    Table,
    counted,
    listing,
)
from kernelflow.extend.provisional import (
    LARGEST,
    computable_numbers,
    require_rows,
    some_rows,
    warn_if_filled,
    warn_of_stray_words,
)
from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.resources import Resources
from kernelflow_nodes.kernels.base import KernelSettings
from kernelflow_nodes.kernels.basis import Basis
from kernelflow_nodes.kernels.numeric import OnVectors
from kernelflow_nodes.kernels.rows import FeatureRows
from kernelflow_nodes.modelling.advice import warn_of_ids, warn_of_scale
from kernelflow_nodes.modelling.resources import as_node_errors, resources_of
from kernelflow_nodes.modelling.roles import Roles, gives_away
from kernelflow_nodes.predict.predictive_model import PREDICTIVE_MODEL

INPUTS = {"table": Port(TABLE, "The training rows.")}
MODEL_PORT = Port(PREDICTIVE_MODEL, "For a Predictor.")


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
    _review_columns(context, table.schema, roles)
    if roles.automatic:
        _review_choice(context, table, roles)
    table = _complete_rows(context, table, roles)
    if roles.target and table.schema[roles.target].type is ColumnType.NUMBER:
        computable_numbers(table, [roles.target])
    weights = _weights(table, roles.weight) if roles.weight else None
    rows = FeatureRows.of(table, roles.features, roles.text_features)
    resources = resources_of(context, memory_mb)
    rows = replace(rows, values=np.ascontiguousarray(rows.values))
    _review_values(context, rows, roles.kernel)
    with as_node_errors():
        basis = Basis.fit(roles.kernel, rows, resources)
        kernel, x, _ = basis.bind(resources=resources)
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


def _review_columns(context: Context, schema: Schema, roles: Roles) -> None:
    """Warn of a column whose history does not suit its role."""
    used = set(roles.features)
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
    if answers := [name for name in roles.features if gives_away(schema[name], roles.target)]:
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


def _review_choice(context: Context, table: Table, roles: Roles) -> None:
    """The user has named no features, so say which columns may be taken or left by mistake."""
    schema = table.schema
    if empty := [column.name for column in schema if column.empty]:
        context.warn(
            f"Empty, and so not used as features: {listing(empty)}. Fill in such a column to use "
            "it, or set 'features' to confirm."
        )
    encoded = {schema[name].encodes for name in roles.features}
    settled = {*schema.names(ColumnType.NUMBER), *empty, *encoded, *roles.features, roles.target}
    ignored = [name for name in schema.names() if name not in settled]
    ignored = [
        name
        for name in ignored
        if not warn_of_stray_words(context, table, name, "not used as a feature")
    ]
    if roles.target:  # As the last text column, it may have become the target unasked.
        warn_of_stray_words(context, table, roles.target, "taken for classes")
    if ignored and not roles.carries_labels:
        context.warn(
            f"Not numeric, and so not used as features: {listing(ignored)}. Convert such a column "
            "to use it, or set 'features' to confirm."
        )
    warn_of_ids(
        context, table, [name for name in roles.features if name not in roles.text_features]
    )


def _review_values(context: Context, rows: FeatureRows, kernel: KernelSettings) -> None:
    if rows.names:
        reach = float(np.ptp(rows.values, axis=0).max())
        if 0 < reach < 1 / LARGEST:
            raise NodeError(
                f"The values of {listing(rows.names)} differ by at most {reach:.3g}, too little to "
                "compute with. Put a Normalizer before this node."
            )
        if not reach:
            context.warn(
                f"Every training row has the same value in {listing(rows.names)}, so there is "
                "nothing to learn from that. Check 'features', and how the rows were filtered."
            )
    for leaf in kernel.leaves():
        if isinstance(leaf, OnVectors):
            warn_of_scale(context, rows.numbers(leaf.columns), leaf)


def _weights(table: Table, name: str) -> Floats:
    weights = computable_numbers(table, [name])[:, 0]
    if (weights < 0).any():
        rows = some_rows(table.row_ids[weights < 0])
        raise NodeError(f"Weights cannot be negative, but '{name}' is in {rows}.", "weight_column")
    if not weights.any():
        raise NodeError(f"Every weight in '{name}' is 0. Choose another column.", "weight_column")
    return weights
