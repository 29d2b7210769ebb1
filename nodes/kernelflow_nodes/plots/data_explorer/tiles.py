"""The Data Explorer's picture: a tile for each column, which says the more the larger it is."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from kernelflow.extend import ColumnType, Scene, counted
from kernelflow.extend.provisional import COLORS, fitted, letters_in
from kernelflow_nodes import drawing
from kernelflow_nodes.plots.data_explorer.column_checks import MISSING

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In inches.
_SMALLEST_TILE, _TITLE_HEIGHT = (0.68, 0.34), 0.55
_TROUBLE, _GREY = COLORS[3], COLORS[-1]
_COLORS = {
    "number": COLORS[0],
    "date": COLORS[5],
    "text": COLORS[2],
    "boolean": COLORS[2],
    "vector": COLORS[4],
}


class _Grid(NamedTuple):
    """A tile is 1 by 1 in the axes, and its top left corner is at whole numbers."""

    across: int
    down: int
    # Of a tile, in inches.
    width: float
    height: float

    @classmethod
    def of(cls, figure: "Figure", count: int) -> "_Grid":
        """The one with the largest tiles, or if they would be too small, with the most."""
        width, height = figure.get_figwidth() - 0.1, figure.get_figheight() - _TITLE_HEIGHT
        most = max(int(width / _SMALLEST_TILE[0]), 1), max(int(height / _SMALLEST_TILE[1]), 1)
        shapes = [(across, max(math.ceil(count / across), 2)) for across in range(1, most[0] + 1)]
        across, down = max(
            (shape for shape in shapes if shape[1] <= most[1]),
            key=lambda shape: min(width / shape[0] / 1.7, height / shape[1]),
            default=most,
        )
        return cls(across, down, width / across, height / down)

    @property
    def font_size(self) -> float:
        return float(np.clip(min(self.width * 6.5, self.height * 11), 5.5, 9))

    @property
    def line(self) -> float:
        """The share of a tile's height that a line of text takes."""
        return 1.25 * self.font_size / 72 / self.height


def draw_tiles(figure: "Figure", scene: Scene) -> None:
    from matplotlib.collections import PolyCollection

    columns = scene.outputs["statistics"].to_pandas()
    findings = scene.outputs["findings"].to_pandas()
    troubles = findings[findings["Finding"] != MISSING].groupby("Column")["Finding"].agg(_first)
    columns["Trouble"] = [troubles.get(name, "") for name in columns["Column"]]
    grid, axes = _Grid.of(figure, len(columns)), figure.subplots()
    notes = ["Grey: missing cells."] * bool(scene.metrics["missing"])
    notes += ["Orange: see the findings."] * bool(len(troubles))
    notes += ["Some rows are duplicates."] * bool(findings["Column"].hasnans)
    if len(columns) > (room := grid.across * grid.down):
        notes.append(f"Drawn: {room} columns{', the orange first' * bool(len(troubles))}.")
        columns = columns.sort_values("Trouble", key=lambda texts: texts == "", kind="stable")[
            :room
        ]
    counts = (counted(scene.metrics[f"{noun}s"], noun) for noun in ("row", "column", "finding"))
    drawing.add_heading(figure, ", ".join(counts), notes)
    histograms, bars = scene.outputs["histograms"].to_pandas(), []
    for place, (_, column) in enumerate(columns.iterrows()):
        top, left = divmod(place, grid.across)
        own = histograms[histograms["Column"] == column["Column"]]
        ceiling, floor = _write_texts(axes, grid, (left, top), column, own)
        bars += _bars(column, own, left, ceiling, floor)
    shapes, colors = zip(*bars, strict=True) if bars else ((), ())
    axes.add_collection(PolyCollection(shapes, facecolors=colors, linewidths=0))
    axes.set(xlim=(0, grid.across - 0.08), ylim=(grid.down - 0.05, -0.03), navigate=False)
    axes.set_axis_off()


