"""The measures of the canvas. A node's position is the centre of its tile."""

from collections.abc import Iterable
from itertools import product

from kernelflow.workflow.definition import Point

GRID = 20
TILE = 56
COLUMN = 140
ROW = 160
# A node's title and caption reach this far from its centre.
HALF_WIDTH = 66
ABOVE = 52
BELOW = 84
PORT_REACH = TILE // 2 + 5
PORT_SPACING = 17


def port_offset(index: int, count: int) -> float:
    """How far below the centre a port is. A first port is on it, to keep the main line straight."""
    if count <= 2:
        return index * PORT_SPACING
    return PORT_SPACING * (2 * index / (count - 1) - 1)


def snapped(point: Point, step: int = GRID) -> Point:
    return round(point[0] / step) * step, round(point[1] / step) * step


def overlap(one: Point, other: Point) -> bool:
    return abs(one[0] - other[0]) < COLUMN - GRID and abs(one[1] - other[1]) < ROW - GRID


class Spots:
    """The places that nodes take, filed so that a look around costs the same however many."""

    def __init__(self, taken: Iterable[Point] = ()) -> None:
        self._by_cell: dict[tuple[float, float], list[Point]] = {}
        for point in taken:
            self.take(point)

    def take(self, point: Point) -> None:
        self._by_cell.setdefault((point[0] // COLUMN, point[1] // ROW), []).append(point)

    def covered(self, point: Point) -> list[Point]:
        """Those that a node here would overlap."""
        column, row = point[0] // COLUMN, point[1] // ROW
        cells = product((column - 1, column, column + 1), (row - 1, row, row + 1))
        return [one for cell in cells for one in self._by_cell.get(cell, ()) if overlap(point, one)]

    def free(self, wanted: Point) -> Point:
        """`wanted`, or the first place below it where a node covers no other."""
        x, y = wanted
        # Far enough out, adding a row leaves a number as it is.
        while (covered := self.covered((x, y))) and abs(y) < 1e15:
            y = min(other[1] for other in covered) + ROW
        return x, y


def free_spot(wanted: Point, taken: Iterable[Point]) -> Point:
    return Spots(taken).free(wanted)
