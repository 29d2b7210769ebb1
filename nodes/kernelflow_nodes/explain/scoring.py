"""How much worse the predictions for changed rows are than those for the real ones."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from kernelflow.extend import Column, Context, NodeError, Predictions, Schema, Table, listing
from kernelflow.extend.provisional import Label, Mask, PredictiveSpec, warn_if_filled
from kernelflow_nodes.evaluation.answers import (
    ONE_SIDED,
    Answers,
    ClassAnswers,
    NumberAnswers,
    review_positive,
    rows_with,
)
from kernelflow_nodes.evaluation.class_scores import score_columns
from kernelflow_nodes.evaluation.metrics import METRICS
from kernelflow_nodes.explain.probe import Probe

# These treat all classes alike.
_WITHOUT_POSITIVE = ("accuracy", "balanced_accuracy", "macro_f1", "cohens_kappa", "log_loss")


def require_truth(model: PredictiveSpec, table: Schema) -> None:
    absent = [name for name in model.target_from or [model.target.name] if name not in table]
    if absent and table.complete:
        raise NodeError(
            f"The table lacks {listing(absent)}, so there are no true values to score against. "
            "Connect rows that have them."
        )
    if not model.target_from:
        table.require(model.target.name, model.target.type)


@dataclass
class Judge:
    probe: Probe
    metric: str
    # One column of true values, for the rows of the probe.
    truth: Table
    # The class that the metric is about. It stays, whichever others a shuffle makes it predict.
    positive: Label | None = None
    score: float = math.nan
    # The features whose shuffling left a row without a prediction.
    disrupting: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, context: Context, probe: Probe, metric: str, positive_class: str | None) -> Self:
        spec, rows = probe.model.spec, probe.rows
        name = spec.target.name
        if not spec.target_from:
            _review_target(context, spec.target, rows.schema[name])
        cells = probe.predictions.truth if spec.target_from else rows.column(name).array
        truth = Table(pd.DataFrame({name: cells}, index=rows.row_ids))
        if not (known := rows_with(context, truth, [name])).any():
            raise NodeError(f"No row has a value in '{name}' to score against. Fill in some.")
        judge = cls(probe, metric, truth)
        answers = judge._answers(probe.predictions, known, positive_class)
        if isinstance(answers, ClassAnswers) and answers.positive is not None:
            judge.positive = answers.classes[answers.positive]
        if metric in ONE_SIDED and positive_class is None:
            review_positive(context, METRICS[metric].title, answers)
        judge.score = METRICS[metric].of(answers)
        if math.isnan(judge.score):
            raise NodeError(
                f"'{metric}' is undefined for these predictions: the model may give no "
                "probabilities, or all rows have the same target. Choose another metric.",
                "metric",
            )
        return judge

    def loss(self, feature: str, shuffled: Predictions) -> float:
        """By how much the score is worse, on the rows that still get a prediction."""
        known, before = ~self.truth.gaps(self.truth.schema.names()), self.score
        if (lost := known & pd.isna(shuffled.values)).any():
            self.disrupting.append(feature)
            known &= ~lost
            before = self._score(self.probe.predictions, known)
        after = self._score(shuffled, known)
        return after - before if METRICS[self.metric].lower_is_better else before - after

    def report(self, context: Context) -> None:
        rows = int(self.truth.column(self.probe.model.spec.target.name).count())
        context.record(metric=self.metric, score=self.score, rows=rows)
        if self.positive is not None and self.metric not in _WITHOUT_POSITIVE:
            context.record(positive_class=str(self.positive))
        if self.disrupting:
            context.warn(
                f"With {listing(dict.fromkeys(self.disrupting))} shuffled, some rows got no "
                "prediction, so it is judged on the others. Check the pipeline's formulas."
            )

    def _score(self, found: Predictions, rows: Mask) -> float:
        if not rows.any():
            return math.nan
        answers = self._answers(found, rows)
        if isinstance(answers, ClassAnswers):
            places = {label: place for place, label in enumerate(answers.classes)}
            answers = replace(answers, positive=places.get(self.positive))  # type: ignore[arg-type]
        return METRICS[self.metric].of(answers)

    def _answers(
        self, found: Predictions, rows: Mask, positive_class: str | None = None
    ) -> Answers:
        (target,) = self.truth.schema
        guess = replace(target, name=f"Prediction ({target.name})", predicts=target.name)
        columns: dict[Column, Any] = {guess: found.values}
        columns |= score_columns(found, guess, self.truth.schema)
        cells = {column.name: values for column, values in columns.items()}
        table = self.truth.with_columns(cells, columns)
        table = table if rows.all() else table.take(rows)
        if self.probe.model.spec.classifies:
            return ClassAnswers.of(table, target.name, guess.name, positive_class=positive_class)
        return NumberAnswers.of(table, target.name, guess.name)


def _review_target(context: Context, learnt: Column, given: Column) -> None:
    warn_if_filled(context, given)
    if given.normalized != learnt.normalized:
        context.warn(
            f"Only {'these rows have' if given.normalized else 'the training rows had'} a "
            f"normalized '{given.name}', so the predictions are on another scale than the true "
            "values. Take the model through a Pipeline, and connect the raw rows."
        )
