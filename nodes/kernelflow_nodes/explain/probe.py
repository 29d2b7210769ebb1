"""Asking a model what it would predict if one column of some rows were different."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from kernelflow.extend import (
    Context,
    NodeError,
    Predictions,
    PredictiveModel,
    Request,
    Schema,
    Table,
    suggest,
)
from kernelflow.extend.provisional import Pipeline, PredictiveSpec, require_rows
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.predict.preparation_checks import compare_preparation, require_features


def explained_features(
    model: PredictiveSpec, table: Schema, chosen: Sequence[str] | None
) -> list[str]:
    """Those that are chosen, or all. Raises unless the model can predict such a table."""
    model = model.for_table(table)
    if not model.predicts:
        raise NodeError("This model makes no predictions to explain. Connect a learner's.")
    require_features(model, table)
    if chosen is not None and not chosen:
        raise NodeError("'features' is empty. Name some, or leave it out.", "features")
    for name in chosen or ():
        if name not in model.features:
            hint = suggest(name, model.features)
            raise NodeError(f"The model does not read '{name}'. {hint}", "features")
    return list(dict.fromkeys(chosen or model.features))


@dataclass(frozen=True)
class Probe:
    model: PredictiveModel
    request: Request
    rows: Table
    # For the rows as they are.
    predictions: Predictions

    @classmethod
    def of(cls, context: Context, model: PredictiveModel, rows: Table, request: Request) -> Self:
        """On those of the rows that get a prediction. Warns as a Predictor does."""
        compare_preparation(context, model.spec.for_table(rows.schema), rows.schema)
        own = context.part(0, 100)
        found = model.predict_rows(own, rows, request)
        context.warnings += own.warnings
        if (gaps := np.asarray(pd.isna(found.values))).all():
            raise NodeError("The model can predict none of these rows. Fill in the missing cells.")
        if gaps.any():
            rows = rows.take(~gaps)
            found = model.predict_rows(context.part(0, 100), rows, request)
        return cls(model, request, rows, found)

    def with_cells(
        self, context: Context, name: str, places: Indices, source: Any = None
    ) -> Predictions:
        """The predictions if the column had the cells at these `places` of `source`, or its own."""
        context.progress(0)
        cells = (self.rows.column(name).array if source is None else source).take(places)
        return self.model.predict_rows(context, self.rows.with_columns({name: cells}), self.request)


def studied_rows(context: Context, model: PredictiveModel, table: Table) -> Table:
    """Those that pass a pipeline's filters. If the table cannot tell, predicting will warn."""
    require_rows(table)
    if not isinstance(model, Pipeline) or not (tested := model.preparation.tested()):
        return table
    usable = model.preparation.usable(
        table, {*model.spec.features, *model.spec.target_from, *tested}
    )
    if not tested <= usable:
        return table
    _, truth = model.studied(context.part(0, 100), model.preparation.padded(table, usable))
    if not len(truth):
        raise NodeError(
            "No row passes the pipeline's filters. Connect rows like its training rows."
        )
    return table.take(truth.row_ids)


def shuffles(count: int, repeats: int, seed: int) -> Iterator[Indices]:
    """The orders of the rows that scikit-learn's `permutation_importance` takes with this seed."""
    random = np.random.RandomState(np.random.RandomState(seed).randint(2**31, dtype=np.int64))
    step, order = np.arange(count), np.arange(count)
    for _ in range(repeats):
        random.shuffle(step)
        yield (order := order[step])
