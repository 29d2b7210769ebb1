"""The Lift Chart node."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import TABLE, NodeInfo, Port, Scene, View
from kernelflow.extend.provisional import Floats, Mask
from kernelflow_nodes.evaluation.metrics import roc_curve
from kernelflow_nodes.score.curve_view import GUIDE, Chart, draw_diagonal
from kernelflow_nodes.score.curves import CurveNode, Traced
from kernelflow_nodes.score.predictions import ROW_COUNTS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SHARE = "Share of rows"


def _gains_at(shares: Any, picked: Any, gains: Any) -> Any:
    """Of rows with the same score, any part has its even share of their positives."""
    return np.interp(shares, np.append(0, picked), np.append(0, gains))


def _draw_gains(axes: "Axes", curve: pd.DataFrame, x: str, y: str, **style: Any) -> Any:
    return axes.plot(np.append(0, curve[x]), np.append(0, curve[y]), **style)[0]


def _draw_lifts(axes: "Axes", curve: pd.DataFrame, x: str, y: str, **style: Any) -> Any:
    """From 1% on, since the lift of the first few rows is mostly luck."""
    shares = np.linspace(0.01, 1, 199)
    return axes.plot(shares, _gains_at(shares, curve[x], curve["Gain"]) / shares, **style)[0]


def _draw_level(axes: "Axes", points: pd.DataFrame) -> None:
    axes.axhline(1, **GUIDE)


def _view(description: str, chart: Chart) -> View:
    def draw(figure: "Figure", scene: Scene) -> None:
        note = f"The figures are for the top {100 * scene.node.top:g}% of the rows. Dotted: chance."
        replace(chart, note=note).draw(figure, scene)

    return View(description, draw, primary=True)


_LIFT = Chart("Lift chart", _SHARE, "Lift", "Lift", _draw_level, line=_draw_lifts, is_bounded=False)
_GAIN = Chart("Cumulative gain", _SHARE, "Gain", "Gain", draw_diagonal, line=_draw_gains)


class LiftChart(CurveNode):
    """Shows what is gained by taking only the rows with the highest scores.

    The gain is the share of all positive rows that are among them, and the lift is how many times
    more that is than a random pick would find. It takes every model's scores in the table, from
    Predictors with `probabilities` or `decision_values`, or from Test & Score's `predictions`. Of
    two classes the second is the positive one; with more, each gets a curve against the rest.
    """

    info = NodeInfo(
        "Lift Chart",
        "Score",
        "elevator-up",
        ("cumulative gain", "gains", "decile", "campaign", "targeting", "response", "plot"),
    )
    outputs = {
        "points": Port(TABLE, "The share, gain and lift of the rows at or above each threshold."),
        "scores": Port(TABLE, "The lift and gain of the `top` rows, for each model and class."),
    }
    views = {
        "lift": _view("The lift against the share of rows taken.", _LIFT),
        "gain": _view("The cumulative gain against the share of rows taken.", _GAIN),
    }
    metrics = {
        "lift": "The last model's lift in the `top` rows; of several classes, the mean.",
        "gain": "Likewise, the share of the positive rows that are among them.",
        **ROW_COUNTS,
    }
    is_one_sided = True
    coordinates = ("Threshold", _SHARE, "Gain", "Lift")
    figures = {"lift": "Lift", "gain": "Gain"}

    top: float = Field(
        default=0.1, gt=0, le=1, description="The share of the rows that the figures are about."
    )

    def trace(self, positive: Mask, scores: Floats) -> Traced:
        thresholds, false_rates, gains = (one[1:] for one in roc_curve(positive, scores))
        picked = (gains * positive.sum() + false_rates * (~positive).sum()) / len(positive)
        gain = float(_gains_at(self.top, picked, gains))
        return Traced((thresholds, picked, gains, gains / picked), (gain / self.top, gain))
