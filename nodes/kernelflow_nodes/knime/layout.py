"""KNIME's layout on our canvas, whose nodes need more room."""

import html
import re
from collections.abc import Iterator, Mapping
from itertools import chain, count, product, repeat

import numpy as np

from kernelflow.diagram.grid import COLUMN, GRID, ROW, Spots, snapped
from kernelflow.workflow.definition import Annotation, Point
from kernelflow_nodes.knime.config import Config

# From the place that KNIME stores for a node to the middle of its icon.
_TO_CENTRE = (16, 23)
_STRETCHES = (1.2, 1.4, 1.6, 1.8, 2.0)
_WHITE = 0xFFFFFF
# The ways to move a node aside, the shortest first. Down is better than up.
_STEPS = sorted(
    product(range(-2 * COLUMN, 2 * COLUMN + 1, GRID), range(-2 * ROW, 2 * ROW + 1, GRID)),
    key=lambda step: (np.hypot(*step), -step[1], -step[0]),
)


class Layout:
    """Stretches just enough to keep most nodes apart, and moves the remaining few aside."""

    def __init__(self, places: Mapping[str, Point]) -> None:
        self._places = places
        centres = np.array(list(places.values()), dtype=float).reshape(-1, 2)
        across, down = (np.abs(axis[:, None] - axis) for axis in centres.T)
        near = (across < COLUMN) & (down < ROW)
        gaps = np.stack([across[near], down[near]], axis=1)

        def cost(stretch: Point) -> float:
            clashes = (gaps * stretch < (COLUMN - GRID, ROW - GRID)).all(axis=1).sum() - len(
                centres
            )
            return float(4 * clashes / max(len(centres), 1) + np.log(stretch).sum())

        self._stretch = min(product(_STRETCHES, _STRETCHES), key=cost)

    def positions(self) -> dict[str, Point]:
        placed, spots = {}, Spots()
        untried: dict[Point, Iterator[Point]] = {}
        for name, (x, y) in self._places.items():
            wanted = self._stretched(x + _TO_CENTRE[0], y + _TO_CENTRE[1])
            ways = untried.setdefault(wanted, _places_around(wanted))
            placed[name] = next(one for one in ways if not spots.covered(one))
            spots.take(placed[name])
        return placed

    def annotation(self, note: Config) -> Annotation:
        x, y, width, height = (
            note.integer(key, 0) for key in ("x-coordinate", "y-coordinate", "width", "height")
        )
        color = note.integer("bgcolor", _WHITE) & _WHITE
        if color == _WHITE and note.integer("borderSize", 0):
            color = note.integer("borderColor", _WHITE) & _WHITE
        return Annotation(
            text_of(note),
            self._stretched(x, y),
            self._stretched(max(width, 2 * GRID), max(height, 2 * GRID)),
            "gray" if color == _WHITE else f"#{color:06x}",
        )

    def _stretched(self, x: float, y: float) -> Point:
        return snapped((x * self._stretch[0], y * self._stretch[1]), GRID // 2)


def text_of(note: Config) -> str:
    """An annotation's words. Its formatting is dropped, and nothing in it is ever rendered."""
    text = note.text("text", "")
    if note.get("contentType") == "text/html":
        text = re.sub(r"<(?:br|/p|/h\d|/li)\b[^<>]*>", "\n", text.replace("<li>", "• "))
        text = html.unescape(re.sub(r"<[^<>]*>", "", text))
    return "\n".join(line.strip() for line in text.strip().splitlines())


def _places_around(wanted: Point) -> Iterator[Point]:
    """The nearest first, and at last ever further down."""
    for across, down in chain(_STEPS, zip(repeat(0), count(3 * ROW, ROW))):
        yield wanted[0] + across, wanted[1] + down
