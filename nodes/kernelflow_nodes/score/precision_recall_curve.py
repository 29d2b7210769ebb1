"""The Precision-Recall Curve node."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kernelflow.extend import TABLE, NodeInfo, Port, View
from kernelflow.extend.provisional import Floats, Mask
from kernelflow_nodes.evaluation.metrics import roc_curve
from kernelflow_nodes.score.curve_view import GUIDE, Chart
from kernelflow_nodes.score.curves import CurveNode, Traced
from kernelflow_nodes.score.predictions import ROW_COUNTS

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _draw_chance(axes: "Axes", points: pd.DataFrame) -> None:
    """At the lowest threshold, the precision is the class's share of the rows."""
    for share in points.groupby("Class")["Precision"].last().unique():
        axes.axhline(share, **GUIDE)


def _draw_steps(axes: "Axes", curve: pd.DataFrame, x: str, y: str, **style: Any) -> Any:
    """The area under these steps is the average precision."""
    return axes.step(np.append(0, curve[x]), np.append(curve[y].iloc[0], curve[y]), **style)[0]


_CHART = Chart(
    "Precision and recall",
    "Recall",
    "Precision",
    "Average precision",
    _draw_chance,
    "Dotted: chance.",
    _draw_steps,
)


class PrecisionRecallCurve(CurveNode):
    """Shows how many of the rows that a model picks are right, against how many it finds.

    For a rare class this says more than a ROC curve. It takes every model's scores in the table,
    from Predictors with `probabilities` or `decision_values`, or from Test & Score's `predictions`.
    Of two classes the second is the positive one; with more, each gets a curve against the rest.
    """

    info = NodeInfo(
        "Precision-Recall Curve",
        "Score",
        "chart-ppf",
        ("PR curve", "average precision", "rare class", "imbalanced", "threshold", "plot"),
    )
    outputs = {
        "points": Port(TABLE, "Both figures when rows at or above a threshold count as positive."),
        "scores": Port(TABLE, "The average precision of each model and class."),
    }
    views = {"curve": View("The precision against the recall.", _CHART.draw, primary=True)}
    metrics = {
        "average_precision": "The last model's area under the curve; of several, their mean.",
        **ROW_COUNTS,
    }
    is_one_sided = True
    coordinates = ("Threshold", _CHART.x, _CHART.y)
    figures = {"average_precision": _CHART.figure}

    def trace(self, positive: Mask, scores: Floats) -> Traced:
        thresholds, false_rates, recalls = (one[1:] for one in roc_curve(positive, scores))
        hits = recalls * positive.sum()
        precisions = hits / (hits + false_rates * (~positive).sum())
        area = float((np.diff(recalls, prepend=0) * precisions).sum())
        return Traced((thresholds, recalls, precisions), (area,))
