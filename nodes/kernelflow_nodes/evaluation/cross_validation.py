"""What Test & Score and the Tuner share: a metric that decides among chains."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    Advanced,
    Automatic,
    Context,
    Learner,
    Node,
    NodeError,
    Request,
    Schema,
    listing,
)
from kernelflow.extend.provisional import (
    Pipeline,
)
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.evaluation.answers import ONE_SIDED, Answers, review_positive
from kernelflow_nodes.evaluation.metrics import METRICS, MetricName, Score, metrics_for
from kernelflow_nodes.evaluation.refitting import FoldReplayer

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


class CrossValidator(FoldReplayer):
    metric: DecidingMetric = None
    positive_class: PositiveClass = None

    def check_learners(self, table: Schema, learners: Mapping[str, Node]) -> None:
        super().check_learners(table, learners)
        for learner in learners.values():
            if isinstance(learner, Learner) and len(learner.possible_models) == 1:
                self.deciding_metric(learner.possible_models[0].classifies)

    def request(self, model: Pipeline) -> Request:
        usual = super().request(model)
        is_asked = model.spec.has_probabilities and self.metric == "log_loss"
        return replace(usual, probabilities=usual.probabilities or is_asked)

    def identity(self, folds: Indices) -> tuple[object, ...]:
        return *super().identity(folds), self.metric == "log_loss"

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
            ranks = model.has_decision_values or model.has_probabilities
            possible = {
                "auc": ranks,
                "average_precision": ranks,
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

    def review_positive(self, context: Context, metric: str, answers: Answers) -> None:
        if metric in ONE_SIDED and self.positive_class is None:
            review_positive(context, METRICS[metric].title, answers)

    def minimizes(self, metric: str) -> bool:
        return METRICS[metric].lower_is_better

    def defined(self, name: str, metric: str, score: Score) -> Score:
        """A model's score by the deciding metric, which there must be."""
        if np.isnan(score.mean):
            raise NodeError(
                f"'{metric}' is undefined for the predictions of '{name}': it may give no "
                "probabilities, or all rows have the same target. Choose another metric.",
                "metric",
            )
        return score
