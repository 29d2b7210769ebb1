"""The picture of a decision boundary."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kernelflow.extend import Scene, Table
from kernelflow_nodes.labels import Label, codes_of, distinct_labels
from kernelflow_nodes.learn.svm_classifier import SvmClassifier
from kernelflow_nodes.plots import drawing, points, probing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARGIN: Any = {"linestyle": (0, (4, 2.5)), "linewidth": 1.1}
_OWN_BOUNDARY: Any = {"linestyle": (0, (1, 2)), "linewidth": 1.1}


class _Plane:
    """The node's grid, with each column as a square array."""

    def __init__(self, grid: Table, classes: list[Label]) -> None:
        x, y, prediction, *scores = grid.schema.names()
        side = math.isqrt(len(grid))
        self.x, self.y = grid.numbers([x, y]).T.reshape(2, side, side)
        self.codes = codes_of(grid.column(prediction), classes).reshape(side, side)
        self.scores = grid.numbers(scores).T.reshape(len(scores), side, side)

    def lead(self) -> Any:
        """How clearly the prediction wins. It places the boundary between the grid's points."""
        if len(self.scores) > 1:
            second, first = np.sort(self.scores, axis=0)[-2:]
            return first - second + 1e-12
        return np.abs(self.scores[0]) + 1e-12 if len(self.scores) else np.ones(self.codes.shape)

    def trace(self, axes: "Axes", values: Any, level: float, color: Any, style: Any) -> None:
        if values.min() < level < values.max():
            lines = axes.contour(self.x, self.y, values, [level], colors=[color], zorder=2)
            lines.set(**style)


def draw_boundary(figure: "Figure", scene: Scene) -> None:
    model, table, grid = scene.inputs["model"], scene.outputs["table"], scene.outputs["grid"]
    x, y, prediction = grid.schema.names()[:3]
    target = model.spec.target.name
    colored_by = target if target in table.schema else table.schema.names()[-1]
    named = [grid.column(prediction).drop_duplicates(), table.column(colored_by)]
    known = list(model.classes) if isinstance(model, SvmClassifier) else []
    classes = list(dict.fromkeys([*known, *distinct_labels(pd.concat(named), "sorted")]))
    axes, plane = figure.subplots(), _Plane(grid, classes)
    places = points.floats(table, x), points.floats(table, y)
    groups = list(drawing.groups_of(table, colored_by, classes))
    legend = drawing.draw_points(axes, table, *places, groups)
    _draw_regions(axes, plane)
    if isinstance(model, SvmClassifier):
        legend += _draw_margins(axes, plane, model)
    if (ringed := probing.support_mask(model, table)).any():
        legend += drawing.draw_rings(axes, places[0][ringed], places[1][ringed], len(table))
    axes.set(xlabel=x, xlim=plane.x[0, [0, -1]], ylabel=y, ylim=plane.y[[0, -1], 0])
    drawing.add_legend(axes, legend, colored_by)
    notes = [scene.metrics["slice"] or "", *points.row_notes(scene.metrics)]
    drawing.add_title(axes, _title(model), list(filter(None, notes)))


def _draw_regions(axes: "Axes", plane: _Plane) -> None:
    lead, present = plane.lead(), np.unique(plane.codes)
    for code in present:
        inside = np.where(plane.codes == code, lead, -lead)
        color = drawing.color_of(code)
        axes.contourf(plane.x, plane.y, inside, [0, np.inf], colors=[color], alpha=0.17, zorder=1)
        if code != present[-1]:  # The last region's edges are its neighbours'.
            plane.trace(axes, inside, 0, drawing.ink(), {"linewidth": 1.2})


def _draw_margins(axes: "Axes", plane: _Plane, model: SvmClassifier) -> drawing.Legend:
    from matplotlib.lines import Line2D

    lines = [("Margin", 1, _MARGIN)]
    if len(model.classes) > 2 and model.multiclass == "one_vs_rest":
        lines.append(("Class vs rest", 0, _OWN_BOUNDARY))
    for _, level, style in lines:
        for code, score in enumerate(plane.scores):
            plane.trace(axes, score, level, drawing.color_of(code), style)
    return [(Line2D([], [], color=drawing.ink(), **style), name) for name, _, style in lines]


def _title(model: Any) -> str:
    title = probing.headline(model)
    if isinstance(model, SvmClassifier) and len(model.classes) == 2 and model.weight_norms[0] > 0:
        title += f", margin {2 / model.weight_norms[0]:.3g} wide"
    return title
