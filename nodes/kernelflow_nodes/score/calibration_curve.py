"""The Calibration Curve node."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import TABLE, NodeError, NodeInfo, Port, View
from kernelflow.extend.provisional import Floats, Mask
from kernelflow_nodes.score.curve_view import Chart, draw_diagonal
from kernelflow_nodes.score.curves import CurveNode, Traced
from kernelflow_nodes.score.predictions import ROW_COUNTS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A probability that was summed from parts may be beyond 0 or 1 by this much.
_ROUNDING = 1e-9


def _draw_bins(axes: "Axes", curve: pd.DataFrame, x: str, y: str, **style: Any) -> Any:
    sizes = 3 + 110 * curve["Rows"] / curve["Rows"].sum()
    dots: Any = {key: style[key] for key in ("color", "alpha") if key in style}
    axes.scatter(curve[x], curve[y], sizes, linewidths=0, clip_on=False, **dots)
    return axes.plot(curve[x], curve[y], linewidth=1, **style)[0]


_CHART = Chart(
    "Calibration",
    "Mean probability",
    "Share positive",
    "Brier score",
    draw_diagonal,
    "Dotted: perfect. Larger dots have more rows.",
    _draw_bins,
    lower_is_better=True,
)


class CalibrationCurve(CurveNode):
    """Shows whether a model's probabilities can be taken at their word.

    It groups the rows by their probability: of those that get about 0.8, about 80% should be
    positive. It takes every model's probabilities in the table, from Predictors with
    `probabilities`, or from Test & Score's `predictions`. Of two classes the second is the positive
    one; with more, each gets a curve against the rest.
    """

    info = NodeInfo(
        "Calibration Curve",
        "Score",
        "scale-balance",
        ("reliability diagram", "Brier score", "probabilities", "overconfident", "plot"),
    )
    outputs = {
        "points": Port(TABLE, "Each bin's mean probability, share of positive rows, and size."),
        "scores": Port(TABLE, "The Brier score and calibration error of each model and class."),
    }
    views = {"curve": View("The observed against the predicted share.", _CHART.draw, primary=True)}
    metrics = {
        "brier_score": "The last model's mean of (probability − outcome)², over rows and curves.",
        "calibration_error": "Likewise, the mean distance of a row's bin from the diagonal.",
        **ROW_COUNTS,
    }
    coordinates = (_CHART.x, _CHART.y, "Rows")
    figures = {"brier_score": _CHART.figure, "calibration_error": "Calibration error"}
    needs_probabilities = True

    bins: int = Field(default=10, ge=1, le=1000, description="How many groups to make.")
    binning: Literal["equal_width", "equal_frequency"] = Field(
        default="equal_width", description="For a rare class, bins with equally many rows say more."
    )

    def trace(self, positive: Mask, scores: Floats) -> Traced:
        chances = np.nan_to_num(scores)
        if chances.min() < -_ROUNDING or chances.max() > 1 + _ROUNDING:
            raise NodeError(
                f"The scores run from {chances.min():.3g} to {chances.max():.3g}, and so are no "
                "probabilities. Set 'score' to a column of those.",
                "score",
            )
        edges = np.linspace(0, 1, self.bins + 1)
        if self.binning == "equal_frequency":
            edges = np.percentile(chances, 100 * edges)
        places = edges[1:-1].searchsorted(chances)
        sizes = np.bincount(places)
        expected, found = (np.bincount(places, one)[sizes > 0] for one in (chances, positive))
        sizes = sizes[sizes > 0]
        brier, error = np.mean((chances - positive) ** 2), np.abs(found - expected).sum()
        figures = float(brier), float(error / len(chances))
        return Traced((expected / sizes, found / sizes, sizes), figures)
