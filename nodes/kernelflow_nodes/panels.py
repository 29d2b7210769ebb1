"""A picture of several small plots, with one title and one legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kernelflow.extend.provisional import fitted, letters_in
from kernelflow_nodes.drawing import Legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In inches.
_MARGIN, _TITLE_LINE, _NOTE_LINE, _LEGEND_HANDLE = 0.1, 0.19, 0.135, 0.45
_COLUMNS, _ROW_HEIGHT = 3, 1.1


@dataclass(frozen=True)
class Panels:
    figure: "Figure"
    axes: list["Axes"]
    # About each one's, in inches.
    width: float

    def add_legend(self, legend: Legend) -> None:
        """Below the panels, in as many columns as fit."""
        room = self.figure.get_figwidth() - 2 * _MARGIN
        handles, names = zip(*legend, strict=True)
        widest = max(map(len, names)) / letters_in(1, 8) + _LEGEND_HANDLE
        lines = max(int(self.figure.get_figheight() - 0.2), 1)
        columns = max(int(room / widest), math.ceil(len(names) / lines))
        texts = [fitted(name, letters_in(room / columns - _LEGEND_HANDLE, 8)) for name in names]
        style: Any = {"fontsize": 8, "handlelength": 1.6, "handletextpad": 0.4, "columnspacing": 1}
        self.figure.legend(handles, texts, loc="outside lower center", ncols=columns, **style)

    def add_labels(self, x: str, y: str) -> None:
        """For panels that all have the same axes."""
        for axes in self.axes:
            place: Any = axes.get_subplotspec()
            if place.num1 + place.get_gridspec().ncols >= len(self.axes):
                axes.set_xlabel(fitted(x, letters_in(self.width + 0.1, 8)), size=8)
            if place.is_first_col():
                axes.set_ylabel(y, size=8)


def room_for_panels(figure: "Figure") -> int:
    return _COLUMNS * max(int((figure.get_figheight() - 0.9) / _ROW_HEIGHT), 1)


def add_panels(figure: "Figure", count: int, title: str, notes: Sequence[str] = ()) -> Panels:
    """They share their vertical scale."""
    width, height = figure.get_size_inches()
    heading = fitted(title, letters_in(width - 4 * _MARGIN, 10), 2)
    remarks = fitted(" ".join(notes), letters_in(width - 4 * _MARGIN, 8), 3)
    place: Any = {"transform": figure.transFigure, "va": "top"}
    top = _MARGIN / 2
    for text, size, line in [(heading, 10, _TITLE_LINE), (remarks, 8, _NOTE_LINE)]:
        figure.text(_MARGIN / width, 1 - top / height, text, size=size, alpha=size / 10, **place)
        top += line * len(text.splitlines())
    figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - top / height))
    rows = math.ceil(count / _COLUMNS)
    columns = math.ceil(count / rows)
    grid = figure.subplots(rows, columns, squeeze=False, sharey=True)
    for axes in grid.flat[count:]:
        axes.remove()
    for axes in grid.flat[:count]:
        axes.grid(axis="y", alpha=0.2)
        axes.tick_params(labelsize=8)
    return Panels(figure, list(grid.flat[:count]), (width - 0.7) / columns - 0.15)
