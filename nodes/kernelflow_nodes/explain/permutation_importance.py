"""The Permutation Importance node."""

import math
from itertools import cycle
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
    ColumnOf,
    ColumnType,
    Context,
    Metrics,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    PredictiveModel,
    Request,
    Scene,
    Schema,
    Specs,
    Summary,
    Table,
    View,
    counted,
    listing,
)
from kernelflow.extend.provisional import ALL_TYPES, PredictiveSpec
from kernelflow_nodes.bars import draw_ranked_bars
from kernelflow_nodes.drawing import short
from kernelflow_nodes.evaluation.cross_validation import PositiveClass
from kernelflow_nodes.evaluation.metrics import METRICS, MetricName, metrics_for
from kernelflow_nodes.explain.probe import Probe, explained_features, shuffles, studied_rows
from kernelflow_nodes.explain.scoring import Judge, require_truth
from kernelflow_nodes.predict.preparation_checks import MODEL_TO_APPLY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = (Column(name, ColumnType.NUMBER) for name in ("importance", "importance_sd"))
_IMPORTANCES = Schema((Column("feature", ColumnType.TEXT), *_FIGURES))
_MOST_SUMMARIZED = 10


def draw_importances(figure: "Figure", scene: Scene) -> None:
    table, metric = scene.outputs["table"].to_pandas(), METRICS[scene.metrics["metric"]]
    repeats = scene.node.repeats
    notes = [
        f"Unshuffled: {scene.metrics['score']:.3g} on {counted(scene.metrics['rows'], 'row')}."
    ]
    if "positive_class" in scene.metrics:
        notes.append(f"The positive class is '{short(scene.metrics['positive_class'])}'.")
    draw_ranked_bars(
        figure.add_subplot(),
        table["feature"].tolist(),
        table["importance"],
        table["importance_sd"] if repeats > 1 else None,
        title="Permutation importance",
        label=f"{metric.title} {'rises' if metric.lower_is_better else 'falls'} by",
        notes=notes + [f"Lines: the deviation of {repeats:,} shuffles."] * (repeats > 1),
    )


class PermutationImportance(Node):
    """Shuffles each feature in turn, and measures how much worse any model's score gets.

    Give it rows that the model was not trained on, with their true values. Through a pipeline the
    features are the raw columns, so a text column counts as one. Features that say the same can
    stand in for each other, and then both look less important than they are.
    """

    info = NodeInfo(
        "Permutation Importance",
        "Explain",
        "sort-descending",
        ("feature importance", "variable importance", "interpret", "drivers", "shuffle", "XAI"),
    )
    inputs = {
        "model": MODEL_TO_APPLY,
        "table": Port(TABLE, "Test rows with their target: raw for a pipeline, or else prepared."),
    }
    outputs = {"table": Port(TABLE, "Each feature's importance and its spread, the largest first.")}
    views = {"importances": View("The features as bars.", draw_importances, primary=True)}
    scores_rows = True
    metrics = {
        "metric": "The name of the metric.",
        "score": "Its value with nothing shuffled.",
        "rows": "The number of rows scored.",
        "positive_class": "The class that the metric is about, if it is about one.",
    }

    features: Annotated[
        tuple[str, ...] | None, ColumnOf(types=ALL_TYPES), Automatic("all of the model's")
    ] = Field(default=None, description="The columns to shuffle.")
    metric: Annotated[MetricName | None, Automatic("accuracy, or for numbers rmse")] = Field(
        default=None, description="What to measure. For a rare class, auc says more than accuracy."
    )
    positive_class: PositiveClass = None
    repeats: int = Field(default=5, ge=1, description="How often to shuffle each feature.")
    seed: int = Field(default=42, ge=0, lt=2**32, description="The same seed shuffles alike.")

    def configure(self, model: PredictiveSpec, table: Schema) -> Specs:
        if not model.supervised:
            raise NodeError(
                "This model has learnt without a target, so there is nothing to score it against. "
                "Connect a classifier or a regressor."
            )
        explained_features(model, table, self.features)
        require_truth(model, table)
        self._metric_name(model)
        return {"table": _IMPORTANCES}

    def execute(self, context: Context, model: PredictiveModel, table: Table) -> Outputs:
        features = explained_features(model.spec, table.schema, self.features)
        name = self._metric_name(model.spec)
        # As in Test & Score, probabilities that only squash the decision values are a last resort.
        chances = model.is_calibrated or (model.spec.has_probabilities and name == "log_loss")
        request = Request(model.spec.has_decision_values and not chances, chances)
        probe = Probe.of(context, model, studied_rows(context, model, table), request)
        judge = Judge.of(context, probe, name, self.positive_class)
        orders = shuffles(len(probe.rows), self.repeats, self.seed)
        changes = (probe.shuffled(feature, order) for order in orders for feature in features)
        found = probe.predict(context, changes, self.repeats * len(features))
        losses = np.reshape(list(map(judge.loss, cycle(features), found)), (self.repeats, -1)).T
        judge.report(context)
        spreads = losses.std(axis=1, ddof=1) if self.repeats > 1 else math.nan
        cells = (features, losses.mean(axis=1), spreads)
        frame = pd.DataFrame(dict(zip(_IMPORTANCES.names(), cells, strict=True)))
        ranked = frame.sort_values("importance", ascending=False, kind="stable", ignore_index=True)
        return {"table": Table(ranked)}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        table: Any = outputs["table"]
        first = table.take(np.arange(min(len(table), _MOST_SUMMARIZED)))
        name = f"The first {len(first)} of {len(table):,}"
        name = name if len(first) < len(table) else "Importances"
        leader, importance, _ = table.to_pandas().iloc[0]
        headline = f"'{leader}' matters most" if importance > 0 else "No feature matters"
        return Summary(f"{headline} for the {metrics['metric']}", tables={name: first})

    def _metric_name(self, model: PredictiveSpec) -> str:
        known = metrics_for(model.classifies)
        if self.metric and self.metric not in known:
            raise NodeError(
                f"The model predicts {'classes' if model.classifies else 'numbers'}, which have no "
                f"'{self.metric}'. Choose from {listing(known)}.",
                "metric",
            )
        return self.metric or next(iter(known))