def _first(kinds: "pd.Series[str]") -> str:
    return f"{kinds.iloc[0]}{f' +{len(kinds) - 1}' * (len(kinds) > 1)}"


def _write_texts(
    axes: "Axes", grid: _Grid, corner: tuple[int, int], column: Any, bars: pd.DataFrame
) -> tuple[float, float]:
    """Gives the top and the bottom of the room that is left for the bars."""
    (left, top), small = corner, max(grid.font_size - 1.5, 5.5)
    above: list[tuple[str, dict[str, Any]]] = [(column["Column"], {"size": grid.font_size})]
    if column["Trouble"]:
        above[0][1]["color"] = _TROUBLE
    lines = int(0.62 / grid.line)
    if column["Trouble"] and lines > 1:
        above.append((column["Trouble"], {"size": small, "color": _TROUBLE}))
    letters = letters_in(grid.width * 0.94, small)
    # With room for one line only, the counts matter more than the range.
    facts = [text for text in (_extent(column, bars, letters), _facts(column, letters)) if text]
    facts = facts[max(len(facts) + len(above) - lines, 0) :]
    below = [(text, {"size": small, "alpha": 0.75}) for text in facts]
    floor = top + 0.9 - len(below) * grid.line * 0.9
    places = [top + number * grid.line for number in range(len(above))]
    places += [floor + (number * 0.9 + 0.2) * grid.line for number in range(len(below))]
    for y, (text, style) in zip(places, above + below, strict=True):
        text = fitted(text, letters_in(grid.width * (0.88 if y == top else 0.94), style["size"]))
        axes.text(left, y, text, va="top", in_layout=False, **style)
    return top + len(above) * grid.line, floor


def _facts(column: Any, letters: float) -> str:
    """As many as fit."""
    facts = [column["Type"], f"{column['Distinct']:,} distinct"]
    facts += [f"{column['Missing']:,} missing"] * bool(column["Missing"])
    while len(facts) > 1 and len(", ".join(facts)) > letters:
        del facts[0]
    return ", ".join(facts)


def _extent(column: Any, bars: pd.DataFrame, letters: float) -> str:
    """The range, or the commonest values."""
    if not len(bars):
        return ""
    if column["Type"] == ColumnType.NUMBER:
        ends = [drawing.rounded(column[end]) for end in ("Min", "Max")]
    elif column["Type"] == ColumnType.DATE:
        ends = [bars["From"].iloc[0][:10], bars["To"].iloc[-1][:10]]
    else:
        text = ", ".join(bars["From"].fillna("…"))[: int(letters) + 1]
        # Cut at the end, so that the values stay in the order of their bars.
        while len(text) > 2 and fitted(text, letters) != fitted(text, 1000):
            text = f"{text[:-2]}…"
        return text
    text = " to ".join(dict.fromkeys(ends))
    # A number that is cut short would be another.
    return text if len(text) <= letters else ""


def _bars(
    column: Any, bars: pd.DataFrame, left: float, ceiling: float, floor: float
) -> list[tuple[list[tuple[float, float]], Any]]:
    """The missing cells come last, on the same scale. However few its rows, a bar can be seen."""
    color, has_gaps = _COLORS[column["Type"]], bool(column["Missing"])
    step = (0.78 if has_gaps else 0.88) / max(len(bars), 4)
    width = step * (0.92 if bars["To"].notna().any() else 0.8)
    # The bar of all other values is pale.
    colors = [(color, 0.45 if is_rest else 1) for is_rest in bars["From"].isna()]
    boxes = [(left + n * step, width, count, colors[n]) for n, count in enumerate(bars["Count"])]
    boxes += [(left + 0.82, 0.06, column["Missing"], (_GREY, 1))] * has_gaps
    highest, shapes = max((box[2] for box in boxes), default=1), []
    for x, thickness, count, shade in (box for box in boxes if box[2]):
        y = floor - (floor - ceiling) * max(count / highest, 0.05)
        shapes.append(([(x, floor), (x, y), (x + thickness, y), (x + thickness, floor)], shade))
    return shapes
