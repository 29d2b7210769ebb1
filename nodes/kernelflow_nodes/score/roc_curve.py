"""The ROC Curve node."""

from typing import Annotated, Any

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
    Schema,
    Specs,
    Summary,
    Table,
    View,
    counted,
    listing,
)
from kernelflow.extend.provisional import codes_of, distinct_labels, warn_of_lookalikes
from kernelflow_nodes.evaluation.answers import named_class
from kernelflow_nodes.evaluation.class_scores import decision_columns, probability_columns
from kernelflow_nodes.evaluation.comparing import scorable
from kernelflow_nodes.evaluation.metrics import meanings, roc_curve
from kernelflow_nodes.score.roc_view import draw_curves

_CLASS = Column("Class", ColumnType.TEXT)
_RATES = ("Threshold", "False positive rate", "True positive rate")
_POINTS = Schema((_CLASS, *(Column(name, ColumnType.NUMBER) for name in _RATES)))
_AREAS = Schema((_CLASS, Column("AUC", ColumnType.NUMBER)))


class RocCurve(Node):
    """Shows how well a model's scores rank the rows, whatever the threshold.

    Turn on `decision_values` or `probabilities` in the Predictor; this node finds their columns,
    and prefers the probabilities. The area under the curve (AUC) is the chance that a positive row
    scores above a negative one. Of two classes the second is the positive one. With more, each
    gets a curve against the rest, and `auc` is the plain mean of their areas.
    """

    info = NodeInfo(
        "ROC Curve",
        "Score",
        "chart-bell-curve-cumulative",
        ("AUC", "sensitivity", "specificity", "threshold", "ranking", "evaluate", "plot"),
    )
    inputs = {"table": Port(TABLE, "Rows with their true classes and a predictor's scores.")}
    outputs = {
        "points": Port(
            TABLE, "Each curve's rates when rows at or above a threshold count as positive."
        ),
        "areas": Port(TABLE, "The area under each class's curve."),
    }
    views = {"curve": View("The true against the false positive rate.", draw_curves)}
    scores_rows = True
    metrics = {
        **meanings("auc"),
        "rows": "The number of rows scored.",
        "missing": "The number of rows that lack the true class or a score.",
    }

    actual: Annotated[str | None, ColumnOf(), Automatic("the predictor's target")] = Field(
        default=None, description="The column of true classes."
    )
    positive_class: Annotated[str | None, Automatic("the second of two, or else each in turn")] = (
        Field(default=None, description="The class to tell from the rest.")
    )
    score: Annotated[
        str | None,
        ColumnOf(types=(ColumnType.NUMBER,)),
        Automatic("the predictor's scores"),
    ] = Field(default=None, description="A column that is higher for the positive class.")

    def configure(self, table: Schema) -> Specs:
        if table.complete:
            self._columns(table)
        return {"points": _POINTS, "areas": _AREAS}

    def execute(self, context: Context, table: Table) -> Outputs:
        actual, by_class = self._columns(table.schema)
        table = scorable(
            context, table, actual, *([self.score] if self.score else by_class.values())
        )
        labels = distinct_labels(table.column(actual), "sorted")
        warn_of_lookalikes(context, labels)
        classes, codes = list(map(str, labels)), codes_of(table.column(actual), labels)
        curves, areas = [], []
        for name in self._positives(context, table.schema[actual], classes, by_class):
            scores = table.numbers([self.score or by_class[name]])[:, 0]
            curve = roc_curve(codes == classes.index(name), scores)
            curves.append(pd.DataFrame({"Class": name, **dict(zip(_RATES, curve, strict=True))}))
            areas.append((name, curve.area))
        context.record(auc=float(np.mean([area for _, area in areas])))
        return {
            "points": Table(pd.concat(curves, ignore_index=True)),
            "areas": Table(pd.DataFrame(areas, columns=_AREAS.names())),
        }

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        figures: Any = metrics
        areas = outputs["areas"]
        assert isinstance(areas, Table)
        headline = f"AUC {figures['auc']:.4f} on {counted(figures['rows'], 'row')}"
        if len(areas) == 1:
            return Summary(headline, {"Positive class": areas.column("Class").iloc[0]})
        return Summary(f"Mean {headline}", tables={"Each class against the rest": areas})

    def _columns(self, schema: Schema) -> tuple[str, dict[str, str]]:
        """The column of true classes, and the predictor's column of scores for each class."""
        marked = [one for one in schema if one.predicts and self.actual in (None, one.predicts)]
        backed = {one.backs for one in schema if self.score in (None, one.name)}
        marked = [one for one in marked if one.name in backed] or marked
        prediction = marked[-1] if marked else None
        actual = self.actual or (prediction.predicts if prediction else None)
        if actual is None or actual not in schema:
            raise NodeError("Set 'actual' to the column of true classes.", "actual")
        predicted = prediction.name if prediction else None
        by_class = probability_columns(schema, actual, predicted) or decision_columns(
            schema, actual, predicted
        )
        if self.score:
            own = schema[self.score].probability_of or schema[self.score].decision_for
            return actual, {own: self.score} if own else {}
        if not by_class:
            raise NodeError(
                "The table has no scores to rank the rows by. Turn on 'decision_values' or "
                "'probabilities' in the Predictor, or set 'score'.",
                "score",
            )
        return actual, by_class

    def _positives(
        self, context: Context, actual: Column, classes: list[str], by_class: dict[str, str]
    ) -> list[str]:
        """The classes that get a curve."""
        if len(classes) < 2:
            raise NodeError(
                f"Every row is of class '{classes[0]}', and a curve needs two classes.", "actual"
            )
        if (chosen := self.positive_class) is not None:
            known = [name for name in classes if self.score or name in by_class]
            return [named_class(chosen, actual, known)]
        if not by_class:
            if len(classes) > 2:
                message = f"Set 'positive_class' to the class that '{self.score}' speaks for."
                raise NodeError(message, "positive_class")
            return classes[1:]
        scored = [name for name in by_class if name in classes]
        if not scored:
            raise NodeError(
                f"The scores are for {listing(by_class)}, but '{actual.name}' has "
                f"{listing(classes)}. Set 'score' and 'positive_class'.",
                "score",
            )
        if len(by_class) <= 2 and len(classes) == 2:
            return scored[-1:]
        if not self.score and (lacking := sorted(set(classes) ^ set(by_class))):
            context.warn(
                f"No curve for {listing(lacking)}: such a class has no rows here, or no scores."
            )
        return scored
