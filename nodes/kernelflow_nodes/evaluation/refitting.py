"""The base of the nodes that predict each fold by a chain that is fitted anew."""

from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pandas as pd

from kernelflow.extend import (
    ColumnType,
    Context,
    Learner,
    Node,
    NodeError,
    Request,
    ResamplingNode,
    Schema,
    Table,
)
from kernelflow.extend.provisional import (
    ArrayTable,
    Pipeline,
    PredictiveSpec,
    Replay,
    Replayer,
    Study,
)
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.columns.column_roles import ColumnRoles
from kernelflow_nodes.evaluation.class_scores import score_columns
from kernelflow_nodes.evaluation.folds import (
    FoldCount,
    FoldSeed,
    Sampling,
    deal_folds,
    fold_count,
    training_rows,
)
from kernelflow_nodes.prepare.strata import (
    SamplingColumn,
    check_column,
    class_column,
    review_sampling,
)

_CAREFUL = ("grouped", "time")


class FoldReplayer(Replayer):
    folds: FoldCount = 10
    sampling: Sampling = "random"
    column: SamplingColumn = None
    seed: FoldSeed = 42

    scores_rows = True

    def check_learners(self, table: Schema, learners: Mapping[str, Node]) -> None:
        """What can be seen before the run."""
        check_column(table, self.column, self.sampling)
        for name, learner in learners.items():
            if isinstance(learner, Learner):
                _require_target(name, not learner.possible_models[0].own_target)

    def whole_model(self, study: Study, name: str) -> Pipeline:
        """The chain as it is drawn, which has been fitted already."""
        model = study.fit(Context(), name)
        _require_target(name, model.spec.supervised)
        return model

    def deal(self, context: Context, study: Study, model: PredictiveSpec) -> Indices:
        """The X-Partitioner's folds."""
        rows, column = study.rows, self.column
        if self.sampling == "stratified" and column is None:
            column = _strata(context, rows.schema, model)
        marking = (step for step in study.steps.values() if isinstance(step, ColumnRoles))
        review_sampling(context, rows, column, self.sampling, [n for s in marking for n in s.ids])
        for name, step in study.steps.items():
            if self.sampling == "linear" and isinstance(step, ResamplingNode) and step.reorders:
                context.warn(
                    f"The folds are blocks of the rows in their order before '{name}'. For the "
                    "order that it gives them, connect it to the input 'table'."
                )
            if (
                isinstance(step, FoldReplayer)
                and step.sampling in _CAREFUL
                and self.sampling not in _CAREFUL
            ):
                context.warn(
                    f"'{name}' deals {step.sampling} folds by '{step.column}', but these are "
                    f"{self.sampling}, which may flatter the model. Give this node the same "
                    "'sampling' and 'column'."
                )
        count = fold_count(rows, self.folds, self.sampling)
        return deal_folds(context, rows, count, self.sampling, column, self.seed)

    def request(self, model: Pipeline) -> Request:
        """The scores that it needs besides the predictions."""
        # Probabilities that only squash the decision values are not worth scoring unasked.
        return Request(
            model.spec.has_decision_values and not model.is_calibrated, model.is_calibrated
        )

    def identity(self, folds: Indices) -> tuple[object, ...]:
        """What an iteration's predictions depend on besides the chain, whatever the rest says."""
        return (sha256(folds.tobytes()).hexdigest(),)

    def predict_fold(
        self, context: Context, study: Study, replay: Replay, folds: Indices, fold: int
    ) -> Table:
        """The truth and the predictions of the test rows that pass the chain's filters.

        The rows' ids are their positions at the start of the chain.
        """
        fitting, test = context.fresh(), folds == fold
        model = study.fit(fitting, replay.model, training_rows(folds, fold))
        context.warnings += fitting.warnings
        context.record(**fitting.metrics)
        predicting = context.at(0.99)
        prepared, truth = study.studied(predicting, model, test)
        found = model.predict_prepared(predicting, prepared, self.request(model))
        context.warnings += predicting.warnings
        target = model.spec.target
        prediction = replace(target, name=f"Prediction ({target.name})", predicts=target.name)
        columns = {target: truth.cells("truth")} | score_columns(
            found, prediction, Schema((target,))
        )
        columns[prediction] = found.values
        ids = pd.Index(np.flatnonzero(test)[truth.row_ids])
        return ArrayTable.of({one.name: cells for one, cells in columns.items()}, ids, columns)


def with_row_ids(predictions: Table, study: Study) -> Table:
    """The tables of `predict_fold`, under the ids by which the user knows their rows."""
    ids = study.rows.row_ids[predictions.row_ids]
    arrays = {name: predictions.cells(name) for name in predictions.schema.names()}
    return ArrayTable(arrays, pd.Index(ids), predictions.schema)


def _strata(context: Context, rows: Schema, model: PredictiveSpec) -> str:
    """As in the X-Partitioner, the last text column."""
    target = model.target.name
    if model.classifies and target in rows and not rows.in_use(ColumnType.TEXT):
        return target
    column = class_column(rows, None)
    if column != target:
        cure = "Set 'column' to the one that you mean."
        if target not in rows:
            cure = (
                "For that, connect the step that makes it to the input 'table', and set 'column'."
            )
        context.warn(
            f"The folds keep the shares of '{column}', the last text column, and not of the target "
            f"'{target}'. {cure}"
        )
    return column


def _require_target(name: str, supervised: bool) -> None:
    if not supervised:
        raise NodeError(
            f"'{name}' learns without a target, so there is nothing to score it against. Connect "
            "a classifier or a regressor."
        )
