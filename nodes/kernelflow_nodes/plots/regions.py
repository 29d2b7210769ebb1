"""The picture of a decision boundary."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kernelflow.extend import Scene, link_rows
from kernelflow.extend.provisional import codes_of, distinct_labels
from kernelflow_nodes import drawing
from kernelflow_nodes.learn.svm.svm_classifier import SvmClassifier
from kernelflow_nodes.plots import points, probing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SURROUNDINGS = "_kernelflow_surroundings"
# The score at which each kind of line runs, and its dashes.
_LINES = {"Margin": (1, (0, (4, 2.5))), "Class vs rest": (0, (0, (1, 2)))}


def draw_boundary(figure: "Figure", scene: Scene) -> None:
    from matplotlib.lines import Line2D

    plane, axes = _Plane(scene), figure.subplots()
    axes.set(xlabel=plane.x, xlim=plane.across[[0, -1]], ylabel=plane.y, ylim=plane.up[[0, -1]])
    vars(axes)[_SURROUNDINGS] = plane.surroundings
    x, y = plane.places.T
    legend = drawing.draw_points(axes, plane.table, x, y, plane.groups)
    signs: drawing.Legend = [
        (Line2D([], [], color=drawing.ink(), ls=_LINES[name][1], lw=1.1), name)
        for name in plane.lines
    ]
    if plane.ringed.any():
        signs += drawing.draw_rings(axes, x[plane.ringed], y[plane.ringed], len(plane.table))
    plane.draw_contours(axes)
    drawing.add_title(axes, plane.title, plane.notes)
    drawing.add_legend(axes, legend, plane.colored_by, signs)


def renew_boundary(figure: "Figure", scene: Scene) -> bool:
    plane, axes = _Plane(scene), figure.axes[0]
    if plane.surroundings != vars(axes)[_SURROUNDINGS]:
        return False
    for points_of_class, group in zip(axes.collections, plane.groups, strict=False):
        link_rows(points_of_class, plane.table.take(group.rows))
    if plane.ringed.any():
        axes.collections[-1].set_offsets(plane.places[plane.ringed])
    for contour in list(axes.patches):
        contour.remove()
    plane.draw_contours(axes)
    drawing.retitle(axes, plane.title)
    return True


class _Plane:
    """An executed Decision Boundary, with each column of its grid as a square array."""

    def __init__(self, scene: Scene) -> None:
        model, table, grid = scene.inputs["model"], scene.outputs["table"], scene.outputs["grid"]
        self.model, self.table = model, table
        self.x, self.y, prediction, *scores = grid.schema.names()
        side, target = math.isqrt(len(grid)), model.spec.target.name
        self.across = points.floats(grid, self.x)[:side]
        self.up = points.floats(grid, self.y)[::side]
        self.scores = [points.floats(grid, name).reshape(side, side) for name in scores]
        self.colored_by = target if target in table.schema else table.schema.names()[-1]
        codes, predicted = pd.factorize(grid.column(prediction))
        named = pd.Series([*predicted, *table.column(self.colored_by).unique()])
        known = getattr(model, "classes", ())
        self.classes = list(dict.fromkeys([*known, *distinct_labels(named, "sorted")]))
        self.codes = codes_of(pd.Series(predicted), self.classes)[codes].reshape(side, side)
        self.groups = list(drawing.groups_of(table, self.colored_by, self.classes))
        self.places = table.numbers([self.x, self.y])
        self.ringed = probing.support_mask(model, table)
        self.notes = [*filter(None, [scene.metrics["slice"]]), *points.row_notes(scene.metrics)]
        self.lines = []
        if isinstance(model, SvmClassifier):
            against_rest = len(model.classes) > 2 and model.multiclass == "one_vs_rest"
            self.lines = list(_LINES)[: 1 + against_rest]

    @property
    def surroundings(self) -> object:
        """All that the axes, the legend and the points depend on."""
        limits = *self.across[[0, -1]], *self.up[[0, -1]]
        legend = self.colored_by, self.classes, self.lines, self.ringed.any()
        rows = self.places.tobytes(), [group.rows.tobytes() for group in self.groups]
        return self.x, self.y, limits, legend, self.notes, rows

    def draw_contours(self, axes: "Axes") -> None:
        lead, present = self._lead(), np.unique(self.codes)
        for code in present:
            inside = self._contours(np.where(self.codes == code, lead, -lead))
            shade = drawing.color_of(code), 0.17
            _add_path(axes, inside.filled(0, np.inf), facecolor=shade, linewidth=0)
            if code != present[-1]:  # The last region's edges are its neighbours'.
                _add_line(axes, inside.lines(0), drawing.ink(), "-")
        for code, score in enumerate(self.scores):
            for level, dashes in (_LINES[name] for name in self.lines):
                _add_line(axes, self._contours(score).lines(level), drawing.color_of(code), dashes)

    def _lead(self) -> Any:
        """How clearly the prediction wins. It places the boundary between the grid's points."""
        if len(self.scores) > 1:
            second, first = np.sort(self.scores, axis=0)[-2:]
            return first - second + 1e-12
        return np.abs(self.scores[0]) + 1e-12 if self.scores else np.ones(self.codes.shape)

    def _contours(self, values: Any) -> Any:
        """What `Axes.contour` uses itself, without its costly colour maps."""
        from contourpy import contour_generator

        whole = {"line_type": "ChunkCombinedCode", "fill_type": "ChunkCombinedCode"}
        return contour_generator(self.across, self.up, values, **whole)  # type: ignore[arg-type]

    @property
    def title(self) -> str:
        model, title = self.model, probing.headline(self.model)
        is_binary = isinstance(model, SvmClassifier) and len(model.classes) == 2
        if is_binary and (norm := model.weight_norms[0]) > 0:
            title += f", margin {2 / norm:.3g} wide"
        return title


def _add_line(axes: "Axes", contour: Any, color: Any, dashes: Any) -> None:
    _add_path(axes, contour, fill=False, edgecolor=color, linestyle=dashes, lw=1.15, zorder=2)


def _add_path(axes: "Axes", contour: Any, **style: Any) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    (vertices,), (codes,) = contour
    if vertices is not None:
        axes.add_artist(PathPatch(Path(vertices, codes), **style))
