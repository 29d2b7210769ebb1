"""What Test & Score and the Tuner share: the folds, and predicting each by a chain fitted anew."""

from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    Advanced,
    Automatic,
    ColumnType,
    Context,
    Learner,
    Node,
    NodeError,
    Request,
    ResamplingNode,
    Schema,
    Table,
    listing,
)
from kernelflow.extend.provisional import (
    Mask,
    Pipeline,
    PredictiveSpec,
    Replay,
    Replayer,
    Study,
    last_text_column,
)
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.evaluation.answers import Answers, ClassAnswers
from kernelflow_nodes.evaluation.class_scores import score_columns
from kernelflow_nodes.evaluation.folds import FoldCount, FoldSeed, Sampling, deal_folds, fold_count
from kernelflow_nodes.evaluation.metrics import METRICS, MetricName, Score, metrics_for, over_folds
from kernelflow_nodes.prepare.strata import ClassColumn

DecidingMetric = Annotated[
    MetricName | None,
    Automatic("accuracy, or for numbers rmse"),
    Field(description="What decides which is best."),
]
PositiveClass = Annotated[
    str | None,
    Advanced(),
    Automatic("the second of two, or else each in turn"),
    Field(description="The class that F1 and AUC are about."),
]


class CrossValidator(Replayer):
    folds: FoldCount = 10
    sampling: Sampling = "random"
    column: ClassColumn = None
    seed: FoldSeed = 42
    metric: DecidingMetric = None
    positive_class: PositiveClass = None

    scores_rows = True

    def check_learners(self, table: Schema, learners: Mapping[str, Node]) -> None:
        """What can be seen before the run."""
        for name, learner in learners.items():
            if isinstance(learner, Learner):
                model, *others = learner.possible_models
                _require_target(name, not model.own_target)
                if not others:
                    self.deciding_metric(model.classifies)

    def fitting_metrics(self, learner: Node, spec: object) -> dict[str, str]:
        if not isinstance(learner, Learner):
            return {name: metric.title for name, metric in METRICS.items()}
        found: dict[str, str] = {}
        for model in learner.possible_models:
            if (
                model.own_target
                or getattr(spec, "classifies", model.classifies) != model.classifies
            ):
                continue
            possible = {
                "auc": model.has_decision_values or model.has_probabilities,
                "log_loss": model.has_probabilities,
            }
            known = metrics_for(model.classifies).items()
            found |= {name: metric.title for name, metric in known if possible.get(name, True)}
        return found

    def deciding_metric(self, classifies: bool) -> str:
        known = metrics_for(classifies)
        if self.metric and self.metric not in known:
            raise NodeError(
                f"The target holds {'classes' if classifies else 'numbers'}, which have no "
                f"'{self.metric}'. Choose from {listing(known)}.",
                "metric",
            )
        return self.metric or next(iter(known))

    def minimizes(self, metric: str) -> bool:
        return METRICS[metric].lower_is_better

    def whole_model(self, study: Study, name: str) -> Pipeline:
        """The chain as it is drawn, which has been fitted already."""
        model = study.fit(Context(), name)
        _require_target(name, model.spec.supervised)
        return model

    def deal(self, context: Context, study: Study, model: PredictiveSpec) -> Indices:
        """The X-Partitioner's folds."""
        rows, column, target = study.rows, self.column, model.target.name
        if self.sampling == "stratified" and column is None:
            has_text = rows.schema.in_use(ColumnType.TEXT)
            is_class = model.classifies and target in rows.schema
            column = (
                target if is_class and not has_text else last_text_column(rows.schema, "column")
            )
            if column != target:
                context.warn(
                    f"The folds keep the shares of '{column}', the last text column, and not of "
                    f"the target '{target}'. Set 'column' to the one that you mean."
                )
        for name, step in study.steps.items():
            if self.sampling == "linear" and isinstance(step, ResamplingNode) and step.reorders:
                context.warn(
                    f"The folds are blocks of the rows in their order before '{name}'. For the "
                    "order that it gives them, connect it to the input 'table'."
                )
        count = fold_count(rows, self.folds, self.sampling)
        return deal_folds(context, rows, count, self.sampling, column, self.seed)

    def identity(self, folds: Indices) -> tuple[object, ...]:
        """What an iteration's predictions depend on besides the chain, whatever the rest says."""
        return sha256(folds.tobytes()).hexdigest(), self.metric == "log_loss"

    def predict_fold(self, context: Context, study: Study, replay: Replay, test: Mask) -> Table:
        """The truth and the predictions of the test rows that pass the chain's filters.

        The rows' ids are their positions at the start of the chain.
        """
        fitting = context.part(0, 1)
        model = study.fit(fitting, replay.model, ~test, replay.overrides)
        context.warnings += fitting.warnings
        context.record(**fitting.metrics)
        spec = model.spec
        # Probabilities that only squash the decision values are not worth scoring unasked.
        wanted = model.is_calibrated or (spec.has_probabilities and self.metric == "log_loss")
        request = Request(spec.has_decision_values and not model.is_calibrated, wanted)
        predicting = context.part(99, 100)
        prepared, truth = study.studied(predicting, model, test)
        found = model.predict_prepared(predicting, prepared, request)
        context.warnings += predicting.warnings
        target = spec.target
        prediction = replace(target, name=f"Prediction ({target.name})", predicts=target.name)
        columns = {target: truth.column("truth").array} | score_columns(
            found, prediction, Schema((target,))
        )
        columns[prediction] = found.values
        frame = pd.DataFrame({one.name: cells for one, cells in columns.items()})
        return Table(frame.set_axis(np.flatnonzero(test)[truth.row_ids]), columns)

    def score(self, name: str, answers: Answers, folds: Indices) -> Score:
        """The deciding metric's, which there must be."""
        metric = self.deciding_metric(isinstance(answers, ClassAnswers))
        score = over_folds(METRICS[metric], answers, folds)
        if np.isnan(score.mean):
            raise NodeError(
                f"'{metric}' is undefined for the predictions of '{name}': it may give no "
                "probabilities, or all rows have the same target. Choose another metric.",
                "metric",
            )
        return score


def _require_target(name: str, supervised: bool) -> None:
    if not supervised:
        raise NodeError(
            f"'{name}' learns without a target, so there is nothing to score it against. Connect "
            "a classifier or a regressor."
        )
