"""A curve node's picture: a line for each model or class; with both, a panel for each class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from kernelflow.extend import Scene
from kernelflow.extend.provisional import COLORS, fitted, letters_in
from kernelflow_nodes.drawing import Legend, add_legend, add_title, color_of, short
from kernelflow_nodes.panels import add_panels, room_for_panels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DASHES = ("-", "--", "-.")
# Beyond this many, no legend could tell the curves apart; the worst are the ones to look at.
_MOST_NAMED = len(COLORS) * len(_DASHES)
GUIDE: Any = {"color": COLORS[-1], "linestyle": ":", "linewidth": 1}


def draw_diagonal(axes: "Axes", curve: pd.DataFrame) -> None:
    axes.plot([0, 1], [0, 1], **GUIDE)


def _draw_line(axes: "Axes", curve: pd.DataFrame, x: str, y: str, **style: Any) -> Any:
    return axes.plot(curve[x], curve[y], **style)[0]


@dataclass(frozen=True)
class Chart:
    title: str
    # Columns of the points, and that of the figure for the legend.
    x: str
    y: str
    figure: str
    # Draws what the curves of one class are held against, given one of them.
    guide: Callable[["Axes", pd.DataFrame], None]
    note: str = ""
    line: Callable[..., Any] = _draw_line
    lower_is_better: bool = False
    # Whether the vertical axis ends at 1.
    is_bounded: bool = True

    def draw(self, figure: "Figure", scene: Scene) -> None:
        points, figures = (scene.outputs[port].to_pandas() for port in scene.node.outputs)
        classes = figures["Class"].unique()
        by = "Model" if "Model" in figures and figures["Model"].nunique() > 1 else "Class"
        means = figures.groupby(by, sort=False)[self.figure].mean()
        if by == "Model":  # The best first, and so in the colours that Test & Score gave them.
            means = means.iloc[::-1]
        notes = [self.note] * bool(self.note)
        if by == "Model" and len(classes) > 1:
            self._draw_panels(figure, points, means, notes)
            return
        axes = figure.add_subplot()
        legend = self._draw_curves(axes, points, by, means)
        axes.set(xlabel=self.x, ylabel=self.y)
        name = self.figure if self.figure.isupper() else self.figure[0].lower() + self.figure[1:]
        worst = f"The {len(legend)} worst: {name}"
        add_legend(axes, legend, self.figure if len(legend) == len(means) else worst)
        title = self.title
        if by == "Class":
            title += f": {'mean ' * (len(classes) > 1)}{name} {means.mean():.3f}"
        about = f"The positive class is '{short(classes[0])}'."
        add_title(
            axes, title, [about if len(classes) == 1 else "Each class against the rest.", *notes]
        )

    def _draw_panels(
        self, figure: "Figure", points: pd.DataFrame, means: Any, notes: list[str]
    ) -> None:
        by_class, room = list(points.groupby("Class", sort=False)), room_for_panels(figure)
        if len(by_class) > room:
            notes = [
                f"The first {room} of {len(by_class):,}: set 'positive_class' for another.",
                *notes,
            ]
        notes = [f"{self.figure} in the legend: the mean of all classes.", *notes]
        title = f"{self.title}: each class against the rest"
        panels = add_panels(figure, min(len(by_class), room), title, notes)
        legend: dict[str, Any] = {}
        for axes, (name, own) in zip(panels.axes, by_class, strict=False):
            legend |= {text: line for line, text in self._draw_curves(axes, own, "Model", means)}
            axes.set_title(fitted(str(name), letters_in(panels.width, 9)), size=9, pad=3)
        panels.add_labels(self.x, self.y)
        panels.add_legend([(line, text) for text, line in legend.items()])

    def _draw_curves(self, axes: "Axes", points: pd.DataFrame, by: str, means: Any) -> Legend:
        worst = (-means if self.lower_is_better else means).nsmallest(_MOST_NAMED)
        named = [name for name in means.index if name in worst]
        curves = dict(iter(points.groupby(by, sort=False)))
        self.guide(axes, points)
        legend = []
        for name, curve in curves.items():
            style: Any = {"color": COLORS[-1], "alpha": 0.2, "zorder": 1}
            if name in named:
                place = named.index(name)
                style = {"color": color_of(place), "linestyle": _DASHES[place // len(COLORS)]}
            line = self.line(axes, curve, self.x, self.y, **style)
            legend += [(line, f"{name!s}: {means[name]:.3f}")] * (name in named)
        axes.set_xlim(-0.02, 1.02)
        if self.is_bounded:
            axes.set_ylim(-0.02, 1.02)
        return legend
