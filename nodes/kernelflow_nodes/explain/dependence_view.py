"""The Partial Dependence node's picture."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kernelflow.extend import Scene, counted
from kernelflow.extend.provisional import COLORS, fitted, letters_in
from kernelflow_nodes.drawing import color_of, marker_of, short
from kernelflow_nodes.panels import add_panels, room_for_panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_CLASSES = len(COLORS)


def draw_dependence(figure: "Figure", scene: Scene) -> None:
    curves, model = scene.outputs["table"].to_pandas().fillna({"class": ""}), scene.inputs["model"]
    features, classes = curves["feature"].unique(), curves["class"].unique()
    given, rows = len(scene.inputs["table"]), scene.metrics["rows"]
    notes = [f"Over {counted(rows, 'row')}" + (f" of the {given:,}." if rows < given else ".")]
    if scene.node.features is None and len(features) < len(model.spec.features):
        notes.append(
            f"The {len(features)} of {len(model.spec.features):,} features that move it most."
        )
    if len(features) > (room := room_for_panels(figure)):
        notes.append(f"The first {room} of {len(features):,} features.")
    title = _title(model, classes)
    if len(classes) > _MOST_CLASSES:
        notes.append(f"The {_MOST_CLASSES} of {len(classes):,} classes that vary most.")
        spreads = curves.groupby("class", sort=False)["prediction"].std().fillna(0)
        classes = classes[np.isin(classes, spreads.nlargest(_MOST_CLASSES).index)]
    panels, lines = add_panels(figure, min(len(features), room), title, notes), {}
    for axes, feature in zip(panels.axes, features, strict=False):
        own = curves[curves["feature"] == feature]
        for place, label in enumerate(classes):
            lines[label] = _draw_curve(axes, own[own["class"] == label], place, panels.width)
        axes.set_xlabel(fitted(feature, letters_in(panels.width, 9)))
    if len(classes) > 1:
        panels.add_legend([(line, label or '""') for label, line in lines.items()])


def _title(model: Any, classes: Any) -> str:
    target = short(model.spec.target.name)
    if not model.spec.classifies:
        return f"Mean predicted '{target}'"
    which = f"{target} = {short(classes[0])}" if len(classes) == 1 else f"each class of '{target}'"
    what = "Mean probability of" if model.is_calibrated else "Share of rows predicted as"
    return f"{what} {which}"


def _draw_curve(axes: "Axes", curve: pd.DataFrame, place: int, inches: float) -> Any:
    style: Any = {"color": color_of(place), "marker": marker_of(place)}
    if curve["value"].notna().any():
        is_whole = bool((curve["value"] % 1 == 0).all())
        axes.locator_params(axis="x", nbins=max(int(inches * 2), 2), integer=is_whole)
        return axes.plot(curve["value"], curve["prediction"], ms=2.5, lw=1.4, **style)[0]
    count = len(curve)
    letters = letters_in(inches / count, 7)
    upright = min(curve["category"].str.len().max(), 6) > letters
    # As minor ticks, since the engine would fit major ones to the whole figure's width.
    step = math.ceil(count * 0.11 / inches)
    names = [fitted(name, 10 if upright else letters) for name in curve["category"]]
    axes.set_xticks([])
    axes.set_xticks(range(count)[::step], names[::step], minor=True)
    axes.tick_params(axis="x", which="minor", labelsize=7, labelrotation=90 * upright)
    axes.set_xlim(-0.5, count - 0.5)
    return axes.plot(range(count), curve["prediction"], ms=5 if count < 9 else 3, ls="", **style)[0]
