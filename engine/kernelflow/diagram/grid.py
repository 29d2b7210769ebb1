"""The measures of the canvas. A node's position is the centre of its tile."""

from collections.abc import Iterable

from kernelflow.workflow import Point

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


def free_spot(wanted: Point, taken: Iterable[Point]) -> Point:
    """`wanted`, or the first place below it where a node covers no other."""
    x, y = wanted
    for other in sorted(taken, key=lambda point: point[1]):
        if overlap((x, y), other):
            y = other[1] + ROW
    return x, y
