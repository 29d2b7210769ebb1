"""The picture of a regression: each feature's effect, in each class's equation."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kernelflow.extend import Scene, View
from kernelflow.extend.provisional import COLORS, Floats, fitted, letters_in
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.bars import draw_ranked_bars
from kernelflow_nodes.drawing import color_of, ink, short
from kernelflow_nodes.learn.statistical.captions import add_class_legend, add_heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FONT_SIZE, _NAME_SHARE = 8, 0.35
# In inches: the least for a bar, and what the title, the axis and the legend take.
_BAR, _AROUND = 0.075, 1.5
_FEWEST_FEATURES = 3


def _draw(figure: "Figure", scene: Scene) -> None:
    rows = scene.outputs["coefficients"].to_pandas().dropna(subset="feature_deviation")
    rows = rows.assign(
        effect=rows["coefficient"] * rows["feature_deviation"],
        reach=(rows["upper_95"] - rows["coefficient"]) * rows["feature_deviation"],
    )
    classes = list(rows["class"].unique()) if "class" in rows else []
    title, unit = f"Effects on {short(scene.outputs['model'].spec.target.name)}", "Change"
    if classes:
        own = f": {short(classes[0])}" if len(classes) == 1 else ","
        title, unit = f"{title}{own} against {short(rows['reference_class'].iloc[0])}", "Log-odds"
    penalty = ", only rough under a penalty" if scene.metrics["penalised"] else ""
    notes = [f"Lines are 95% intervals{penalty}."] if rows["reach"].notna().any() else []
    if not scene.metrics.get("converged", True):
        rows["reach"], notes = np.nan, ["The fit did not converge: do not trust these sizes."]

    axes = figure.add_subplot()
    if len(classes) > 1:
        notes = [*_draw_groups(figure, axes, rows, len(classes)), *notes]
    else:
        draw_ranked_bars(axes, list(rows["feature"]), rows["effect"], rows["reach"])
        for own_note in list(axes.texts):  # It joins ours in the heading.
            notes.insert(0, own_note.get_text())
            own_note.remove()
    add_heading(figure, title, notes)
    axes.set_xlabel(f"{unit} per standard deviation")
    axes.locator_params(axis="x", nbins=5)


def _draw_groups(figure: "Figure", axes: "Axes", rows: pd.DataFrame, count: int) -> list[str]:
    """A group of bars for each feature. Returns notes on what there was no room for."""
    cells: dict[Any, Any] = {name: rows[name].to_numpy().reshape(count, -1) for name in rows}
    sizes = np.abs(cells["effect"])
    classes = np.sort(_largest(sizes.max(axis=1), len(COLORS)))
    room = int((figure.get_figheight() - _AROUND) / _BAR / (len(classes) + 1))
    features = _largest(sizes[classes].max(axis=0), max(room, _FEWEST_FEATURES))
    places, thickness = np.arange(len(features)), 0.8 / len(classes)
    for number, own in enumerate(classes):
        axes.barh(
            places - 0.4 + (number + 0.5) * thickness,
            cells["effect"][own, features],
            thickness,
            color=color_of(number),
            xerr=cells["reach"][own, features],
            error_kw={"ecolor": ink(), "elinewidth": 0.7},
        )
    axes.axvline(0, color=ink(), linewidth=0.8)
    axes.invert_yaxis()
    axes.spines["left"].set_visible(False)
    # As minor ticks, since the engine would wrap major ones into a narrower margin.
    letters = letters_in(figure.get_figwidth() * _NAME_SHARE, _FONT_SIZE)
    axes.set_yticks([])
    names = [fitted(name, letters) for name in cells["feature"][0, features]]
    axes.set_yticks(places, names, minor=True)
    axes.tick_params(axis="y", which="minor", length=0, labelsize=_FONT_SIZE)
    add_class_legend(figure, list(cells["class"][classes, 0]))
    cuts = ((len(features), sizes.shape[1], "features"), (len(classes), count, "classes"))
    return [
        f"The largest {some} of {whole:,} {noun}." for some, whole, noun in cuts if some < whole
    ]


def _largest(sizes: Floats, count: int) -> Indices:
    return np.argsort(-sizes, kind="stable")[:count]


EFFECTS = View("The coefficients on one scale, with their intervals.", _draw)
