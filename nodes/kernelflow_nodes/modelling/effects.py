"""The picture of a linear model: each feature's effect in each of its equations."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kernelflow.extend.provisional import COLORS, Floats, fitted, letters_in
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.bars import draw_ranked_bars
from kernelflow_nodes.drawing import add_legend, color_of, ink

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FONT_SIZE, _NAME_SHARE = 8, 0.25
# In inches: the least for a bar, and what the title, the axis and the note take.
_BAR, _AROUND = 0.085, 1.4
_FEWEST_FEATURES = 3


def draw_effects(
    figure: "Figure", rows: pd.DataFrame, title: str, label: str, note: str = ""
) -> None:
    """`rows` has each `equation` in turn, with each `feature`, its `effect` and its `reach`.

    That is half the width of its interval, or NaN.
    """
    width, count = figure.get_figwidth(), rows["equation"].nunique()
    notes = [note]
    if count > 1:
        notes.insert(0, _draw_groups(figure, rows, count))
    else:
        draw_ranked_bars(figure.add_subplot(), list(rows["feature"]), rows["effect"], rows["reach"])
    figure.axes[0].set_xlabel(label)
    figure.axes[0].locator_params(axis="x", nbins=5)
    figure.suptitle(fitted(title, letters_in(width - 0.4, 10), 2), x=0.02, ha="left", size=10)
    text = fitted(" ".join(filter(None, notes)), letters_in(width - 0.4, _FONT_SIZE), 3)
    figure.supxlabel(text, x=0.02, ha="left", size=_FONT_SIZE, alpha=0.75)


def _draw_groups(figure: "Figure", rows: pd.DataFrame, count: int) -> str:
    """A group of bars for each feature. Returns a note on what there was no room for."""
    cells: dict[str, Any] = {name: rows[name].to_numpy().reshape(count, -1) for name in rows}
    sizes = np.abs(cells["effect"])
    equations = np.sort(_largest(sizes.max(axis=1), len(COLORS)))
    room = int((figure.get_figheight() - _AROUND) / _BAR / (len(equations) + 1))
    features = _largest(sizes[equations].max(axis=0), max(room, _FEWEST_FEATURES))
    axes, places, thickness = figure.add_subplot(), np.arange(len(features)), 0.8 / len(equations)
    for number, own in enumerate(equations):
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
    axes.set_yticks(
        places, [fitted(one, letters, 2) for one in cells["feature"][0, features]], minor=True
    )
    axes.tick_params(axis="y", which="minor", length=0, labelsize=_FONT_SIZE)
    bars = [one for one in axes.containers if hasattr(one, "patches")]
    add_legend(axes, list(zip(bars, cells["equation"][equations, 0], strict=True)))
    cuts = ((len(features), sizes.shape[1], "features"), (len(equations), count, "equations"))
    return " ".join(
        f"The largest {some} of {whole:,} {noun}." for some, whole, noun in cuts if some < whole
    )


def _largest(sizes: Floats, count: int) -> Indices:
    return np.argsort(-sizes, kind="stable")[:count]
