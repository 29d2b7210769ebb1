"""Asking a model what it would predict if one column of some rows were different."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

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

_CELLS_AT_ONCE = 2_000_000


def explained_features(
    model: PredictiveSpec, table: Schema, chosen: Sequence[str] | None
) -> list[str]:
    """Those that are chosen, or all. Raises unless the model can predict such a table."""
    model = model.for_table(table)
    if not model.predicts:
        raise NodeError("This model makes no predictions to explain. Connect a learner's.")
    if not model.features:
        raise NodeError(
            "This model reads no column, as a baseline does, so there is nothing to explain. "
            "Connect another."
        )
    require_features(model, table)
    if chosen is not None and not chosen:
        raise NodeError("'features' is empty. Name some, or leave it out.", "features")
    for name in chosen or ():
        if name not in model.features:
            hint = suggest(name, model.features)
            raise NodeError(f"The model does not read '{name}'. {hint}", "features")
    return list(dict.fromkeys(chosen or model.features))


class Change(NamedTuple):
    """Other cells for a column."""

    name: str
    cells: Any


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

    def predict(
        self, context: Context, changes: Iterable[Change], count: int
    ) -> Iterator[Predictions]:
        """The predictions with each of `count` changes, one at a time."""
        size = len(self.rows)
        # A pipeline takes about as long for a few rows as for thousands, so copies go together.
        together = max(_CELLS_AT_ONCE // (size * len(self.rows.schema.columns)), 1)
        waiting, batches = iter(changes), math.ceil(count / together)
        for batch in range(batches):
            own, part = list(islice(waiting, together)), context.part(batch, batches)
            part.progress(0)
            found = self.model.predict_rows(part, self._copies(own), self.request)
            for start in range(0, size * len(own), size):
                yield _of_rows(found, slice(start, start + size))

    def shuffled(self, name: str, order: Indices) -> Change:
        return Change(name, self.rows.column(name).array.take(order))

    def _copies(self, changes: list[Change]) -> Table:
        """A copy of the rows for each change, one below the other."""
        rows = self.rows
        if len(changes) == 1:
            return rows.with_columns(dict(changes))
        frame = pd.concat([rows.to_pandas()] * len(changes), ignore_index=True)
        columns = {name: frame[name].array.copy() for name, _ in changes}
        for place, (name, cells) in enumerate(changes):
            columns[name][place * len(rows) : (place + 1) * len(rows)] = cells
        return Table(frame, rows.schema).with_columns(columns)


def _of_rows(found: Predictions, rows: slice) -> Predictions:
    return Predictions(
        found.values[rows],
        {label: cells[rows] for label, cells in found.decision_values.items()},
        {label: cells[rows] for label, cells in found.probabilities.items()},
    )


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
