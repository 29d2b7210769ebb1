"""A decision tree drawn from its root down, as far as there is room."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from kernelflow.extend import Scene
from kernelflow.extend.provisional import fitted, letters_in
from kernelflow_nodes.drawing import add_title, color_of, ink, short
from kernelflow_nodes.learn.trees.rules import Wording

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FONT_SIZE = 7
# In inches: the least room for a box and for a level, and the most for either.
_LEAST_WIDTH, _LEAST_LEVEL, _MOST_WIDTH, _MOST_LEVEL = 0.85, 0.8, 1.6, 1.1
# A box, the bar of classes along its foot, and a line of text.
_BOX, _BAR, _LINE = 0.37, 0.05, 0.15
_TITLE_ROOM = 0.55


@dataclass
class _Box:
    """A node that is shown or, without one, the branches for which there is no room."""

    node: int | None
    level: int
    more: int = 0
    children: list["_Box"] = field(default_factory=list)
    # Its middle, counted in boxes from the left.
    place: float = 0.0


def draw_tree(figure: "Figure", scene: Scene) -> None:
    tree: Wording = scene.outputs["model"].wording
    width, height = figure.get_figwidth() - 0.1, figure.get_figheight() - _TITLE_ROOM
    # The root's level needs no room above it.
    levels = max(int((height - _BOX - _LINE) / _LEAST_LEVEL), 1)
    boxes = _chosen(tree, max(int(width / _LEAST_WIDTH), 3), levels)
    places = _place(boxes[0], 0)
    shown = [box for box in boxes if box.node is not None and not tree.children(box.node)]

    axes = figure.add_subplot()
    total = tree.leaf_counts[0]
    note = f"{total:,} leaves." if total > 1 else "No split."
    if len(shown) < total:
        note = f"Only the top of a tree with {total:,} leaves. Dashed boxes go on."
    add_title(axes, f"Decision tree for {short(tree.model.spec.target.name)}", [note])
    axes.set_axis_off()
    axes.set(xlim=(0, width), ylim=(height, -0.03))
    deepest = max(max(box.level for box in boxes), 1)
    level = min((height - _BOX - _LINE) / deepest, _MOST_LEVEL)
    slot = min(width / places, _MOST_WIDTH)
    painter = _Painter(axes, tree, slot, level, (width - slot * places) / 2)
    for box in boxes:
        painter.draw(box)


def _chosen(tree: Wording, places: int, levels: int) -> list[_Box]:
    """The root first. The nodes with most rows are opened while their children fit."""
    boxes = [_Box(0, 0)]
    closed, free = [(0, boxes[0])], places - 1
    while closed and free:
        node, box = closed.pop(int(np.argmax([tree.rows[node] for node, _ in closed])))
        children = tree.children(node)
        if not children or box.level == levels or (len(children) > free + 1 and free < 2):
            continue
        kept = children
        if len(children) > free + 1:
            kept = sorted(children, key=lambda child: -tree.rows[child])[:free]
        box.children = [_Box(child, box.level + 1) for child in kept]
        closed += zip(kept, box.children, strict=True)
        if len(kept) < len(children):
            box.children.append(_Box(None, box.level + 1, len(children) - len(kept)))
        boxes += box.children
        free -= len(box.children) - 1
    return boxes


def _place(box: _Box, taken: int) -> int:
    """Put the box and all below it after this many places, and say how many are taken then."""
    if not box.children:
        box.place = taken + 0.5
        return taken + 1
    for child in box.children:
        taken = _place(child, taken)
    box.place = (box.children[0].place + box.children[-1].place) / 2
    return taken


@dataclass
class _Painter:
    """All in inches, from the top left."""

    axes: "Axes"
    tree: Wording
    slot: float
    level: float
    margin: float

    def draw(self, box: _Box) -> None:
        x, y = self._top(box)
        if box.node is None:
            self._frame(x, y, "none", is_cut=True)
            self._write(x, y + _BOX / 2, f"{box.more:,} more", alpha=0.75)
            return
        is_cut = not box.children and bool(self.tree.children(box.node))
        self._node(box.node, x, y, is_cut)
        if is_cut:
            leaves = self.tree.leaf_counts[box.node]
            self._write(x, y + _BOX + 0.6 * _LINE, f"{leaves:,} leaves", alpha=0.75)
        if box.children:
            self._fork(box.node, box, x, y + _BOX)

    def _top(self, box: _Box) -> tuple[float, float]:
        return self.margin + box.place * self.slot, box.level * self.level

    def _node(self, node: int, x: float, y: float, is_cut: bool) -> None:
        from matplotlib.colors import to_rgba

        model, code = self.tree.model, int(self.tree.classes[node])
        values, rows = model.trees.values[node], self.tree.rows[node]
        count = f"{rows:,.0f}" if 10 <= rows < 1e7 else f"{rows:.2g}"
        size = "1 row" if count == "1" else f"{count} rows"
        if model.classes:
            name, tint = str(model.classes[code]), 0.16
            size = f"{values[code]:.0%} of {count}"
            self._bar(x, y + _BOX - _BAR, values)
        else:
            name = f"{values[0]:,.0f}" if 1e3 <= abs(values[0]) < 1e9 else f"{values[0]:.4g}"
            low, high = model.trees.values.min(), model.trees.values.max()
            tint = 0.05 + 0.5 * (values[0] - low) / ((high - low) or 1)
        self._frame(x, y, to_rgba(color_of(code), tint), is_cut)
        middle = y + (_BOX - _BAR * bool(model.classes)) / 2
        self._write(x, middle - 0.45 * _LINE, name, room=0.8, weight="bold")
        self._write(x, middle + 0.48 * _LINE, size)

    def _frame(self, x: float, y: float, color: Any, is_cut: bool) -> None:
        from matplotlib.patches import Rectangle

        edge: Any = {"edgecolor": ink(), "linewidth": 0.6, "linestyle": "--" if is_cut else "-"}
        corner = (x - 0.46 * self.slot, y)
        # The tint goes under the bar of classes, and the edge over it.
        for style in ({"facecolor": color, "zorder": 0.5}, {"fill": False, "zorder": 2, **edge}):
            self.axes.add_patch(Rectangle(corner, 0.92 * self.slot, _BOX, **style))

    def _bar(self, x: float, y: float, shares: Any) -> None:
        codes = np.flatnonzero(shares >= 0.005)
        widths = 0.92 * self.slot * shares[codes]
        starts = x - 0.46 * self.slot + np.cumsum(widths) - widths
        colors = [color_of(code) for code in codes.tolist()]
        self.axes.broken_barh(list(zip(starts, widths, strict=True)), (y, _BAR), facecolors=colors)

    def _fork(self, node: int, box: _Box, x: float, y: float) -> None:
        """The feature goes on the stem, and each branch's condition above its child."""
        line: Any = {"color": ink(), "linewidth": 0.6, "alpha": 0.6}
        paper = {"facecolor": self.axes.get_facecolor(), "edgecolor": "none", "pad": 0.6}
        gap = self.level - _BOX
        fork, ends = y + 0.48 * gap, [self._top(child)[0] for child in box.children]
        self.axes.plot([x, x, np.nan, ends[0], ends[-1]], [y, fork, np.nan, fork, fork], **line)
        self._write(x, y + 0.25 * gap, self.tree.feature(node), room=1.8, bbox=paper)
        for child, end in zip(box.children, ends, strict=True):
            self.axes.plot([end, end], [fork, y + gap], **line)
            if child.node is not None:
                condition = self.tree.condition(node, child.node)
                text = ", ".join(condition.values or ()) or condition.about("", 7).strip()
                # As far as the nearest branch allows, but within its own part of the picture.
                apart = (
                    min(abs(end - other) for other in [*ends, np.inf] if other != end) / self.slot
                )
                room = min(apart, 2 if child.children else 1) - 0.08
                self._write(end, y + 0.74 * gap, text, room, bbox=paper)

    def _write(self, x: float, y: float, text: str, room: float = 0.92, **style: Any) -> None:
        """`room` is counted in the widths of a box's place."""
        text = fitted(text, letters_in(room * self.slot, _FONT_SIZE))
        written = self.axes.text(x, y, text, size=_FONT_SIZE, ha="center", va="center", **style)
        written.set_in_layout(False)
