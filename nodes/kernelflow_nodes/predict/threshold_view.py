"""The Threshold node's picture."""

from typing import TYPE_CHECKING

import numpy as np

from kernelflow.extend import Scene
from kernelflow_nodes.drawing import add_legend, add_title, color_of, ink
from kernelflow_nodes.predict.thresholded import scores_by_probability

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_POINTS = 2000


def draw_trade_off(figure: "Figure", scene: Scene) -> None:
    points, chosen = scene.outputs["thresholds"].to_pandas(), scene.metrics
    points = points.iloc[np.unique(np.linspace(0, len(points) - 1, _MOST_POINTS).astype(int))]
    has_cost = scene.node.goal == "cost"
    top, *below = figure.subplots(
        1 + has_cost, sharex=True, squeeze=False, height_ratios=[2, 1][: 1 + has_cost]
    )[:, 0]
    panels = [(top, "Precision", "precision"), (top, "Recall", "recall"), (top, "F1", "f1")]
    panels += [(axes, "Cost per row", "cost") for axes in below]
    legend = []
    for place, (axes, title, name) in enumerate(panels):
        (line,) = axes.plot(points["Threshold"], points[title], color=color_of(place))
        axes.plot(chosen["threshold"], chosen[name], "o", color=color_of(place), zorder=4)
        legend.append((line, f"{title.split()[0]}: {chosen[name]:.3g}"))
    for axes in (top, *below):
        axes.axvline(chosen["threshold"], color=ink(), linestyle=":", linewidth=1)
        axes.grid(axis="y", alpha=0.2)
        axes.set_ylabel("" if axes is top else "Cost per row")
    is_chance = scores_by_probability(scene.outputs["model"])
    axes.set_xlabel(f"Threshold on the {'probability' if is_chance else 'decision value'}")
    top.set_ylim(-0.02, 1.02)
    add_legend(top, legend, "At the threshold")
    add_title(top, f"Predicts {chosen['rule']}", ["On rows that were held out, fold by fold."])
