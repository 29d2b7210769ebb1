"""Leading a link around the nodes that stand between its ends."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cache

from kernelflow.diagram.grid import ABOVE, BELOW, COLUMN, HALF_WIDTH, PORT_REACH, TILE
from kernelflow.workflow.definition import Point

# The room that a link takes to change its height.
BEND = COLUMN - 2 * PORT_REACH
CLEARANCE = 8


class _Obstacles:
    """The heights of some nodes, and the free lanes just above and below them."""

    def __init__(self, centres: Iterable[Point]) -> None:
        self._heights = sorted({y for _, y in centres})
        sides = (
            y + side for y in self._heights for side in (BELOW + CLEARANCE, -ABOVE - CLEARANCE)
        )
        self._lanes = sorted(lane for lane in sides if not self.block(lane, lane))

    def block(self, top: float, bottom: float) -> bool:
        """Whether any of them is in the way of a link that keeps between these heights."""
        return bisect_right(self._heights, top - BELOW) < bisect_left(self._heights, bottom + ABOVE)

    def lanes_near(self, y: float) -> list[float]:
        if not self.block(y, y):
            return [y]
        at = bisect_left(self._lanes, y)
        return self._lanes[max(at - 1, 0) : at + 1]


class Router:
    def __init__(self, centres: Iterable[Point]) -> None:
        self._centres = sorted(centres)
        # Many links pass the same columns.
        self._obstacles = cache(lambda first, last: _Obstacles(self._centres[first:last]))

    def route(self, start: Point, end: Point, lower_port: bool = False) -> list[Point]:
        """The points to pass, each of them level. A link at a lower port rather passes below."""
        left, right = start[0] + BEND, end[0] - BEND
        if left >= right:
            return [start, end]
        obstacles = self._obstacles(
            bisect_left(self._centres, (left - PORT_REACH,)),
            bisect_left(self._centres, (right + PORT_REACH,)),
        )
        top, bottom = sorted((start[1], end[1]))
        if not obstacles.block(top, bottom):
            return [start, end]

        def detour(lane: float) -> tuple[float, bool]:
            shunned_side = lane < top if lower_port else lane > bottom
            length = max(top - lane, lane - bottom, 0) + shunned_side * HALF_WIDTH
            return length, lane not in (start[1], end[1])

        lanes = obstacles.lanes_near(end[1]) + obstacles.lanes_near(start[1])
        lane = min(lanes, key=detour, default=end[1])
        return [start, (left, lane), (right, lane), end]

    def route_flow(self, source: Point, target: Point) -> list[Point]:
        """A flow variable leads between the top corners of the nodes with these centres."""
        lift = TILE / 2 - 3
        return self.route(
            (source[0] + PORT_REACH, source[1] - lift), (target[0] - PORT_REACH, target[1] - lift)
        )


def curve_handles(start: Point, end: Point) -> tuple[Point, Point]:
    """The control points of a curve that leaves and arrives level, heading right."""
    (x0, y0), (x1, y1) = start, end
    reach = max((x1 - x0) / 2, min(abs(y1 - y0) / 2, 40), min((x0 - x1) / 2 + 40, 160))
    reach = (x1 - x0) / 2 if y0 == y1 and x1 > x0 else reach
    return (x0 + reach, y0), (x1 - reach, y1)
